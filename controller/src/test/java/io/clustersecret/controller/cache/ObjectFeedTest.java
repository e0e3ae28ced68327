package io.clustersecret.controller.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.copy.Content;
import io.clustersecret.common.kube.Store;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.model.Scope;
import io.clustersecret.common.model.SecretData;
import io.clustersecret.common.rules.Settings;
import io.clustersecret.common.text.Json;
import io.clustersecret.controller.Manifests;
import io.clustersecret.controller.queue.NotYet;
import java.io.IOException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ObjectFeedTest {
  private static final Place PLACE = new Place(Kind.SECRET, "team", "db");
  private static final Content CONTENT =
      Content.of("Opaque", false, Kind.SECRET.split(SecretData.EMPTY));

  private final List<String> heard = new ArrayList<>();
  private final Caches caches = new Caches(Settings.DEFAULT, "home", InstantSource.system());
  private final ObjectIndex index = caches.objects();
  private final ObjectFeed feed = caches.feed(Kind.SECRET, Scope.EVERYWHERE);

  @BeforeEach
  void listen() {
    caches.reportTo(
        change -> {
          if (change instanceof Change.OfObject secret) {
            Object version = secret.after() == null ? "gone" : secret.after().version();
            heard.add(version + (secret.byUs() ? " by us" : ""));
          }
        });
  }

  @Test
  void unrelatedSecretsAreNotKept() {
    feed.put(foreign(1));
    assertThat(index.get(PLACE)).isNull();

    ObjectNode writer = Manifests.clusterSecret("db", "data: {}");
    caches.clusterSecrets().put(writer);
    feed.put(foreign(2));
    assertThat(index.get(PLACE).version().number()).isEqualTo(2);

    caches.clusterSecrets().remove(writer);
    assertThat(index.get(PLACE)).isNull();
  }

  @Test
  void aSourceWithNoRecordIsToldOfWhenItIsDeletedOrAListLacksIt() {
    caches.clusterSecrets().put(Manifests.clusterSecret("reader", Manifests.source("team", "db")));

    feed.remove(foreign(2));
    feed.beginList();
    feed.endList(new ResourceVersion(3));

    assertThat(heard).containsExactly("gone", "gone");
  }

  @Test
  void aSecondRequestForOneSecretWaitsInTheQueueAndNotOnItsWorker() throws Exception {
    write(5, () -> assertThatThrownBy(() -> write(6, () -> {})).isInstanceOf(NotYet.class));

    write(6, () -> {});
    assertThat(heard).containsExactly("5 by us", "6 by us");
  }

  @Test
  void aListOfOneNamespaceLeavesWhatIsKnownOfTheOthers() {
    Caches confined =
        new Caches(
            Settings.DEFAULT.within(Scope.of(List.of("team"), "home")),
            "home",
            InstantSource.system());
    confined.feed(Kind.SECRET, "team").put(copy(1));
    confined.accounts().part("team").put(foreign(1));

    for (String listed : List.of("home", "team")) {
      assertThat(confined.objects().get(PLACE)).isNotNull();
      assertThat(confined.accounts().in("team")).hasSize(1);
      Store both = confined.feed(Kind.SECRET, listed).and(confined.accounts().part(listed));
      both.beginList();
      both.endList(new ResourceVersion(2));
    }

    assertThat(confined.objects().get(PLACE)).isNull();
    assertThat(confined.accounts().in("team")).isEmpty();
  }

  @Test
  void othersMetadataIsNotKept() {
    ObjectNode copy = copy(1);
    copy.withObject("/metadata/annotations")
        .put("kubectl.kubernetes.io/last-applied-configuration", "hunter2");

    feed.put(copy);

    assertThat(index.get(PLACE).toString()).doesNotContain("hunter2");
  }

  @Test
  void aRecordStaysSmallWhateverATenantWritesInOurMarks() {
    ObjectNode copy = copy(1);
    ObjectNode annotations =
        copy.withObject("/metadata/annotations")
            .put("clustersecret.io/version", "x".repeat(100_000));
    List<String> keys = IntStream.range(0, 5000).mapToObj(i -> "key-" + i).toList();
    keys.forEach(key -> annotations.put(key, ""));
    annotations.put(Marks.ANNOTATION_KEYS, String.join(",", keys));

    feed.put(copy);

    assertThat(index.get(PLACE).toString()).hasSizeLessThan(1000);
  }

  @Test
  void theEchoOfOurWriteIsNoNewsWhicheverComesFirst() throws Exception {
    write(5, () -> feed.put(copy(5)));
    write(6, () -> {});
    feed.put(copy(6));

    assertThat(heard).containsExactly("5 by us", "6 by us");
    assertThat(index.get(PLACE).content()).isEqualTo(CONTENT);
  }

  @Test
  void aVersionThatWeDidNotWriteHasUnknownBytes() throws Exception {
    write(5, () -> feed.put(copy(6)));

    assertThat(index.get(PLACE).content()).isNull();
    assertThat(index.unreadKinds()).containsExactly(Kind.SECRET);
  }

  @Test
  void aLateReplyDoesNotUndoADeletion() throws Exception {
    write(
        5,
        () -> {
          feed.put(copy(5));
          feed.remove(copy(6));
        });

    assertThat(index.get(PLACE)).isNull();
    assertThat(index.copyNames("db")).isEmpty();
  }

  @Test
  void aLateWatchDoesNotUndoAWrite() throws Exception {
    write(7, () -> {});
    feed.put(copy(5));
    feed.remove(copy(6));

    assertThat(index.get(PLACE).version().number()).isEqualTo(7);
  }

  @Test
  void aListDropsWhatItLacksUnlessWeWroteThatAfterIt() throws Exception {
    feed.beginList();
    write(11, () -> {});
    feed.endList(new ResourceVersion(10));
    assertThat(index.get(PLACE)).isNotNull();

    feed.beginList();
    feed.endList(new ResourceVersion(12));
    assertThat(index.get(PLACE)).isNull();
  }

  @Test
  void aListThatEndsDuringAWriteStillDropsWhatWasDeletedBeforeIt() throws Exception {
    write(
        5,
        () -> {
          feed.beginList();
          feed.endList(new ResourceVersion(6));
        });

    assertThat(index.get(PLACE)).isNull();
  }

  @Test
  void afterEtcdWasRestoredTheListWins() throws Exception {
    write(900, () -> {});

    feed.beginList();
    feed.put(copy(40));
    feed.endList(new ResourceVersion(50));
    feed.put(copy(51));

    assertThat(index.get(PLACE).version().number()).isEqualTo(51);
  }

  @Test
  void streamedAndPlannedBytesHaveOneDigest() throws IOException {
    SecretData data = new SecretData(Map.of("a", new byte[] {1, 2}, "b", new byte[0]));
    try (JsonParser json =
        Json.MAPPER.createParser("{\"data\":{\"b\":\"\",\"a\":\"AQI=\"},\"type\":\"Opaque\"}")) {
      json.nextToken();

      assertThat(ObjectReply.reader(Kind.SECRET).read(json).content())
          .isEqualTo(Content.of("Opaque", false, Kind.SECRET.split(data)))
          .isNotEqualTo(CONTENT);
    }
  }

  private void write(long version, Runnable meanwhile) throws Exception {
    feed.write(
        PLACE,
        () -> {
          meanwhile.run();
          return Optional.of(new ObjectReply(Kind.SECRET, copy(version).path("metadata"), CONTENT));
        });
  }

  private static ObjectNode foreign(long version) {
    ObjectNode secret = new ResourceVersion(version).newPatch();
    secret
        .withObjectProperty("metadata")
        .put("namespace", PLACE.namespace())
        .put("name", PLACE.name());
    return secret;
  }

  private static ObjectNode copy(long version) {
    ObjectNode secret = foreign(version);
    secret
        .withObject("/metadata/annotations")
        .put(Marks.OWNER, "db")
        .put(Marks.PLACE, PLACE.toString());
    return secret;
  }
}
