package io.clustersecret.e2e.model;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.e2e.harness.ClusterAccess;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodConditionBuilder;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** As {@link InvariantsTest}, for the checks of stages, restarts and conditions. */
class RolloutChecksTest {
  private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");
  private static final Place CANARY = Place.secret("canary", "db");
  private static final Place PROD = Place.secret("prod", "db");
  private static final String CLOSED = "a revision reached a stage that was not open";

  private final Sightings seen = new Sightings();
  private final Consumers consumers = new Consumers(seen);
  private final Stages stages = new Stages("db", seen, consumers);
  private final ObjectNode fields = Script.object();
  private final Past past;
  private long version;
  private Instant now = START;

  /** Revision 1 is everywhere, and the canary has a bare Pod. */
  RolloutChecksTest() {
    fields.putArray("matchNamespace").add(".*");
    fields.putObject("stringData").put("token", "new");
    fields.putObject("rollout").putArray("stages").add(Script.stage("canary", "30s", false));
    State state = State.EMPTY.after(new Step.Create("db", fields));
    for (String namespace : List.of("canary", "prod")) {
      state = state.after(new Step.PutNamespace(namespace, new State.Tags(namespace, "")));
    }
    past = new Past(List.of(state));
    store(1, "old");
    write(CANARY, "old");
    write(PROD, "old");
    report(pod("first"), 0);
    seen.forgetThePast();
    consumers.settled();
    store(2, "new");
  }

  @Test
  void aStageNeedsItsCopyAndACurrentPodThroughoutItsWait() {
    assertThat(mayReachProductionAfter(60)).hasValue(CLOSED);
    assertThat(write(CANARY, "new")).isEmpty();
    assertThat(mayReachProductionAfter(60)).hasValue(CLOSED);

    Pod current = pod("second");
    report(current, 0);
    assertThat(mayReachProductionAfter(20)).hasValue(CLOSED);
    report(current, 1);
    assertThat(mayReachProductionAfter(20)).hasValue(CLOSED);
    assertThat(mayReachProductionAfter(20)).isEmpty();
  }

  @Test
  void anApprovalOpensOnlyItsOwnRevision() {
    order(Step.Order.APPROVE, "1/canary");
    assertThat(mayReachProductionAfter(0)).hasValue(CLOSED);
    assertThat(stages.judgeStatus(Script.object().put("revision", 2), past)).isPresent();

    order(Step.Order.APPROVE, "2/canary");
    assertThat(mayReachProductionAfter(0)).isEmpty();
  }

  @Test
  void onlyAnUndoTakesANamespaceBack() {
    write(CANARY, "new");
    Stored newer = seen.latest(CANARY);
    assertThat(stages.judgeWrite(newer, copy(CANARY, "old"), past))
        .hasValue("a namespace went back without an undo");

    order(Step.Order.UNDO, "2");
    assertThat(stages.judgeWrite(newer, copy(CANARY, "old"), past)).isEmpty();
  }

  @Test
  void aConditionNeedsEveryCopyAndEveryPod() {
    ObjectNode object = fields.deepCopy();
    object.putObject("metadata").put("name", "db").put("generation", 2);
    var all = object.putObject("status").putArray("conditions");
    all.addObject().put("status", "True").put("observedGeneration", 2);
    Conditions conditions = new Conditions(seen, consumers);
    conditions.note(object, ++version);

    write(CANARY, "new");
    assertThat(conditions.judge(object, past, stages))
        .hasValue("a condition is true, though prod/db has not had the data");
    write(PROD, "new");
    assertThat(conditions.judge(object, past, stages)).isEmpty();
    all.addObject().put("type", "ConsumersCurrent").put("status", "True");
    assertThat(conditions.judge(object, past, stages))
        .hasValue("ConsumersCurrent is true, though first runs with older data");
  }

  @Test
  void aWorkloadMayRestartOnceForEachChangeAndOnlyInAWindow() {
    assertThat(restart("")).isEmpty();
    write(CANARY, "new");
    assertThat(restart("once for " + now)).hasValue("a restart began outside the window");

    consumers.allowRestarts();
    write(CANARY, "old");
    assertThat(restart("once for " + now)).isEmpty();
    for (String mark : List.of("twice for " + now, "now for " + now.plusSeconds(1))) {
      assertThat(restart(mark)).hasValue("a workload was restarted without a change");
    }
  }

  @Test
  void aBarePodMayNotBeEvicted() {
    Pod bare = pod("bare");
    write(CANARY, "new");
    bare.getStatus()
        .getConditions()
        .add(new PodConditionBuilder().withType("DisruptionTarget").build());

    assertThat(report(bare, 0)).hasValue("a Pod that had not asked for it was evicted");
  }

  private Optional<String> mayReachProductionAfter(int seconds) {
    now = now.plusSeconds(seconds);
    stages.advance(past, now);
    return stages.judgeWrite(seen.latest(PROD), copy(PROD, "new"), past);
  }

  private void store(int number, String token) {
    Secret secret = secret(Place.secret("ours", "revision-" + number), token);
    stages.noteRevision(Stored.of(secret), new Recorder.Change(secret, false, now), false, past);
  }

  private void order(Step.Order order, String value) {
    ObjectNode after = Script.object();
    after.withObject("/metadata/annotations").put(order.annotation(), value);
    stages.noteOrders(Script.object(), after);
  }

  private Optional<String> write(Place place, String token) {
    now = now.plusMillis(1500);
    Stored before = seen.latest(place);
    Stored copy = copy(place, token);
    seen.add(place, new Sightings.Version(version, Optional.of(copy), false));
    consumers.noteChange(copy);
    return stages.judgeWrite(before, copy, past);
  }

  private Optional<String> restart(String mark) {
    Deployment deployment = Workloads.deployment(CANARY, "app", Step.Restart.ROLLING);
    deployment.getMetadata().setCreationTimestamp(START.toString());
    deployment
        .getSpec()
        .getTemplate()
        .getMetadata()
        .setAnnotations(Map.of(Consumers.RESTARTED, mark));
    return consumers.judge(deployment, false);
  }

  private Pod pod(String name) {
    now = now.plusSeconds(1);
    return Workloads.barePod(CANARY, name)
        .edit()
        .editMetadata()
        .withUid(name)
        .withCreationTimestamp(now.toString())
        .endMetadata()
        .withNewStatus()
        .endStatus()
        .build();
  }

  /** Its container starts now. */
  private Optional<String> report(Pod pod, int restarts) {
    Pod running =
        pod.edit()
            .editStatus()
            .addNewContainerStatus()
            .withRestartCount(restarts)
            .withNewState()
            .withNewRunning(now.toString())
            .endState()
            .endContainerStatus()
            .endStatus()
            .build();
    return consumers.judge(running, false, ++version);
  }

  private Stored copy(Place place, String token) {
    return Stored.of(secret(place, token));
  }

  private Secret secret(Place place, String token) {
    return new SecretBuilder()
        .withNewMetadata()
        .withNamespace(place.namespace())
        .withName(place.name())
        .withResourceVersion(Long.toString(++version))
        .withCreationTimestamp(now.toString())
        .addToAnnotations(Stored.OWNER, "db")
        .addToAnnotations(Stored.PLACE, place.toString())
        .addToAnnotations("clustersecret.io/changed-at", now.toString())
        .endMetadata()
        .withType("Opaque")
        .addToData("token", ClusterAccess.base64(token))
        .build();
  }
}
