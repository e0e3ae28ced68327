package io.clustersecret.e2e.model;

import io.clustersecret.e2e.harness.ClusterAccess;
import io.clustersecret.e2e.harness.Kubelet;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One seed's namespaces and ClusterSecrets, which share a cluster with other seeds'. */
final class World {
  /** A state, and a time before which nobody could know of it. */
  private record Era(State state, Instant from) {}

  /** A retry can be 30 s away, and many worlds share the machine. */
  static final Duration PATIENCE = Duration.ofMinutes(2);

  private static final Pattern SEED = Pattern.compile("-s(\\d+)-");

  /** A hundred requests at once would delay the Lease's until no leader gets anything done. */
  private static final Semaphore TURNS = new Semaphore(8, true);

  private final long seed;
  private final Script script;
  private final User user;
  private final Audit audit;
  private final Story story = new Story();
  private final List<Era> eras = new ArrayList<>(List.of(new Era(State.EMPTY, Instant.MIN)));

  World(long seed, ClusterAccess cluster, KubernetesClient unchecked, Kubelet kubelet) {
    this.seed = seed;
    script = Script.of(seed, cluster.name("s" + seed + "-"));
    user = new User(cluster, unchecked, new Workloads(cluster.client(), kubelet));
    audit = new Audit(user, script);
  }

  /** The seed of the world that the object belongs to, if it belongs to one. */
  static Optional<Long> seedOf(HasMetadata object) {
    ObjectMeta metadata = object.getMetadata();
    return Stream.of(
            metadata.getNamespace(),
            metadata.getName(),
            metadata.getAnnotations().get(Stored.REVISION_OF),
            metadata.getAnnotations().get(Stored.RECORD_OF))
        .filter(Objects::nonNull)
        .flatMap(name -> SEED.matcher(name).results())
        .map(match -> Long.valueOf(match.group(1)))
        .findFirst();
  }

  long seed() {
    return seed;
  }

  Story story() {
    return story;
  }

  void playRound() throws InterruptedException {
    story.tell(Instant.now(), "A round begins");
    for (Step step : script.nextRound()) {
      if (User.mayWait(step)) {
        play(step);
      } else {
        TURNS.acquire();
        try {
          play(step);
        } finally {
          TURNS.release();
        }
      }
    }
  }

  private void play(Step step) throws InterruptedException {
    Instant now = Instant.now();
    eras.add(new Era(until(now).now().after(step), now));
    story.tell(now, "  " + step);
    user.perform(step, until(now));
  }

  /** The invariants that the change broke. No round may be under way. */
  List<String> audit(Recorder.Change change) {
    String what = story.tell(change);
    return audit.judge(change, until(change.seenAt())).stream()
        .map(problem -> problem + ": " + change.version() + " " + what)
        .toList();
  }

  List<String> unsettled() {
    return audit.unsettled(until(Instant.MAX).now());
  }

  /** Nothing that was asked for earlier excuses a change from now on. */
  void settled() {
    Past past = until(Instant.MAX);
    audit.settled(past);
    eras.clear();
    eras.add(new Era(past.now(), Instant.MIN));
  }

  private Past until(Instant time) {
    return new Past(
        eras.stream().takeWhile(era -> !era.from().isAfter(time)).map(Era::state).toList());
  }
}
