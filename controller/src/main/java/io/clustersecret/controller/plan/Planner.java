package io.clustersecret.controller.plan;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Moment;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.SecretData;
import io.clustersecret.common.model.Source;
import io.clustersecret.common.rules.ClusterSecretParser;
import io.clustersecret.common.rules.Composition;
import io.clustersecret.common.rules.Problem;
import io.clustersecret.common.text.Json;
import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.cache.Definition;
import io.clustersecret.controller.cache.SecretReply;
import io.clustersecret.controller.queue.WorkQueue;
import io.clustersecret.controller.queue.Workers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a plan for each ClusterSecret. It reads the sources whenever they or the ClusterSecret
 * change.
 */
public final class Planner {
  /** A source that is being replaced is gone for a moment, which must not revoke anything. */
  private static final Duration ABSENCE_BEFORE_REVOKING = Duration.ofSeconds(2);

  private static final Duration LIST_WAIT = Duration.ofSeconds(10);

  /** Told when a ClusterSecret has been planned again. */
  public interface Listener {
    /** {@code news} is false when nothing changed for the copies. */
    void planned(Wanted wanted, boolean news);
  }

  /**
   * A plan, with what it was made from.
   *
   * @param sourceVersions for each source that exists, its resourceVersion
   * @param skipped keys that the manifest names and the copies go without
   */
  public record Planned(Wanted wanted, Map<String, String> sourceVersions, List<Problem> skipped) {}

  private final Api api;
  private final Caches caches;
  private final Listener listener;
  private final Cycles cycles;
  private final long startedAt = Moment.now();
  private final WorkQueue<String> queue = WorkQueue.ofNames(8);
  private final Map<String, Planned> plans = new ConcurrentHashMap<>();
  private final Map<String, Long> sourceGoneSince = new ConcurrentHashMap<>();
  private final Set<String> cyclic = ConcurrentHashMap.newKeySet();

  public Planner(Api api, Caches caches, Listener listener) {
    this.api = api;
    this.caches = caches;
    this.listener = listener;
    this.cycles = new Cycles(api, caches);
  }

  public void start(Workers workers) {
    caches.clusterSecrets().values().forEach(definition -> replan(definition.name()));
    workers.start("plan the ClusterSecret", queue, job -> plan(job.key()), name -> false);
  }

  public void replan(String name) {
    queue.add(name);
  }

  /**
   * For a change of the ClusterSecret, or of who writes one of its sources. A cycle that this
   * closes is found by planning it; one that it breaks or moves is not. Any known cycle counts,
   * since the others in it may have found it when this ClusterSecret could not.
   */
  public void replanWithChains(String name) {
    if (!cyclic.isEmpty()) {
      replanChains();
    }
    replan(name);
  }

  private void replanChains() {
    caches.interests().chained().forEach(this::replan);
    cyclic.forEach(this::replan);
  }

  /** Null while the plan is older than the cached ClusterSecret. */
  public @Nullable Planned planned(String name) {
    Definition definition = caches.clusterSecrets().get(name);
    if (definition == null) {
      return new Planned(new Wanted.Gone(name), Map.of(), List.of());
    }
    Planned planned = plans.get(name);
    return planned != null && definition.revision().equals(planned.wanted().basis().orElse(null))
        ? planned
        : null;
  }

  /** As {@link #planned}. The listener hears when there is an answer. */
  public @Nullable Wanted wanted(String name) {
    Planned planned = planned(name);
    return planned == null ? null : planned.wanted();
  }

  public void forgetNamespace(String namespace) {
    for (Planned planned : plans.values()) {
      if (planned.wanted() instanceof Plan plan) {
        plan.forgetNamespace(namespace);
      }
    }
  }

  private void plan(String name) throws ApiFailure, InterruptedException {
    Definition definition = caches.clusterSecrets().get(name);
    if (definition == null) {
      plans.remove(name);
      sourceGoneSince.remove(name);
      cyclic.remove(name);
      listener.planned(new Wanted.Gone(name), true);
      return;
    }
    ClusterSecret clusterSecret = definition.parsed().valid();
    if (definition.revision().deleting()) {
      cyclic.remove(name);
      publish(
          new Wanted.Frozen(definition, new Obstacle(Reason.Suspended, "its deletion has begun")));
    } else if (clusterSecret == null) {
      cyclic.remove(name);
      publish(invalid(definition, definition.parsed().problems()));
    } else {
      // A selection must not meet labels that are older than itself, or than the last leader's.
      caches
          .namespaceInformer()
          .awaitListAfter(Math.max(startedAt, definition.selectionSeenAt()), LIST_WAIT);
      try {
        resolve(definition, clusterSecret);
      } catch (ApiFailure e) {
        Obstacle why = new Obstacle(Reason.Syncing, "cannot read a source: " + e.getMessage());
        // Without its sources, we cannot tell whether a new revision is valid.
        publish(
            wanted(name) instanceof Plan
                ? planOf(definition, clusterSecret, new Supply.Withheld(why, false))
                : new Wanted.Frozen(definition, why));
        throw e;
      }
    }
  }

