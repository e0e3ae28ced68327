package io.clustersecret.controller.rollout;

import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.common.model.Stage;
import io.clustersecret.common.model.Steering;
import io.clustersecret.controller.cache.WatchState;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** The promises about rollouts, held against the decision alone over seeded histories. */
class DeciderPropertiesTest {
  private static final int SEEDS = Integer.getInteger("seeds", 40);
  private static final List<String> ENVS = List.of("canary", "staging", "prod");

  private Random random;
  private SimulatedCluster cluster;
  private List<String> stages;
  private boolean undoOnFailure;
  private Instant undoneAt;
  private Instant trialBegan;
  private int passedByEvidence;
  private int undos;

  @Test
  void aYesNeedsEvidence_andNoNamespaceGoesBackButByAnUndo() {
    for (int seed = 1; seed <= SEEDS; seed++) {
      begin(seed);
      for (int second = 0; second < 900; second++) {
        disturb();
        runASecond("seed " + seed);
      }
    }

    assertThat(passedByEvidence).as("stages that passed by themselves").isGreaterThan(SEEDS);
    assertThat(undos).as("undos").isGreaterThan(SEEDS / 2);
  }

  @Test
  void aRolloutWithHealthyConsumersEndsWhateverCameBefore() {
    for (int seed = 1; seed <= SEEDS; seed++) {
      begin(seed);
      for (int second = 0; second < 300; second++) {
        disturb();
        runASecond("seed " + seed);
      }
      heal();
      // A Pod that has just crashed twice would count as failing before the next revision.
      cluster.now = cluster.now.plus(Duration.ofMinutes(11));
      for (int second = 0; second < 60; second++) {
        runASecond("seed " + seed);
      }

      cluster.wanted++;
      for (int second = 0; second < 400; second++) {
        runASecond("seed " + seed);
      }

      assertThat(cluster.tenants)
          .as("seed %d: %s", seed, cluster.step.stageReport())
          .allMatch(
              tenant ->
                  tenant.value == cluster.wanted
                      && (!tenant.hasApp || tenant.read == cluster.wanted));
      assertThat(cluster.step.consumerReport().verdict())
          .as("seed %d", seed)
          .isEqualTo(ConsumerReport.Summary.Current);
      assertThat(cluster.step.wakeAt()).as("seed %d: a wake-up at rest", seed).isNull();
      assertThat(cluster.record.revisions().all()).hasSizeLessThanOrEqualTo(2);
    }
  }

  private void begin(int seed) {
    random = new Random(seed * 7919L);
    cluster = new SimulatedCluster(random);
    for (int i = 0; i < 6; i++) {
      SimulatedCluster.Tenant tenant = new SimulatedCluster.Tenant("team-" + i, ENVS.get(i % 3));
      tenant.hasApp = random.nextInt(4) > 0;
      tenant.optedIn = random.nextInt(4) > 0;
      cluster.tenants.add(tenant);
    }
    stages = new ArrayList<>(List.of("first=canary", "second=staging"));
    undoOnFailure = random.nextBoolean();
    undoneAt = Instant.EPOCH;
    cluster.setStages(stages, undoOnFailure);
    cluster.decide();
  }

  private void disturb() {
    SimulatedCluster.Tenant tenant = cluster.tenants.get(random.nextInt(cluster.tenants.size()));
    String revision = Long.toString(cluster.record.number());
    switch (random.nextInt(500)) {
      case 0, 1, 2, 3 -> cluster.wanted++;
      case 4, 5 -> cluster.bad.add(++cluster.wanted);
      case 6 -> cluster.steering = given(Steering.Order.Approve, revision + "/first");
      case 7 -> cluster.steering = given(Steering.Order.Approve, revision);
      case 8 -> cluster.steering = given(Steering.Order.Undo, revision);
      case 31 -> cluster.steering = given(Steering.Order.Retry, revision);
      case 9 -> Collections.reverse(stages);
      case 10 ->
          stages.set(
              0,
              "renamed-"
                  + cluster.now.getEpochSecond()
                  + "="
                  + (random.nextBoolean() ? "canary" : "misspelt"));
      case 11, 12 -> tenant.env = ENVS.get(random.nextInt(3));
      case 13 -> tenant.refusesWrites = true;
      case 14, 15 -> cluster.tenants.forEach(each -> each.refusesWrites = false);
      case 16, 17, 18 -> cluster.crash(tenant);
      case 19 -> tenant.value = 0;
      case 20, 21 -> cluster.changeLeader();
      case 22 -> cluster.watch = random.nextBoolean() ? WatchState.FAILING : WatchState.LISTING;
      case 23, 24, 25, 26, 27, 28, 29, 30 -> cluster.watch = WatchState.WORKING;
      default -> {
        return;
      }
    }
    cluster.setStages(stages, undoOnFailure);
  }

  private Steering given(Steering.Order order, String value) {
    Map<Steering.Order, String> orders = new HashMap<>(cluster.steering.orders());
    orders.put(order, value);
    Map<Steering.Order, Steering.Giver> givers = new HashMap<>();
    orders.forEach((each, text) -> givers.put(each, new Steering.Giver("alice", text)));
    return new Steering(orders, givers);
  }

