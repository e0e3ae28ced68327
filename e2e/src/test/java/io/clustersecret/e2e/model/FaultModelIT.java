package io.clustersecret.e2e.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.e2e.faults.ProxiedControllers;
import io.clustersecret.e2e.harness.Kubelet;
import io.clustersecret.e2e.harness.TestCluster;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Plays seeded steps under seeded faults, and holds the cluster to a model that shares no code with
 * the product. After each round the faults end, every world must reach its {@link EndState}, and
 * every change on the way must have kept the {@link Invariants}.
 *
 * <p>{@code -Dmodel.seed=1 -Dmodel.seeds=200} chooses the first seed and the count. A seed fixes a
 * world's steps, and the first seed on a cluster fixes the faults. Timing is not fixed, so a race
 * can take some runs to come back.
 */
@Tag("long")
class FaultModelIT {
  private static final int WORLDS_ON_A_CLUSTER = 50;
  private static final int ROUNDS = 4;
  private static final Map<String, String> SETTINGS =
      Map.of("LEASE_DURATION", "6s", "WATCH_TIMEOUT", "10s");

  private final TestCluster cluster = TestCluster.isolated();
  @RegisterExtension final ProxiedControllers controllers = new ProxiedControllers(cluster);

  private final Map<World, List<String>> problems = new LinkedHashMap<>();
  private List<World> worlds;
  private volatile Snapshot lastSeen;

  static Stream<Arguments> seeds() {
    long first = Long.parseLong(System.getProperty("model.seed", "1"));
    long count = Long.parseLong(System.getProperty("model.seeds", "50"));
    assertThat(first).as("model.seed").isNotNegative();
    assertThat(count).as("model.seeds").isPositive();
    long last = first + count - 1;
    return LongStream.iterate(first, seed -> seed <= last, seed -> seed + WORLDS_ON_A_CLUSTER)
        .mapToObj(seed -> Arguments.of(seed, Math.min(last, seed + WORLDS_ON_A_CLUSTER - 1)));
  }

  @ParameterizedTest(name = "seeds {0} to {1}")
  @MethodSource("seeds")
  void thePromisesHoldThroughAnyStepsAndFaults(long first, long last) throws InterruptedException {
    controllers.add(SETTINGS).replica().launch();
    controllers.start(SETTINGS);
    KubernetesClient unchecked = cluster.uncheckedClient();
    worlds =
        LongStream.rangeClosed(first, last)
            .mapToObj(seed -> new World(seed, cluster, unchecked))
            .toList();
    Weather weather = new Weather(first, controllers.all());
    Barrier barrier = new Barrier(cluster);

    try (Recorder recorder = new Recorder(cluster);
        Kubelet kubelet = new Kubelet(cluster)) {
      for (int round = 1; round <= ROUNDS && problems.isEmpty(); round++) {

        play(weather);

        try {
          barrier.pass();
          settle();
          if (round == ROUNDS && problems.isEmpty()) {
            awaitNoWrites();
            settle();
          }
        } catch (ConditionTimeoutException e) {
          lastSeen = Snapshot.of(cluster.client());
          blame(world -> List.of(e.getMessage()));
        }
        List<Recorder.Change> changes = recorder.drain();
        blame(world -> world.audit(changes, lastSeen));
      }
    }

    if (!problems.isEmpty()) {
      throw new AssertionError(report(first, last, weather));
    }
    controllers.all().forEach(controller -> controller.replica().awaitReady());
  }

  private void play(Weather weather) throws InterruptedException {
    ExecutorService users = Executors.newCachedThreadPool();
    try {
      Map<World, Future<?>> rounds = new LinkedHashMap<>();
      for (World world : worlds) {
        rounds.put(
            world,
            users.submit(
                () -> {
                  world.playRound();
                  return null;
                }));
      }
      weather.playRound(
          () -> rounds.values().stream().filter(Future::isDone).count() > worlds.size() / 2);
      for (var round : rounds.entrySet()) {
        try {
          round.getValue().get();
        } catch (ExecutionException e) {
          String story = String.join("\n", round.getKey().story());
          throw new AssertionError(
              "The last step of seed " + round.getKey().seed() + " failed:\n" + story,
              e.getCause());
        }
      }
    } finally {
      users.shutdownNow();
    }
  }

  private void settle() {
    try {
      await().atMost(World.PATIENCE).pollInterval(Duration.ofMillis(700)).until(this::isSettled);
    } catch (ConditionTimeoutException e) {
      blame(world -> world.unsettled(lastSeen));
    }
  }

  private boolean isSettled() {
    lastSeen = Snapshot.of(cluster.client());
    return worlds.stream().allMatch(world -> world.unsettled(lastSeen).isEmpty());
  }

  private void awaitNoWrites() {
    AtomicLong before = new AtomicLong(-1);
    await("writes stop")
        .during(Duration.ofMillis(1500))
        .until(
            () -> {
              long writes =
                  controllers.all().stream()
                      .map(each -> each.proxy().calls(call -> call.isWrite() && !call.isForLease()))
                      .mapToLong(List::size)
                      .sum();
              return before.getAndSet(writes) == writes;
            });
  }

  private void blame(Function<World, List<String>> check) {
    for (World world : worlds) {
      for (String problem : check.apply(world)) {
        problems.computeIfAbsent(world, key -> new ArrayList<>()).add(problem);
      }
    }
  }

  private String report(long first, long last, Weather weather) {
    List<String> lines = new ArrayList<>();
    problems.forEach(
        (world, found) -> found.forEach(text -> lines.add("Seed " + world.seed() + ": " + text)));
    lines.add("To run it again: -Dmodel.seed=" + first + " -Dmodel.seeds=" + (last - first + 1));
    for (World world : problems.keySet()) {
      lines.add("\nThe steps of seed " + world.seed() + ":");
      lines.addAll(world.story());
    }
    lines.add("\nThe faults:");
    lines.addAll(weather.story());
    return String.join("\n", lines);
  }
}
