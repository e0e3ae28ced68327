package io.clustersecret.controller.trigger;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.copy.CachedObject;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Outline;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.Scope;
import io.clustersecret.common.rules.Settings;
import io.clustersecret.controller.FakeClock;
import io.clustersecret.controller.Manifests;
import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.outcome.CopyKey;
import io.clustersecret.controller.outcome.Outcomes;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TriggersTest {
  private final Caches caches = new Caches(Settings.DEFAULT, "home", InstantSource.system());
  private final Outcomes outcomes = new Outcomes();
  private final FakeClock clock = new FakeClock();
  private final List<Task> tasks = new ArrayList<>();

  @BeforeEach
  void fill() {
    apply("by-name", "matchNamespace: ['team'], data: {}, target: {name: 'db'}");
    apply(
        "by-label",
        "namespaceSelector: {matchLabels: {env: 'prod'}}, data: {}, target: {name: 'db'}");
    apply(
        "reader", "matchNamespace: [], serviceAccounts: ['*'], " + Manifests.source("team", "src"));
    namespace("team", "");
    outcomes.expect(new CopyKey("by-name", "team"));
    Triggers triggers = new Triggers(caches, outcomes, new SlowPatterns(clock));
    caches.reportTo(change -> tasks.addAll(triggers.of(change)));
  }

  @Test
  void aLabelThatNothingSelectsByQueuesNoCopy() {
    namespace("team", ", labels: {colour: 'red'}");

    assertThat(tasks).containsExactly(finalizer("team", Task.When.AFTER_THE_COPIES));
  }

  @Test
  void aLabelOrAnOptOutQueuesOnlyThoseWhoseSelectionItChanges() {
    namespace("team", ", labels: {env: 'prod'}");
    assertThat(synced()).containsExactly("by-label in team");

    namespace(
        "team", ", labels: {env: 'prod'}, annotations: {'clustersecret.io/exclude': 'by-name'}");
    assertThat(synced()).containsExactly("by-name in team");
  }

  @Test
  void aNewNamespaceQueuesThoseThatSelectItOrHaveACopyThere() {
    caches.feed(Kind.SECRET, Scope.EVERYWHERE).put(copy("other", "gone"));
    tasks.clear();

    namespace("team-b", "");
    namespace("other", "");

    assertThat(synced()).containsExactly("by-name in team-b", "gone in other");
  }

  @Test
  void aTerminatingNamespaceQueuesThoseInvolvedAndItsFinalizerAtOnce() {
    namespace("team", ", deletionTimestamp: 'now'");

    assertThat(tasks).contains(finalizer("team", Task.When.AT_ONCE));
    assertThat(synced()).containsExactly("by-name in team");
  }

  @Test
  void aSourceQueuesItsReadersAndAnUnrelatedSecretNothing() {
    caches.feed(Kind.SECRET, Scope.EVERYWHERE).put(secret("team", "unrelated", ""));
    caches.feed(Kind.SECRET, Scope.EVERYWHERE).put(secret("other", "src", ""));
    caches.feed(Kind.SECRET, Scope.EVERYWHERE).put(secret("team", "src", ""));

    assertThat(tasks).containsExactly(new Task.Replan("reader"));
  }

  @Test
  void aForeignSecretQueuesOnlyThoseThatWantItsPlace() {
    caches.feed(Kind.SECRET, Scope.EVERYWHERE).put(secret("team", "db", ""));

    assertThat(synced()).containsExactly("by-name in team");
  }

  @Test
  void aDeletedCopyIsARepairAndItsFinalizerWaits() {
    caches.feed(Kind.SECRET, Scope.EVERYWHERE).put(copy("team", "by-name"));
    tasks.clear();

    Place place = new Place(Kind.SECRET, "team", "db");
    CachedObject deleted = caches.objects().get(place);

    caches.feed(Kind.SECRET, Scope.EVERYWHERE).remove(copy("team", "by-name"));

    assertThat(tasks)
        .containsExactly(
            new Task.NoteDeletedCopy(new CopyKey("by-name", "team"), place, deleted),
            new Task.Repair(new CopyKey("by-name", "team"), null),
            finalizer("team", Task.When.ONCE_SETTLED));
  }

  @Test
  void aServiceAccountQueuesNothingWhereNoClusterSecretHandsOutPullSecrets() {
    caches.accounts().put(secret("team", "default", ""));
    assertThat(tasks).isEmpty();

    caches
        .accounts()
        .put(
            secret(
                "team",
                "marked",
                ", annotations: {'clustersecret.io/image-pull-secrets': 'db=gone'}"));
    assertThat(synced()).containsExactly("gone in team");
  }

  @Test
  void aChangeOfStatusAloneIsNotPlannedAgain() {
    apply("by-name", "matchNamespace: ['team'], data: {}, status: {synced: 1}");

    assertThat(tasks).containsExactly(new Task.Report("by-name"));
  }

  @Test
  void patternsThatProvedSlowAreLeftToTheWorkers() {
    InstantSource slow =
        () -> {
          clock.pass(Duration.ofSeconds(1));
          return clock.instant();
        };
    SlowPatterns patterns = new SlowPatterns(slow);
    Outline outline = caches.clusterSecrets().get("by-name").outline();

    assertThat(patterns.test(outline, "other")).isFalse();
    assertThat(patterns.test(outline, "other")).isTrue();
    patterns.forget("by-name");
    assertThat(patterns.test(outline, "other")).isFalse();
  }

  /** The copies queued since the last call. */
  private List<String> synced() {
    List<String> keys =
        tasks.stream()
            .flatMap(
                task ->
                    task instanceof Task.SyncCopy sync
                        ? Stream.of(sync.key().toString())
                        : Stream.empty())
            .toList();
    tasks.clear();
    return keys;
  }

  private void apply(String name, String fields) {
    caches.clusterSecrets().put(Manifests.clusterSecret(name, fields));
  }

  private void namespace(String name, String metadata) {
    caches.namespaces().put(Manifests.json("metadata: {name: '" + name + "'" + metadata + "}"));
  }

  private static Task finalizer(String namespace, Task.When when) {
    return new Task.CheckFinalizer(namespace, when);
  }

  private static ObjectNode copy(String namespace, String owner) {
    String marks =
        ", annotations: {'clustersecret.io/owner': '%s', 'clustersecret.io/place': '%s/db'}";
    return secret(namespace, "db", marks.formatted(owner, namespace));
  }

  private static ObjectNode secret(String namespace, String name, String metadata) {
    return Manifests.json(
        "metadata: {namespace: '%s', name: '%s', resourceVersion: '1' %s}"
            .formatted(namespace, name, metadata));
  }
}
