package io.clustersecret.controller;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.time.Moment;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A namespace that was excluded before a source changed never gets the new value. */
class NamespaceChecksTest extends TermRig {
  private static final String EXCLUDED = ", annotations: {'clustersecret.io/exclude': 'db'}";
  private static final String LIST = "GET " + Paths.NAMESPACES + "?";

  @BeforeEach
  void deliver() {
    namespaces("a", "b");
    putSecret("home", "src", "one");
    apply("db", Manifests.source("home", "src"));
    settle();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 150})
  void anExclusionThatTheWatchHasYetToShowKeepsTheValueOut(int others) {
    IntStream.range(0, others).forEach(i -> namespaces("other-" + i));
    settle();
    sent("");
    lastRelist = Moment.now();
    ObjectNode excluded = namespaceUnseen("a", EXCLUDED);
    putSecret("home", "src", "two");
    runFor(Duration.ofSeconds(3));

    assertThat(token("a", "db")).isEqualTo("one");
    assertThat(token("b", "db")).isEqualTo("two");
    assertThat(sent(LIST)).hasSize(1);
    caches.namespaces().put(excluded);
    settle();
    assertThat(token("a", "db")).isNull();
  }

  @Test
  void aNamespaceThatTheWatchShowsLateAndAsItOnceWasGetsNothing() {
    ObjectNode created = namespaceUnseen("late", "");
    namespaceUnseen("late", EXCLUDED);
    putSecret("home", "src", "two");
    settle();

    caches.namespaces().put(created);
    runFor(Duration.ofSeconds(3));

    assertThat(token("late", "db")).isNull();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 150})
  void aNamespaceThatWasGoneAtTheListAndComesBackOptedOutGetsNothing(int others) {
    IntStream.range(0, others).forEach(i -> namespaces("other-" + i));
    settle();
    api.objects.remove(Paths.namespace("b"));
    api.once(
        "GET " + Paths.clusterSecret("db"),
        () -> {
          namespaceUnseen("b", EXCLUDED);
          deleteSecret("b", "db");
        });

    putSecret("home", "src", "two");
    runFor(Duration.ofSeconds(3));

    assertThat(token("a", "db")).isEqualTo("two");
    assertThat(token("b", "db")).isNull();
    namespace("b", "");
    settle();
    assertThat(token("b", "db")).isEqualTo("two");
  }

  /** As after a restore of etcd, which brings the old version back. */
  @Test
  void aChangeThatNoRelistShowsIsNotAwaitedForEver() {
    ObjectNode before = api.objects.get(Paths.namespace("b"));
    namespaceUnseen("b", EXCLUDED);
    putSecret("home", "src", "two");
    settle();
    assertThat(token("b", "db")).isEqualTo("one");

    api.objects.put(Paths.namespace("b"), before);
    runFor(Duration.ofSeconds(3));

    assertThat(token("b", "db")).isEqualTo("two");
  }

  @ParameterizedTest
  @CsvSource({"3, 3, fieldSelector", "50, 1, labelSelector", "150, 1, namespaces?limit"})
  void aLargeClusterIsAskedInTheWayThatCostsItLeast(int teams, int requests, String how) {
    apply("db", Manifests.source("home", "src") + ", matchNamespace: ['team-']");
    IntStream.range(0, 700).forEach(i -> namespaces((i < teams ? "team-" : "other-") + i));
    settle();
    sent("");

    putSecret("home", "src", "two");
    settle();

    assertThat(sent(LIST)).hasSize(requests).allMatch(request -> request.contains(how));
  }

  @Test
  void theValuesOfANewManifestNeedNoListButThatForItsSelection() {
    sent("");
    apply("new", TOKEN);
    settle();

    assertThat(token("a", "new")).isEqualTo("one");
    assertThat(sent(LIST)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anEditOfTheValuesIsCheckedEvenBeforeTheFirstPlan(boolean planned) {
    apply("new", TOKEN);
    if (planned) {
      settle();
    }
    namespaceUnseen("a", ", annotations: {'clustersecret.io/exclude': 'new'}");
    apply("new", "stringData: {token: 'two'}");
    runFor(Duration.ofSeconds(3));

    assertThat(token("a", "new")).isNotEqualTo("two");
    assertThat(token("b", "new")).isEqualTo("two");
  }

  @Test
  void theSourcesOfANewManifestAreChecked() {
    namespaceUnseen("a", ", annotations: {'clustersecret.io/exclude': 'new'}");
    apply("new", Manifests.source("home", "src"));
    runFor(Duration.ofSeconds(3));

    assertThat(token("a", "new")).isNull();
    assertThat(token("b", "new")).isEqualTo("one");
  }

  @Test
  void aNewNamespaceAndARepairNeedNoFurtherList() {
    sent("");
    namespaces("new");
    deleteSecret("a", "db");
    settle();

    assertThat(List.of("new", "a")).allMatch(namespace -> token(namespace, "db").equals("one"));
    assertThat(sent(LIST)).isEmpty();
  }

  @Test
  void withoutAListNoValueIsWrittenAndCopiesAreStillRevoked() {
    api.always(LIST, ApiFailure.Reason.ServerError);
    putSecret("home", "src", "two");
    namespace("b", EXCLUDED);
    runFor(Duration.ofSeconds(8));

    assertThat(token("a", "db")).isEqualTo("one");
    assertThat(token("b", "db")).isNull();
    assertThat(ready("db")).startsWith("WriteFailed");
    api.endFaults();
    runFor(Duration.ofSeconds(20));
    assertThat(token("a", "db")).isEqualTo("two");
  }
}
