package io.clustersecret.controller.copy;

import io.clustersecret.common.copy.CachedObject;
import io.clustersecret.common.desire.Action;
import io.clustersecret.common.desire.CopySpec;
import io.clustersecret.common.desire.Decision;
import io.clustersecret.common.desire.DesiredState;
import io.clustersecret.common.desire.PlaceFacts;
import io.clustersecret.common.desire.Plan;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.ObjectName;
import io.clustersecret.common.model.Place;
import io.clustersecret.controller.cache.Account;
import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.cache.ForbiddenNamespaces;
import io.clustersecret.controller.cache.KnownNamespace;
import io.clustersecret.controller.pullsecret.PullSecrets;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gathers the facts of one namespace from the caches, and has them decided. It changes nothing. */
final class Inspector {
  private final Caches caches;
  private final RenameRings rings;

  Inspector(Caches caches, RenameRings rings) {
    this.caches = caches;
    this.rings = rings;
  }

  /** Null if the namespace does not exist. */
  @Nullable Situation inspect(Plan plan, String namespaceName) {
    KnownNamespace namespace = caches.namespaces().get(namespaceName);
    if (namespace == null) {
      return null;
    }
    CopySpec copySpec = plan.copySpec();
    DesiredState desire = plan.desireIn(namespace.view());
    List<Situation.Step> steps = new ArrayList<>(1);
    boolean superseded = false;
    if (copySpec.target() != null) {
      PlaceFacts target = facts(copySpec, namespace.view(), copySpec.target(), false);
      steps.add(new Situation.Step(target, Decision.decide(desire, target)));
      CachedObject there = target.existing();
      superseded = there != null && there.isLiveCopyOf(copySpec.clusterSecret());
    }
    for (ObjectName name : caches.objects().copyNames(copySpec.clusterSecret())) {
      if (!name.equals(copySpec.target())) {
        PlaceFacts old = facts(copySpec, namespace.view(), name, superseded);
        steps.add(new Situation.Step(old, Decision.decide(desire, old)));
      }
    }
    if (caches.forbidden().contains(namespaceName)) {
      steps.replaceAll(step -> withoutRights(step, desire));
      return new Situation(plan, namespace, desire, steps, List.of(), false, null);
    }
    if (copySpec.serviceAccounts().isEmpty()
        && !caches.hasPullSecretEntries(copySpec.clusterSecret())) {
      return new Situation(plan, namespace, desire, steps, List.of(), false, null);
    }
    List<Account> accounts = List.copyOf(caches.accounts().in(namespaceName));
    List<PlaceFacts> secrets =
        steps.stream()
            .map(Situation.Step::facts)
            .filter(facts -> facts.place().kind() == Kind.SECRET)
            .toList();
    return new Situation(
        plan,
        namespace,
        desire,
        steps,
        namespace.view().isTerminating()
            ? List.of()
            : PullSecrets.edits(copySpec, desire, secrets, accounts),
        accounts.stream().anyMatch(account -> account.owners().contains(copySpec.clusterSecret())),
        desire.expectsCopy() ? PullSecrets.awaitedCopy(secrets, accounts) : null);
  }

  /**
   * Blocks a step in a namespace where we have no rights. We cannot write there, and a copy that
   * looks right may have changed without our watch showing it.
   */
  private static Situation.Step withoutRights(Situation.Step step, DesiredState desire) {
    return desire.selected() || step.action().needsRequest()
        ? new Situation.Step(step.facts(), new Action.Blocked(ForbiddenNamespaces.FAILURE))
        : step;
  }

  private PlaceFacts facts(
      CopySpec copySpec, NamespaceView namespace, ObjectName name, boolean superseded) {
    Place place = name.in(namespace.name());
    CachedObject existing = caches.objects().get(place);
    String owner = existing == null ? null : existing.marks().owner();
    return new PlaceFacts(
        copySpec,
        place,
        existing,
        superseded,
        !caches.interests().readersOf(place).isEmpty() || caches.registrations().isAt(place),
        owner != null && caches.clusterSecrets().get(owner) != null,
        owner == null ? null : rings.heirOf(namespace, name, owner, copySpec));
  }
}
