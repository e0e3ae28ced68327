package io.clustersecret.e2e.model;

import static java.util.stream.Collectors.toSet;

import io.clustersecret.e2e.harness.ClusterAccess;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** One seed's namespaces and ClusterSecrets, which share a cluster with other seeds'. */
final class World {
  /** A state, and a {@link System#nanoTime} before which nobody could know of it. */
  private record Era(State state, long nanos) {}

  private record Line(long nanos, String text) {}

  private final long seed;
  private final String prefix;
  private final Script script;
  private final User user;
  private final List<Era> eras = new ArrayList<>();
  private final Map<Place, Stored> secrets = new HashMap<>();
  private final List<Line> story = new ArrayList<>();
  private State state = State.EMPTY;

  World(long seed, ClusterAccess cluster) {
    this.seed = seed;
    prefix = "s" + seed + "-";
    script = new Script(seed, prefix);
    user = new User(cluster);
  }

  long seed() {
    return seed;
  }

  /**
   * The world must have settled: nothing that was asked for earlier excuses a change from now on.
   */
  void playRound() throws InterruptedException {
    long began = System.nanoTime();
    eras.clear();
    eras.add(new Era(state, began));
    story.add(new Line(began, "A round begins"));
    for (Step step : script.nextRound()) {
      long now = System.nanoTime();
      state = state.after(step);
      eras.add(new Era(state, now));
      story.add(new Line(now, "  " + step));
      user.perform(step);
    }
  }

  List<String> unsettled(Snapshot cluster) {
    return EndState.problems(state, cluster);
  }

  /** The invariants that this round's changes broke. */
  List<String> audit(List<Recorder.Change> changes) {
    List<String> problems = new ArrayList<>();
    List<Stored> seen = new ArrayList<>(secrets.values());
    for (Recorder.Change change : changes) {
      Stored secret = change.secret();
      if (!secret.place().namespace().startsWith(prefix)) {
        continue;
      }
      Stored before =
          change.deletion() ? secrets.remove(secret.place()) : secrets.put(secret.place(), secret);
      seen.add(secret);
      if (change.deletion() ? user.deleted(before) : user.wrote(secret)) {
        continue;
      }
      Map<Place, Set<String>> copies =
          seen.stream()
              .filter(Stored::isCopy)
              .collect(
                  Collectors.groupingBy(Stored::place, Collectors.mapping(Stored::owner, toSet())));
      Invariants invariants = new Invariants(statesUntil(change.nanos()), copies);
      Optional<String> problem =
          change.deletion()
              ? invariants.judgeDeletion(before)
              : invariants.judgeWrite(before, secret);
      problem.ifPresent(text -> problems.add(text + ": " + secret + ", which was " + before));
      story.add(
          new Line(change.nanos(), (change.deletion() ? "      gone " : "      wrote ") + secret));
    }
    return problems;
  }

  /** Its steps, and indented among them what the cluster did. */
  List<String> story() {
    return story.stream()
        .sorted((a, b) -> Long.signum(a.nanos() - b.nanos()))
        .map(Line::text)
        .toList();
  }

  private List<State> statesUntil(long nanos) {
    int count = 1;
    while (count < eras.size() && eras.get(count).nanos() - nanos <= 0) {
      count++;
    }
    return eras.subList(0, count).stream().map(Era::state).toList();
  }
}
