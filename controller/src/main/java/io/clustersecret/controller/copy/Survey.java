package io.clustersecret.controller.copy;

import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.Place;
import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.cache.SecretRecord;
import io.clustersecret.controller.plan.Plan;
import io.clustersecret.controller.plan.Wanted;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Puts the caches before {@link Decision}, for each Secret that a ClusterSecret has or wants in a
 * namespace.
 */
public final class Survey implements Decision.Surroundings {
  /** A Secret, or its absence, and what to do about it. */
  public record Step(Place place, @Nullable SecretRecord existing, Action action) {
    public boolean needsRequest() {
      return action instanceof Action.Write || action instanceof Action.Read;
    }
  }

  private final Caches caches;

  public Survey(Caches caches) {
    this.caches = caches;
  }

  /** The wanted copy first, so that it is there before one under an old name goes. */
  public List<Step> of(Wanted wanted, NamespaceView namespace) {
    List<Step> steps = new ArrayList<>(1);
    String target = wanted instanceof Plan plan ? plan.clusterSecret().target().name() : null;
    if (target != null) {
      steps.add(step(wanted, namespace, target));
    }
    for (String name : caches.secrets().copyNames(wanted.name())) {
      if (!name.equals(target)) {
        steps.add(step(wanted, namespace, name));
      }
    }
    return steps;
  }

  /** The first of those steps that needs a request; null if none does. */
  @Nullable Step next(Wanted wanted, NamespaceView namespace) {
    for (Step step : of(wanted, namespace)) {
      if (step.needsRequest()) {
        return step;
      }
    }
    return null;
  }

  private Step step(Wanted wanted, NamespaceView namespace, String name) {
    Place place = new Place(namespace.name(), name);
    SecretRecord existing = secretAt(place);
    return new Step(place, existing, Decision.decide(wanted, namespace, place, existing, this));
  }

  @Override
  public @Nullable SecretRecord secretAt(Place place) {
    return caches.secrets().get(place);
  }

  @Override
  public boolean isAnyonesSource(Place place) {
    return !caches.interests().readersOf(place).isEmpty();
  }

  @Override
  public boolean exists(String clusterSecret) {
    return caches.clusterSecrets().get(clusterSecret) != null;
  }
}
