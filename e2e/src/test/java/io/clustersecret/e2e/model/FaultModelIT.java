package io.clustersecret.e2e.model;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.e2e.faults.ProxiedControllers;
import io.clustersecret.e2e.harness.Kubelet;
import io.clustersecret.e2e.harness.TestCluster;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Plays seeded steps under seeded faults, and holds the cluster to a model that shares no logic
 * with the product. After each round the faults end, every world must reach its {@link EndState},
 * and every change on the way must have kept the {@link Invariants}.
 *
 * <p>{@code -Dmodel.seed=1 -Dmodel.seeds=200} chooses the first seed and the count. A seed fixes a
 * world's steps, and the first seed on a cluster fixes the faults. Timing is not fixed, so a race
 * can take some runs to come back.
 */
@Tag("long")
class FaultModelIT {
  private static final int WORLDS_ON_A_CLUSTER = 100;
  private static final int ROUNDS = 5;
  private static final Map<String, String> SETTINGS =
      Map.of("LEASE_DURATION", "10s", "WATCH_TIMEOUT", "10s");

  private final TestCluster cluster = TestCluster.isolated();
  @RegisterExtension final ProxiedControllers controllers = new ProxiedControllers(cluster);

  private final Map<World, List<String>> problems = new LinkedHashMap<>();
  private final Map<Long, World> worlds = new TreeMap<>();

  static Stream<Arguments> seeds() {
    long first = Long.parseLong(System.getProperty("model.seed", "1"));
    long count = Long.parseLong(System.getProperty("model.seeds", "40"));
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
    Weather weather = new Weather(first, controllers.all());
    Barrier barrier = new Barrier(cluster);

    try (Recorder recorder = new Recorder(cluster);
        Kubelet kubelet = new Kubelet(cluster)) {
      kubelet.crashAtStart(pod -> Workloads.isPoisoned(pod, cluster));
      LongStream.rangeClosed(first, last)
          .forEach(seed -> worlds.put(seed, new World(seed, cluster, unchecked, kubelet)));
      for (int round = 1; round <= ROUNDS && problems.isEmpty(); round++) {

        play(weather);

        barrier.pass();
        settle(recorder);
      }
      if (problems.isEmpty()) {
        awaitNoWrites();
        settle(recorder);
      }
    }

    if (!problems.isEmpty()) {
      throw new AssertionError(report(first, last, weather));
    }
    controllers.all().forEach(controller -> controller.replica().awaitReady());
    System.out.printf(
        "Of the seeds %d to %d, so many reached each state: %s%n",
        first,
        last,
        worlds.values().stream()
            .flatMap(world -> world.story().reached().stream())
            .collect(groupingBy(state -> state, TreeMap::new, counting())));
  }

  private void play(Weather weather) throws InterruptedException {
    ExecutorService users = Executors.newCachedThreadPool();
    try {
      Map<World, Future<?>> rounds = new LinkedHashMap<>();
      for (World world : worlds.values()) {
        rounds.put(
            world,
            users.submit(
                () -> {
                  world.playRound();
                  return null;
                }));
      }
      weather.playRound(
          () -> rounds.values().stream().filter(Future::isDone).count() > worlds.size() * 0.7);
      for (var round : rounds.entrySet()) {
        try {
          round.getValue().get();
        } catch (ExecutionException e) {
          String story = String.join("\n", round.getKey().story().lines());
          throw new AssertionError(
              "The last step of seed " + round.getKey().seed() + " failed:\n" + story,
              e.getCause());
        }
      }
    } finally {
      users.shutdownNow();
    }
  }

  /** A restart that falls due can stir a world again, so each need only be at rest once. */
  private void settle(Recorder recorder) {
    Set<World> unsettled = new LinkedHashSet<>(worlds.values());
    try {
      await()
          .atMost(World.PATIENCE)
          .pollInterval(Duration.ofMillis(700))
          .pollInSameThread()
          .until(
              () -> {
                audit(recorder.drain());
                unsettled.removeIf(
                    world -> problems.containsKey(world) || world.unsettled().isEmpty());

                return unsettled.isEmpty();
              });
    } catch (ConditionTimeoutException e) {
      unsettled.forEach(world -> blame(world, world.unsettled()));
      if (problems.isEmpty()) {
        throw e;
      }
    }
    worlds.values().forEach(World::settled);
  }

  private void audit(List<Recorder.Change> changes) {
    for (Recorder.Change change : changes) {
      World.seedOf(change.object())
          .map(worlds::get)
          .ifPresent(world -> blame(world, world.audit(change)));
    }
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

  private void blame(World world, List<String> found) {
    found.forEach(text -> problems.computeIfAbsent(world, key -> new ArrayList<>()).add(text));
  }

  private String report(long first, long last, Weather weather) {
    List<String> lines = new ArrayList<>();
    problems.forEach(
        (world, found) ->
            found.forEach(
                text -> lines.add("Seed " + world.seed() + ": " + Certificates.abridge(text))));
    lines.add("To run it again: -Dmodel.seed=" + first + " -Dmodel.seeds=" + (last - first + 1));
    for (World world : problems.keySet()) {
      lines.add("\nThe steps of seed " + world.seed() + ":");
      lines.addAll(world.story().lines());
    }
    lines.add("\nThe faults:");
    lines.addAll(weather.story());
    return String.join("\n", lines);
  }
}
