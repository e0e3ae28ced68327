package io.clustersecret.common.kube;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.text.Json;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The informer's states, against scripted replies. */
@Timeout(120)
@ParameterizedClass
@ValueSource(booleans = {false, true})
class InformerTest implements Transport, Store {
  /** A request that waits for the test's answer: a stream, or a failure. */
  private record Call(String path, BlockingQueue<Object> answer) {}

  /** A watch that stays open until it is closed or interrupted. */
  private static final class OpenWatch extends InputStream {
    final CountDownLatch closed = new CountDownLatch(1);

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      return read();
    }

    @Override
    public int read() throws IOException {
      try {
        closed.await();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
      throw new IOException("closed");
    }

    @Override
    public void close() {
      closed.countDown();
    }
  }

  private final BlockingQueue<Call> calls = new LinkedBlockingQueue<>();
  private final List<String> stored = new CopyOnWriteArrayList<>();
  private final BlockingQueue<String> health = new LinkedBlockingQueue<>();
  private final Informer informer;

  InformerTest(boolean oneOfMany) {
    Duration minute = Duration.ofMinutes(1);
    informer =
        new Informer(Api.over(this, minute), "/things", true, minute, this)
            .reportingTo(
                failure -> health.add(failure == null ? "works" : failure.reason().name()));
    if (oneOfMany) {
      informer.oneOfMany("some things");
    }
  }

  @AfterEach
  void close() {
    informer.close();
  }

  @Test
  void aWatchGoesOnFromItsLastEventOrBookmarkWithoutAList() throws Exception {
    informer.start();
    answerList(5, "a");

    answerWatch(5, event("ADDED", "b", 6) + event("DELETED", "a", 7));
    answerWatch(7, event("BOOKMARK", "", 9));
    expectWatch(9);

    assertThat(stored).containsExactly("begin", "put a", "end 5", "put b", "remove a");
  }

  @Test
  void anEventThatIsCutOffIsAskedForAgain() throws Exception {
    informer.start();
    answerList(5);

    answerWatch(5, event("ADDED", "a", 6) + event("ADDED", "b", 7).substring(0, 50));
    expectWatch(6);

    assertThat(stored).containsExactly("begin", "end 5", "put a");
  }

  @Test
  void anEventFarLargerThanTheParsersBuffersArrivesWhole() throws Exception {
    String name = "é".repeat(100_000);
    informer.start();
    answerList(5);

    answerWatch(5, event("ADDED", name, 6));
    expectWatch(6);

    assertThat(stored).contains("put " + name);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'code': 410}",
        "{'code': 504, 'details': {'causes': [{'reason': 'ResourceVersionTooLarge'}]}}"
      })
  void aVersionThatTheServerDoesNotHaveLeadsToAList(String status) throws Exception {
    informer.start();
    answerList(5, "a");

    answerWatch(5, "{'type': 'ERROR', 'object': " + status + "}");
    answerList(3, "b");
    expectWatch(3);

    assertThat(stored).endsWith("begin", "put b", "end 3");
    assertThat(health).containsOnly("works");
  }

  @Test
  void onlyASecondFailureIsReported() throws Exception {
    informer.start();
    calls.take().answer().add(new ApiFailure(ApiFailure.Reason.ServerError, "down"));
    Call second = calls.take();
    assertThat(health).isEmpty();

    second.answer().add(new ApiFailure(ApiFailure.Reason.ServerError, "down"));
    assertThat(health.take()).isEqualTo("ServerError");
    answerList(5);
    expectWatch(5).answer().add(new OpenWatch());

    assertThat(health.take()).isEqualTo("works");
    assertThat(informer.lastingFailure()).isNull();
  }

  @Test
  void aReplyThatIsNoListEmptiesNoStore() throws Exception {
    informer.start();

    calls.take().answer().add(stream("{'message': 'hello from a proxy'}"));
    assertThat(calls.take().path()).doesNotContain("watch");

    assertThat(stored).containsOnly("begin");
    assertThat(informer.isSynced()).isFalse();
  }

  @Test
  void anOptionalWatchThatIsForbiddenHoldsUpNoStart() throws Exception {
    informer.optional().start();

    calls.take().answer().add(new ApiFailure(ApiFailure.Reason.Forbidden, "no"));
    informer.awaitSynced();

    assertThat(informer.isSynced()).isFalse();
    assertThat(health).containsExactly("Forbidden");
  }

  @Test
  void wideningEndsTheWatchAndListsWithoutTheSelector() throws Exception {
    informer.narrowedTo("ours").start();
    assertThat(answerList(5)).contains("labelSelector=ours");
    expectWatch(5).answer().add(new OpenWatch());
    health.take();

    informer.widen();

    assertThat(answerList(8)).doesNotContain("labelSelector");
    assertThat(expectWatch(8).path()).doesNotContain("labelSelector");
  }

  @Test
  void closingEndsAnOpenWatch() throws Exception {
    OpenWatch watch = new OpenWatch();
    informer.start();
    answerList(5);
    expectWatch(5).answer().add(watch);
    health.take();

    informer.close();

    assertThat(watch.closed.await(1, TimeUnit.MINUTES)).isTrue();
  }

  private String answerList(int version, String... names) throws InterruptedException {
    Call call = calls.take();
    assertThat(call.path()).doesNotContain("watch");
    String items =
        Stream.of(names).map(name -> object(name, version)).collect(Collectors.joining(","));
    call.answer()
        .add(
            stream(
                "{'metadata': {'resourceVersion': '" + version + "'}, 'items': [" + items + "]}"));
    return call.path();
  }

  private void answerWatch(int from, String events) throws InterruptedException {
    expectWatch(from).answer().add(stream(events));
  }

  private Call expectWatch(int from) throws InterruptedException {
    Call call = calls.take();
    assertThat(call.path()).contains("watch=true").endsWith("resourceVersion=" + from);
    return call;
  }

  private static String event(String type, String name, int version) {
    return "{'type': '" + type + "', 'object': " + object(name, version) + "}\n";
  }

  private static String object(String name, int version) {
    return "{'metadata': {'name': '" + name + "', 'resourceVersion': '" + version + "'}}";
  }

  private static InputStream stream(String json) {
    return new ByteArrayInputStream(json.replace('\'', '"').getBytes(UTF_8));
  }

  @Override
  public InputStream open(Request request, Duration timeout, Duration patience) throws IOException {
    Call call = new Call(request.path(), new LinkedBlockingQueue<>());
    calls.add(call);
    try {
      Object answer = call.answer().take();
      if (answer instanceof ApiFailure failure) {
        throw failure;
      }
      return (InputStream) answer;
    } catch (InterruptedException e) {
      throw new InterruptedIOException();
    }
  }

  @Override
  public JsonParser parse(Request request, InputStream body) throws IOException {
    return WatchParsers.from(Json.forUsersKeys()).createParser(body);
  }

  @Override
  public InstantSource serverClock() {
    return InstantSource.system();
  }

  @Override
  public KubernetesClient typed(Duration timeout) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void beginList() {
    stored.add("begin");
  }

  @Override
  public void put(JsonNode object) {
    stored.add("put " + object.at("/metadata/name").asText());
  }

  @Override
  public void remove(JsonNode object) {
    stored.add("remove " + object.at("/metadata/name").asText());
  }

  @Override
  public void endList(ResourceVersion version) {
    stored.add("end " + version);
  }
}
