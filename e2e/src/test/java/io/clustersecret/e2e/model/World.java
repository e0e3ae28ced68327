package io.clustersecret.e2e.model;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.e2e.harness.ClusterAccess;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.utils.Serialization;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** One seed's namespaces and ClusterSecrets, which share a cluster with other seeds'. */
final class World {
  /** A state, and a {@link System#nanoTime} before which nobody could know of it. */
  private record Era(State state, long nanos) {}

  private record Line(long nanos, String text) {}

  /** A retry can be 30 s away, and many worlds share the machine. */
  static final Duration PATIENCE = Duration.ofMinutes(2);

  private final long seed;
  private final String prefix;
  private final Script script;
  private final User user;
  private final List<Era> eras = new ArrayList<>();
  private final Sightings seen = new Sightings();
  private final Stages stages;
  private final Consumers consumers = new Consumers();
  private final List<Line> story = new ArrayList<>();
  private State state = State.EMPTY;

  World(long seed, ClusterAccess cluster, KubernetesClient unchecked) {
    this.seed = seed;
    prefix = cluster.name("s" + seed + "-");
    script = Script.of(seed, prefix);
    user = new User(cluster, unchecked);
    stages = new Stages(Script.homeOf(prefix), user.orders());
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
      user.perform(step, state);
    }
  }

  List<String> unsettled(Snapshot cluster) {
    return EndState.problems(state, cluster, stages);
  }

  /** The invariants that this round's changes broke. The round has ended in {@code settled}. */
  List<String> audit(List<Recorder.Change> changes, Snapshot settled) {
    List<String> problems = new ArrayList<>();
    for (Recorder.Change change : changes) {
      ObjectMeta metadata = change.object().getMetadata();
      if (change.object() instanceof Deployment deployment) {
        if (metadata.getNamespace().startsWith(prefix)) {
          String what = metadata.getName() + " at generation " + metadata.getGeneration();
          consumers.judge(deployment).ifPresent(text -> problems.add(text + ": " + what));
        }
      } else if (metadata.getNamespace().startsWith(prefix)) {
        problems.addAll(judgeObject(change));
      } else if (metadata
          .getAnnotations()
          .getOrDefault(Stored.REVISION_OF, "")
          .startsWith(prefix)) {
        judgeRevision(change).ifPresent(problems::add);
      } else if (metadata.getAnnotations().getOrDefault(Stored.RECORD_OF, "").startsWith(prefix)) {
        String rollout = Stored.of(change.object()).content().values().get("rollout");
        if (rollout != null) {
          tell(change, "rollout " + rollout);
          stages.noteRecord(Serialization.unmarshal(rollout, JsonNode.class));
        }
      }
    }
    seen.forgetThePast();
    state
        .specs()
        .keySet()
        .forEach(name -> stages.settled(settled.clusterSecrets().get(name).path("status")));
    return problems;
  }

  private List<String> judgeObject(Recorder.Change change) {
    Stored object = Stored.of(change.object());
    Stored before = seen.latest(object.place());
    seen.add(object.place(), change.deletion() ? Optional.empty() : Optional.of(object));
    if (change.deletion() ? user.deleted(before) : user.wrote(object)) {
      return List.of();
    }
    tell(change, object.toString());
    Invariants invariants = invariantsFor(change);
    List<String> problems = new ArrayList<>();
    (change.deletion() ? invariants.judgeDeletion(before) : invariants.judgeWrite(before, object))
        .ifPresent(problems::add);
    boolean newData =
        !change.deletion() && (before == null || !before.content().equals(object.content()));
    if (newData && state.spec(object.owner()).filter(Spec::hasStages).isPresent()) {
      stages.judge(object, invariants.past(), change.nanos()).ifPresent(problems::add);
      consumers.noteChange(object);
    }
    return problems.stream().map(text -> text + ": " + object + ", which was " + before).toList();
  }

  private Optional<String> judgeRevision(Recorder.Change change) {
    Stored revision = Stored.of(change.object());
    tell(change, "revision " + revision.revisionNumber() + " " + revision.content().values());
    return stages.noteRevision(revision, change.deletion())
        ? invariantsFor(change).judgeNewRevision(revision).map(text -> text + ": " + revision)
        : Optional.empty();
  }

  private Invariants invariantsFor(Recorder.Change change) {
    return new Invariants(statesUntil(change.nanos()), seen, stages.inPlay());
  }

  private void tell(Recorder.Change change, String what) {
    story.add(
        new Line(change.nanos(), (change.deletion() ? "      gone " : "      wrote ") + what));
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