  private void heal() {
    cluster.bad.clear();
    cluster.watch = WatchState.WORKING;
    for (int i = 0; i < cluster.tenants.size(); i++) {
      SimulatedCluster.Tenant tenant = cluster.tenants.get(i);
      tenant.env = ENVS.get(i % 3);
      tenant.optedIn = true;
      tenant.refusesWrites = false;
    }
    cluster.setStages(List.of("first=canary", "second=staging"), undoOnFailure);
  }

  private void runASecond(String seed) {
    RolloutRecord before = cluster.record;
    cluster.decide();
    RolloutRecord after = cluster.record;
    boolean sameRevision = before.number() == after.number();
    if (after.progress().undone() != null
        || cluster.steering.revision(Steering.Order.Undo) == before.number()) {
      undos += before.progress().undone() == null ? 1 : 0;
      undoneAt = cluster.now;
    }
    checkOpenedStages(
        seed, sameRevision ? before.progress() : RolloutRecord.Progress.BEGUN, before, after);
    if (!sameRevision || !stageOnTrial(before).equals(stageOnTrial(after))) {
      trialBegan = cluster.now;
    }
    if (cluster.step.consumerReport().verdict() == ConsumerReport.Summary.Current) {
      assertThat(cluster.tenants)
          .as("%s: Pods, when all are called current", seed)
          .allMatch(
              tenant -> tenant.pod == null || tenant.value == 0 || tenant.read == tenant.value);
    }

    List<Integer> values = cluster.tenants.stream().map(tenant -> tenant.value).toList();
    List<Instant> changes = cluster.tenants.stream().map(tenant -> tenant.changedAt).toList();
    cluster.passASecond();
    for (int i = 0; i < values.size(); i++) {
      SimulatedCluster.Tenant tenant = cluster.tenants.get(i);
      if (tenant.value < values.get(i)) {
        assertThat(undoneAt)
            .as("%s: the last undo, as %s goes back", seed, tenant.name)
            .isAfterOrEqualTo(changes.get(i));
      }
      if (tenant.value != values.get(i) && tenant.value != olderValue(after)) {
        assertThat(Stage.positionOf(cluster.outline.stages(), tenant.view()))
            .as("%s: the stage of %s, which got a new revision", seed, tenant.name)
            .isLessThan(after.progress().openStages(cluster.outline.stages()));
      }
    }
  }

  private int olderValue(RolloutRecord record) {
    return record.revisions().older() == null
        ? -1
        : cluster.valueOf(record.revisions().older().number());
  }

  private void checkOpenedStages(
      String seed, RolloutRecord.Progress progress, RolloutRecord before, RolloutRecord after) {
    Steering steering = cluster.steering;
    boolean approved = steering.revision(Steering.Order.Approve) == after.number();
    List<Stage> named = cluster.outline.stages();
    for (int i = 0; i < named.size(); i++) {
      String name = named.get(i).name();
      boolean passes = after.progress().passed().contains(name) || after.progress().finished();
      if (passes
          && !progress.finished()
          && !progress.passed().contains(name)
          && !(approved
              && (steering.approvedStage() == null || name.equals(steering.approvedStage())))) {
        checkEvidence(seed + ", stage " + name, i, before);
        passedByEvidence++;
      }
    }
  }

  /** The contract, by what the Pods have really read. */
  private void checkEvidence(String where, int stage, RolloutRecord record) {
    List<SimulatedCluster.Tenant> inStage =
        cluster.tenants.stream()
            .filter(tenant -> Stage.positionOf(cluster.outline.stages(), tenant.view()) == stage)
            .toList();
    List<String> excused = record.excused().names();
    List<SimulatedCluster.Tenant> apps =
        inStage.stream().filter(tenant -> tenant.hasApp && tenant.value != 0).toList();
    List<SimulatedCluster.Tenant> judged =
        apps.stream()
            .filter(
                tenant ->
                    tenant.value == cluster.wanted
                        && !excused.contains("Deployment " + tenant.name + "/web"))
            .toList();
    Instant waitBegan = cluster.now.minus(SimulatedCluster.WAIT);

    assertThat(cluster.watch).as(where).isEqualTo(WatchState.WORKING);
    assertThat(trialBegan).as(where).isBeforeOrEqualTo(waitBegan);
    assertThat(inStage)
        .as(where)
        .anyMatch(tenant -> tenant.value == cluster.wanted)
        .allMatch(tenant -> tenant.value == cluster.wanted || excused.contains(tenant.name));
    assertThat(judged)
        .as(where)
        .noneMatch(tenant -> tenant.optedIn && tenant.pod != null && tenant.read != cluster.wanted)
        .noneMatch(
            tenant ->
                tenant.pod != null
                    && tenant.pod.createdAt().isAfter(tenant.changedAt)
                    && tenant.crashedAt.isAfter(waitBegan));
    if (!apps.isEmpty()) {
      assertThat(judged)
          .as(where)
          .anyMatch(tenant -> tenant.read == cluster.wanted && tenant.isReady());
    }
  }

  private static String stageOnTrial(RolloutRecord record) {
    return record.progress().trial() == null ? "" : record.progress().trial().stage();
  }
}