  private void resolve(Definition definition, ClusterSecret clusterSecret)
      throws ApiFailure, InterruptedException {
    Map<Place, SecretData> found = new HashMap<>();
    Map<String, String> versions = new TreeMap<>();
    List<Problem> problems = new ArrayList<>();
    for (Source source : clusterSecret.sources()) {
      Optional<JsonNode> secret =
          found.containsKey(source.place()) ? Optional.empty() : read(source.place());
      if (secret.isPresent()) {
        found.put(source.place(), SecretData.ofSecret(secret.get()));
        versions.put(source.place().toString(), Long.toString(Json.version(secret.get())));
        if (definition.name().equals(Marks.ownerOf(secret.get().path("metadata")))) {
          problems.add(ClusterSecretParser.ownCopy(source));
        }
      }
    }
    Optional<Problem> cycle = cycles.find(definition);
    if (cycle.isPresent() ? cyclic.add(definition.name()) : cyclic.remove(definition.name())) {
      replanChains();
    }
    cycle.ifPresent(problems::add);
    if (problems.isEmpty()) {
      Composition composition = Composition.of(clusterSecret, found);
      List<Problem> skipped =
          composition instanceof Composition.Complete complete ? complete.skipped() : List.of();
      publish(
          new Planned(
              planOf(definition, clusterSecret, supply(clusterSecret, composition)),
              versions,
              skipped));
    } else {
      publish(invalid(definition, problems));
    }
  }

  /** Through the index, which can then tell when the source changes or goes. */
  private Optional<JsonNode> read(Place place) throws ApiFailure, InterruptedException {
    List<JsonNode> secret = new ArrayList<>();
    caches
        .secrets()
        .read(
            place,
            () -> {
              Optional<JsonNode> found = api.find(Request.get(Paths.secret(place)));
              found.ifPresent(secret::add);
              return found.map(object -> new SecretReply(object.path("metadata"), null));
            });
    return secret.stream().findFirst();
  }

  private Supply supply(ClusterSecret clusterSecret, Composition composition) {
    boolean revocable =
        composition instanceof Composition.Missing gone
            && gone.secretGone()
            && clusterSecret.policies().revokeWithoutSource();
    boolean revoked = hasLasted(clusterSecret.name(), revocable);
    if (composition instanceof Composition.Complete complete) {
      return new Supply.Payload(clusterSecret, complete.data());
    }
    if (composition instanceof Composition.Missing missing) {
      return new Supply.Withheld(Obstacle.of(Reason.SourceNotFound, missing.problems()), revoked);
    }
    return new Supply.Withheld(
        Obstacle.of(Reason.Invalid, ((Composition.Unfit) composition).problems()), false);
  }

  private boolean hasLasted(String name, boolean absent) {
    if (!absent) {
      sourceGoneSince.remove(name);
      return false;
    }
    long since = sourceGoneSince.computeIfAbsent(name, key -> System.nanoTime());
    Duration left = ABSENCE_BEFORE_REVOKING.minusNanos(System.nanoTime() - since);
    if (!left.isNegative()) {
      queue.addAfter(name, left);
    }
    return left.isNegative();
  }

  private static Wanted invalid(Definition definition, List<Problem> problems) {
    return new Wanted.Frozen(definition, Obstacle.of(Reason.Invalid, problems));
  }

  /** The plan that we have, if it says the same. */
  private Plan planOf(Definition definition, ClusterSecret clusterSecret, Supply supply) {
    Planned last = plans.get(definition.name());
    Wanted previous = last == null ? null : last.wanted();
    if (previous instanceof Plan plan
        && plan.basis().equals(Optional.of(definition.revision()))
        && plan.supply().equals(supply)) {
      return plan;
    }
    Plan plan = new Plan(clusterSecret, definition.revision(), supply, previous);
    // Slow patterns then cost this thread, and not the workers that all ClusterSecrets share.
    caches.namespaces().values().forEach(namespace -> plan.selects(namespace.view()));
    return plan;
  }

  private void publish(Wanted wanted) {
    publish(new Planned(wanted, Map.of(), List.of()));
  }

  private void publish(Planned planned) {
    Wanted wanted = planned.wanted();
    Planned last = plans.put(wanted.name(), planned);
    listener.planned(wanted, last == null || !last.wanted().equals(wanted));
  }
}
