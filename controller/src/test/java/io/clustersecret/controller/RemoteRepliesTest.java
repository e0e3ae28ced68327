package io.clustersecret.controller;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * What a server that is not a well-behaved API server can do to a ClusterSecret that reads from it.
 */
class RemoteRepliesTest extends RemoteRig {
  static Stream<Arguments> badReplies() {
    return Stream.of(
        Arguments.of("a redirect", 302, "", "a redirect, which is not followed"),
        Arguments.of("a proxy's 404", 404, "not found", "not the object that its watch shows"),
        Arguments.of("an empty object", 200, "{}", "not the object that its watch shows"),
        Arguments.of("a login page", 200, "<html>" + CREDENTIAL, "JsonParseException"),
        Arguments.of(
            "an echo",
            422,
            "{'message':'admission webhook \\'spec.clustersecret.io\\' denied the request: "
                + CREDENTIAL
                + "'}",
            "answered 422"),
        Arguments.of(
            "a key that is JSON",
            200,
            SECRET.replace("token", "a\\':\\'"),
            "a key that no Secret can have"),
        Arguments.of(
            "too many bytes",
            200,
            SECRET.replace("b25l", "AAAA".repeat(1_100_000)),
            "reply is too large"),
        Arguments.of(
            "too many values",
            200,
            "{'metadata':[" + "[],".repeat(110_000) + "[]]}",
            "reply is too large"));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("badReplies")
  void aBadReplyIsNeitherDataNorAMissingSource(String what, int code, String body, String words) {
    apply("db", SOURCE.formatted("hub"));
    awaitReady("Synced");

    onRead = exchange -> reply(exchange, code, body);
    apply("db", SOURCE.formatted("hub") + ", stringData: {more: 'x'}");
    awaitReady("SourceUnreachable", words);
    runFor(Duration.ofSeconds(5));

    assertThat(token("team", "db")).as(what).isEqualTo("one");
    assertThat(secret("team", "db").path("data").size()).isOne();
    assertThat(ready("db")).doesNotContain(CREDENTIAL);
    assertThat(paths).allMatch(path -> path.startsWith("/api/v1/namespaces/certs/secrets"));

    onRead = exchange -> reply(exchange, 200, SECRET);
    awaitReady("Synced");
  }

  static Stream<Arguments> badWatches() {
    String modified = "{'type':'MODIFIED','object':{'metadata':{'resourceVersion':%s}}}";
    return Stream.of(
        Arguments.of("the watch ended at once", ""),
        Arguments.of(
            "answered 429",
            "{'type':'ERROR','object':{'code':429,'details':{'retryAfterSeconds':86400}}}"),
        Arguments.of("has no resourceVersion", modified.formatted("'soon'")),
        Arguments.of("is too large", modified.formatted("'" + "7".repeat(100_000) + "'")),
        Arguments.of("is too large", modified.formatted("[" + "[],".repeat(1000) + "[]]")));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("badWatches")
  void aWatchThatOpensAndCarriesNothingUsefulIsAFailure(String words, String events) {
    onWatch = exchange -> reply(exchange, 200, events);
    apply("db", SOURCE.formatted("hub"));

    awaitReady("SourceUnreachable", words);
  }

  @ParameterizedTest
  @CsvSource({
    "1, 16000, Synced",
    "100, 100, Synced",
    "1, 17000, the headers of the API server's reply are too large",
    "5, 4000, the headers of the API server's reply are too large"
  })
  void theHeadersTogetherAreLimitedSinceEachWatchHoldsThem(int count, int bytes, String words) {
    onWatch =
        exchange -> {
          for (int i = 0; i < count; i++) {
            exchange.getResponseHeaders().set("Padding-" + i, "x".repeat(bytes));
          }
          stayOpen(exchange);
        };
    apply("db", SOURCE.formatted("hub"));

    awaitReady(words);
  }

  @Test
  void largeMetadataInAListIsSkipped() {
    list =
        list.replace("'name':", "'annotations':{'applied':'" + "x".repeat(250_000) + "'},'name':");
    apply("db", SOURCE.formatted("hub"));

    awaitReady("Synced");
  }

  @Test
  void aListThatNeverEndsIsGivenUp() {
    list = "{'metadata':{'resourceVersion':'7','continue':'more'},'items':[]}";
    apply("db", SOURCE.formatted("hub"));

    awaitReady("SourceUnreachable", "has a second page");
  }
}
