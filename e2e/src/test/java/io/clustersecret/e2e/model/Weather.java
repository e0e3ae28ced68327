package io.clustersecret.e2e.model;

import io.clustersecret.e2e.faults.Call;
import io.clustersecret.e2e.faults.Fault;
import io.clustersecret.e2e.faults.FaultProxy;
import io.clustersecret.e2e.faults.Injection;
import io.clustersecret.e2e.faults.ProxiedControllers.Controller;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** The faults that all the worlds of a cluster share. Each lasts while the next two begin. */
final class Weather {
  private static final int FAULTS_IN_A_ROUND = 16;

  /** Some users wait for the controller, which may get nowhere while the faults last. */
  private static final int MOST_FAULTS = 120;

  private static final int AT_A_TIME = 3;
  private static final List<String> WATCHED =
      List.of(
          "clustersecrets",
          "clustersecrets",
          "namespaces",
          "namespaces",
          "secrets",
          "secrets",
          "configmaps",
          "serviceaccounts",
          "pods",
          "pods",
          "deployments");

  private final SplittableRandom seeds;
  private final List<Controller> controllers;
  private final List<String> story = new ArrayList<>();
  private int rounds;

  /** Each round has its own, since timing decides how many faults a round draws. */
  private SplittableRandom random;

  Weather(long seed, List<Controller> controllers) {
    this.seeds = new SplittableRandom(seed).split();
    this.controllers = controllers;
  }

  /**
   * Goes on until most users are done, and returns when its last fault has ended. The first round,
   * which sets the worlds up, has none.
   */
  void playRound(BooleanSupplier mostAreDone) throws InterruptedException {
    if (rounds++ == 0) {
      return;
    }
    story.add("A round begins");
    random = seeds.split();
    // Late in the round, since no other fault can do harm while nobody leads.
    int killAt = rounds % 2 == 1 ? random.nextInt(5, FAULTS_IN_A_ROUND) : -1;
    Deque<List<Injection>> lasting = new ArrayDeque<>();
    try {
      for (int i = 0;
          i < FAULTS_IN_A_ROUND || (i < MOST_FAULTS && !mostAreDone.getAsBoolean());
          i++) {
        if (i == killAt) {
          killLeader();
        }
        if (lasting.size() == AT_A_TIME) {
          lasting.remove().forEach(Injection::end);
        }
        lasting.add(draw());
        Thread.sleep(random.nextInt(200, 700));
      }
    } finally {
      lasting.forEach(injections -> injections.forEach(Injection::end));
    }
  }

  List<String> story() {
    return List.copyOf(story);
  }

  private List<Injection> draw() {
    String resource = WATCHED.get(random.nextInt(WATCHED.size()));
    Predicate<Call> watch = call -> call.watches(resource);
    Predicate<Call> request = call -> !call.isForLease() && !call.isWatch();
    Predicate<Call> write = request.and(Call::isWrite);
    return switch (random.nextInt(13)) {
      case 0, 1, 2 -> inject("the watch of " + resource, watch, new Fault.Stall());
      case 3 -> cut(List.of());
      case 4 -> cut(inject("the watch of " + resource, watch, new Fault.Expire()));
      case 5 -> some("requests", request, new Fault.Delay(Duration.ofMillis(150)));
      case 6 -> some("writes", write, new Fault.Hold());
      case 7 -> some("writes", write, new Fault.Refuse(409));
      case 8 -> some("requests", request, new Fault.Refuse(429, random.nextInt(2)));
      case 9 -> some("requests, the Lease's too", call -> true, new Fault.Refuse(500));
      case 10 -> some("reads", request.and(write.negate()), new Fault.Refuse(500));
      default -> some("writes", Call::isWrite, new Fault.LoseReply());
    };
  }

  private List<Injection> some(String what, Predicate<Call> which, Fault fault) {
    int percent = random.nextInt(20, 80);
    return inject(
        percent + "% of " + what,
        which.and(call -> ThreadLocalRandom.current().nextInt(100) < percent),
        fault);
  }

  private List<Injection> inject(String what, Predicate<Call> which, Fault fault) {
    story.add("  " + fault + " on " + what);
    return controllers.stream().map(each -> each.proxy().inject(which, fault)).toList();
  }

  private List<Injection> cut(List<Injection> thenMet) {
    story.add("  Cut the watches");
    controllers.stream().map(Controller::proxy).forEach(FaultProxy::cutWatches);
    return thenMet;
  }

  private void killLeader() {
    for (Controller controller : controllers) {
      if (controller.leads()) {
        story.add("  Kill the leader, " + controller.replica().name());
        controller.replica().kill();
        // Under a new name it leaves the Lease to the standby; under its own it takes it back.
        if (rounds % 4 == 3) {
          controller.replica().set("POD_NAME", "replacement-" + rounds);
        }
        controller.replica().launch();
      }
    }
  }
}
