package io.clustersecret.controller.queue;

import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.common.kube.Request;
import io.clustersecret.common.time.Signal;
import io.clustersecret.controller.FakeClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class WorkQueueTest {
  private static final Request REQUEST = Request.get("/");
  private static final Duration HOUR = Duration.ofHours(1);

  private final FakeClock clock = new FakeClock();
  private Pacing pacing = new Pacing(0, clock);

  /** The group of "a1" is "a", and its site is "1". */
  private WorkQueue<String> queue = newQueue(4);

  @Test
  void aKeyIsQueuedOnceHoweverOftenItIsAdded() {
    queue.add("a1");
    queue.add("a1");
    queue.addUrgent("a1");

    assertThat(queue.depth()).isEqualTo(1);
    assertThat(drain()).containsExactly("a1");
  }

  @Test
  void aTimerThatIsCancelledOrBroughtForwardTakesNoMemory() {
    for (int i = 0; i < 1000; i++) {
      queue.addAfter("a1", HOUR);
      queue.addAfter("a1", HOUR.minusSeconds(1));
      assertThat(queue.pendingTimers()).isOne();
      queue.add("a1");
      assertThat(drain()).containsExactly("a1");
    }

    assertThat(queue.pendingTimers()).isZero();
  }

  @Test
  void aKeyAddedWhileAWorkerHasItWaitsForThatWorker() {
    queue.add("a1");
    assertThat(queue.poll().key()).isEqualTo("a1");

    queue.addUrgent("a1");
    assertThat(queue.poll()).isNull();

    queue.succeeded("a1");
    assertThat(drain()).containsExactly("a1");
  }

  @Test
  void urgentKeysGoFirstAndGroupsTakeTurns() {
    List.of("a1", "a2", "a3", "b1", "b2").forEach(queue::add);
    queue.addUrgent("a3");

    assertThat(drain()).containsExactly("a3", "a1", "b1", "a2", "b2");
  }

  @Test
  void oneGroupsBulkWorkLeavesAWorkerFree() {
    IntStream.range(0, 9).forEach(i -> queue.add("a" + i));
    assertThat(takeAll()).hasSize(3);

    queue.add("b9");
    assertThat(takeAll()).containsExactly("b9");
  }

  @Test
  void oneSlowSiteOccupiesOnlyAQuarterOfTheWorkers() {
    List.of("a1", "b1", "c1", "d1", "a2").forEach(queue::addUrgent);
    assertThat(takeAll()).containsExactly("a1", "a2");

    queue.succeeded("a1");
    assertThat(drain()).containsExactly("b1", "c1", "d1");
  }

  @Test
  void retriesOccupyAtMostHalfTheWorkers() {
    List.of("a1", "b2", "c3", "d4").forEach(queue::add);
    takeAll().forEach(key -> queue.failed(key, "kind", Duration.ZERO));
    pass(Duration.ofSeconds(1));

    assertThat(takeAll()).hasSize(2);
  }

  @Test
  void theBackoffGrowsToThirtySecondsAndSuccessEndsIt() {
    queue.add("a1");
    for (int failures = 0; failures < 40; failures++) {
      assertThat(queue.poll().failures()).isEqualTo(failures);
      queue.failed("a1", "kind", Duration.ZERO);
      pass(failures > 10 ? Duration.ofSeconds(14) : Duration.ZERO);
      assertThat(queue.poll()).isNull();
      pass(Duration.ofSeconds(failures > 10 ? 16 : 30));
    }
    assertThat(drain()).containsExactly("a1");

    queue.add("a1");
    assertThat(queue.poll().failures()).isZero();
  }

  @Test
  void newsCutsABackoffShortButNotTheWaitThatTheServerAskedFor() {
    List.of("a1", "b2").forEach(queue::add);
    takeAll();
    queue.failed("a1", "kind", Duration.ZERO);
    queue.failed("b2", "kind", Duration.ofMinutes(1));

    List.of("a1", "b2").forEach(queue::addUrgent);
    pass(Duration.ofSeconds(59));
    assertThat(drain()).containsExactly("a1");
    pass(Duration.ofSeconds(1));
    assertThat(drain()).containsExactly("b2");
  }

  @Test
  void oneGroupsUrgentKeysLeaveWorkersFreeToo() {
    queue = newQueue(16);
    IntStream.range(0, 20).forEach(i -> queue.addUrgent("a" + i));
    assertThat(takeAll()).hasSize(14);

    queue.add("b0");
    assertThat(takeAll()).containsExactly("b0");
  }

  @Test
  void aKeyThatComesAgainGoesBehindThoseThatHaveWaited() {
    List.of("a1", "a2", "a3").forEach(queue::add);
    assertThat(queue.poll().key()).isEqualTo("a1");
    List.of("a1", "a2", "a3").forEach(queue::add);
    queue.succeeded("a1");

    assertThat(drain()).containsExactly("a2", "a3", "a1");
  }

  @Test
  void aPostponedKeyFreesItsWorkerAndKeepsItsPlace() {
    Signal signal = new Signal();
    List.of("a1", "a2", "a3").forEach(queue::add);
    queue.postpone(queue.poll().key(), NotYet.before(signal, HOUR));
    assertThat(queue.poll().key()).isEqualTo("a2");
    queue.succeeded("a2");

    signal.fire();

    assertThat(drain()).containsExactly("a1", "a3");
  }

  @Test
  void aGroupThatWaitsHoldsUpNoOtherAndGoesOnAtItsLimitOrOnNews() {
    List.of("a1", "a2", "b1").forEach(queue::add);
    queue.postpone(queue.poll().key(), NotYet.before(HOUR).forItsGroup());
    assertThat(drain()).containsExactly("b1");
    pass(HOUR);
    queue.postpone(queue.poll().key(), NotYet.before(HOUR).forItsGroup());
    assertThat(drain()).isEmpty();

    queue.add("a3");

    assertThat(drain()).containsExactly("a1", "a2", "a3");
  }

  @Test
  void aPausedLineGoesOnIfTheKeyThatPausedItIsTakenFromAnOldPlace() {
    List.of("a0", "a1", "a2").forEach(queue::add);
    takeAll();
    failAndWait("a2", "first");
    queue.addUrgent("a2");
    assertThat(queue.poll().key()).isEqualTo("a2");
    failAndWait("a0", "first");
    failAndWait("a1", "first");
    queue.addUrgent("b9");
    assertThat(queue.poll().key()).isEqualTo("b9");
    queue.addUrgent("a1");
    assertThat(queue.poll().key()).isEqualTo("a1");
    failAndWait("a1", "second");
    failAndWait("a2", "second");
    assertThat(takeAll()).containsExactly("a0", "a1");
    queue.succeeded("a0");

    queue.postpone("a1", NotYet.before(HOUR).forItsGroup());

    assertThat(drain()).containsExactly("a1", "a2");
  }

  @Test
  void aThousandKeysThatKeepFailingShareEightRequestsASecondAndRecoverAtOnce() {
    IntStream.range(0, 1000).forEach(i -> queue.add("a" + i));
    failFor(Duration.ofSeconds(60));

    assertThat(failFor(Duration.ofSeconds(100))).isBetween(790, 810);

    pass(Duration.ofSeconds(30));
    assertThat(drain()).hasSize(1000);
  }

  @Test
  void aRetryOfAnotherKindOrGroupIsNotBehindAThousandRefusals() {
    IntStream.range(0, 1000).forEach(i -> queue.add("a" + i));
    failFor(Duration.ofSeconds(60));
    List.of("ax", "by").forEach(queue::addUrgent);
    takeAll()
        .forEach(key -> queue.failed(key, key.equals("ax") ? "timeout" : "refusal", Duration.ZERO));
    pass(Duration.ofSeconds(1));

    assertThat(drain().subList(0, 3)).contains("ax", "by");
  }

  @Test
  void aKeyThatIsRefusedJustAfterUrgentNewsIsNotBehindAThousandRefusals() {
    IntStream.range(0, 1000).forEach(i -> queue.add("a" + i));
    failFor(Duration.ofMinutes(30));
    queue.addUrgent("a500");
    assertThat(queue.poll().key()).isEqualTo("a500");
    failAndWait("a500", "refusal");

    assertThat(drain().subList(0, 2)).contains("a500");
  }

  @Test
  void aThousandNewUrgentKeysThatFailAllGetARetryBeforeAnyGetsMany() {
    IntStream.range(0, 1000).forEach(i -> queue.addUrgent("a" + i));
    failFor(Duration.ofSeconds(130));
    pass(Duration.ofMinutes(1));

    for (Job<String> job = queue.poll(); job != null; job = queue.poll()) {
      assertThat(job.failures()).isBetween(2, 3);
      queue.succeeded(job.key());
    }
    assertThat(queue.depth()).isZero();
  }

  @Test
  void theRateLimitKeepsKeysInTheQueueAndChargesForWhatWasSent() {
    pacing = new Pacing(1, clock);
    queue = newQueue(4);
    List.of("a1", "a2", "a3", "a4").forEach(queue::add);

    assertThat(takeAll()).containsExactly("a1");
    queue.succeeded("a1");
    assertThat(takeAll()).as("a1 sent nothing").containsExactly("a2");
    pacing.admit(REQUEST);
    pacing.admit(REQUEST);
    queue.succeeded("a2");
    pass(Duration.ofMillis(1999));
    assertThat(takeAll()).isEmpty();
    queue.addUrgent("b9");
    pass(Duration.ofMillis(1));
    assertThat(takeAll()).containsExactly("b9");
  }

  @Test
  void aQueueThatGivesWayStartsItsUrgentKeysAndFewOthers() {
    WorkQueue<String> first = newQueue(4);
    queue.giveWayTo(first, Duration.ofMillis(250));
    List.of("a1", "a2", "a3").forEach(first::add);
    List.of("a1", "a2", "a3").forEach(key -> assertThat(first.poll().key()).isEqualTo(key));
    List.of("x1", "y2", "z3", "w5").forEach(queue::add);
    queue.addUrgent("u4");
    assertThat(takeAll()).containsExactly("u4", "x1");
    List.of("u4", "x1").forEach(queue::succeeded);
    pass(Duration.ofMillis(250));
    assertThat(takeAll()).containsExactly("y2");

    first.succeeded("a1");

    assertThat(takeAll()).containsExactly("z3", "w5");
  }

  @Property(seed = "1", tries = 300)
  void noKeyIsLostOrWithTwoWorkers(@ForAll long seed) {
    Random random = new Random(seed);
    WorkQueue<String> tested = newQueue(4);
    Set<String> owed = new HashSet<>();
    List<String> running = new ArrayList<>();
    List<Signal> signals = new ArrayList<>();
    for (int step = 0; step < 2000; step++) {
      String key = "" + "abc".charAt(random.nextInt(3)) + random.nextInt(3);
      boolean ending = step > 300;
      switch (ending ? 3 + random.nextInt(3) : random.nextInt(6)) {
        case 0 -> owe(owed, key, () -> tested.add(key));
        case 1 -> owe(owed, key, () -> tested.addUrgent(key));
        case 2 -> owe(owed, key, () -> tested.addAfter(key, Duration.ofSeconds(random.nextInt(5))));
        case 3 -> pass(Duration.ofSeconds(1));
        case 4 -> {
          Job<String> job = tested.poll();
          if (job != null) {
            assertThat(running).doesNotContain(job.key());
            running.add(job.key());
            owed.remove(job.key());
          }
        }
        default -> {
          if (!running.isEmpty()) {
            String done = running.remove(random.nextInt(running.size()));
            if (ending || random.nextBoolean()) {
              tested.succeeded(done);
            } else if (random.nextBoolean()) {
              Signal signal = new Signal();
              NotYet wait = NotYet.before(signal, Duration.ofSeconds(random.nextInt(5)));
              owe(
                  owed,
                  done,
                  () -> tested.postpone(done, random.nextBoolean() ? wait : wait.forItsGroup()));
              signals.add(signal);
              if (random.nextBoolean()) {
                signals.remove(random.nextInt(signals.size())).fire();
              }
            } else {
              owe(
                  owed,
                  done,
                  () -> tested.failed(done, "kind", Duration.ofSeconds(random.nextInt(2))));
            }
          }
        }
      }
    }
    assertThat(owed).isEmpty();
    assertThat(tested.depth()).isZero();
  }

  private WorkQueue<String> newQueue(int workers) {
    return new WorkQueue<>(
        workers, key -> key.substring(0, 1), key -> key.substring(1), pacing, clock);
  }

  /** Returns the number of requests. */
  private int failFor(Duration time) {
    int requests = 0;
    for (int tick = 0; tick < time.toMillis() / 25; tick++) {
      for (Job<String> job = queue.poll(); job != null; job = queue.poll()) {
        pacing.admit(REQUEST);
        requests++;
        queue.failed(job.key(), "refusal", Duration.ZERO);
      }
      pass(Duration.ofMillis(25));
    }
    return requests;
  }

  private void failAndWait(String key, String kind) {
    queue.failed(key, kind, Duration.ZERO);
    pass(Duration.ofSeconds(1));
  }

  private static void owe(Set<String> owed, String key, Runnable add) {
    owed.add(key);
    add.run();
  }

  private void pass(Duration time) {
    clock.pass(time);
  }

  private List<String> takeAll() {
    return Stream.generate(queue::poll).takeWhile(Objects::nonNull).map(Job::key).toList();
  }

  private List<String> drain() {
    List<String> keys = new ArrayList<>();
    for (Job<String> job = queue.poll(); job != null; job = queue.poll()) {
      keys.add(job.key());
      queue.succeeded(job.key());
    }
    return keys;
  }
}
