package io.clustersecret.controller.plan;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.rules.Settings;
import io.clustersecret.common.time.Moment;
import io.clustersecret.common.time.Signal;
import io.clustersecret.controller.cache.Edition;
import io.clustersecret.controller.queue.NotYet;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Confirms, before a write, that the cached ClusterSecret is still the stored one.
 *
 * <p>Each watch lags on its own, so the controller can see a new namespace before it sees the edit
 * that excludes it. A repair could likewise put back the owner that {@code --cascade=orphan} has
 * just removed. One read serves all the work that was known when it began, so a rollout usually
 * costs one request more.
 */
public final class Confirmations {
  /** The wait before the next read, after one that failed or contradicted the cache. */
  private static final Duration PAUSE = Duration.ofSeconds(1);

  private static final Duration LONGEST_WAIT = Duration.ofSeconds(30);
  private static final Duration SWEEP = Duration.ofMinutes(1);

  /** {@code edition} is null if the ClusterSecret was gone, or if the read failed. */
  private record Answer(
      Moment askedAt, Instant time, @Nullable Edition edition, @Nullable ApiFailure failure) {}

  private final Api api;
  private final Settings settings;
  private final PlanStore plans;
  private final InstantSource clock;
  private final Map<String, Answer> answers = new HashMap<>();
  private final Map<String, Signal> beingRead = new HashMap<>();
  private Instant sweptAt;

  public Confirmations(Api api, Settings settings, PlanStore plans, InstantSource clock) {
    this.api = api;
    this.settings = settings;
    this.plans = plans;
    this.clock = clock;
    this.sweptAt = clock.instant();
  }

  /**
   * Returns only if a read that began after the plan was made, and after {@code cause} was seen,
   * shows the plan's edition. The caller sends that read itself, unless another is sending one.
   */
  public void require(VersionedPlan planned, Moment cause) throws ApiFailure, NotYet {
    Answer answer = usableAnswer(planned, cause.orLater(planned.madeAt()));
    if (answer == null) {
      try {
        answer = read(planned.name());
      } finally {
        endRead(planned.name()).fire();
      }
      if (answer.failure() != null) {
        throw answer.failure();
      }
    } else if (answer.failure() != null) {
      // The job that sent the read has already failed. The others wait for the next read, so that
      // one lost request does not fail a whole rollout.
      throw NotYet.before(Duration.between(clock.instant(), answer.time().plus(PAUSE)))
          .forItsGroup();
    }
    if (!Objects.equals(answer.edition(), planned.edition())) {
      throw plans.untilPlanned(planned.name(), planned);
    }
  }

  /** Confirms a new plan before the workers ask. If the read fails, a worker sends another. */
  void readAhead(String name) {
    read(name);
  }

  /** Confirms a published plan while the workers list its namespaces. */
  void readAlongside(VersionedPlan planned) {
    try {
      require(planned, Moment.NEVER);
    } catch (ApiFailure | NotYet later) {
      // A worker sends the next read, and reports its failure.
    }
  }

  /** Call when the cache has learnt of a new edition. */
  public synchronized void forget(String name) {
    answers.remove(name);
  }

  /** The last answer, if it is recent enough. Null means that the caller must send the read. */
  private synchronized @Nullable Answer usableAnswer(VersionedPlan planned, Moment since)
      throws NotYet {
    Answer answer = answers.get(planned.name());
    if (answer != null && answer.askedAt().isAfter(since)) {
      boolean confirms =
          answer.failure() == null && Objects.equals(answer.edition(), planned.edition());
      if (confirms || answer.time().plus(PAUSE).isAfter(clock.instant())) {
        return answer;
      }
    }
    Signal other = beingRead.putIfAbsent(planned.name(), new Signal());
    if (other != null) {
      throw NotYet.before(other, LONGEST_WAIT).forItsGroup();
    }
    return null;
  }

  private Answer read(String name) {
    Moment askedAt = Moment.now();
    Answer answer;
    try {
      Optional<JsonNode> stored = api.find(Request.get(Paths.clusterSecret(name)).metadataOnly());
      Edition edition = stored.map(object -> Edition.of(object, settings)).orElse(null);
      answer = new Answer(askedAt, clock.instant(), edition, null);
    } catch (ApiFailure e) {
      answer = new Answer(askedAt, clock.instant(), null, e);
    }
    remember(name, answer);
    return answer;
  }

  private synchronized Signal endRead(String name) {
    return requireNonNull(beingRead.remove(name));
  }

  private synchronized void remember(String name, Answer answer) {
    Instant now = clock.instant();
    if (sweptAt.plus(SWEEP).isBefore(now)) {
      // No change in the cache will ever clear the answers about ClusterSecrets that are gone.
      answers.values().removeIf(old -> old.time().isBefore(sweptAt));
      sweptAt = now;
    }
    answers.merge(
        name, answer, (one, other) -> one.askedAt().isAfter(other.askedAt()) ? one : other);
  }
}
