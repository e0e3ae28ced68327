package io.clustersecret.controller.status;

import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.ObjectName;
import io.clustersecret.common.model.Place;
import io.clustersecret.controller.outcome.Tally;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Posts Events in the namespaces that one ClusterSecret fails in or overwrites an object in,
 * because their users cannot read its status.
 */
final class TenantEvents {
  private final String clusterSecret;
  private final NamespaceEvents namespaceEvents;
  private Map<String, Explanation> told = Map.of();
  private @Nullable ObjectName toldOf;

  /** The last leader's status. It is dropped once every namespace has had its first attempt. */
  private ClusterSecretStatus inherited;

  /** The failures in the {@code stored} status count as told by the last leader. */
  TenantEvents(String clusterSecret, NamespaceEvents namespaceEvents, ClusterSecretStatus stored) {
    this.inherited = stored;
    this.clusterSecret = clusterSecret;
    this.namespaceEvents = namespaceEvents;
  }

  void tellOfFailures(ObjectName copy, Tally tally) {
    Map<String, Explanation> local = new TreeMap<>(tally.failures());
    local.values().removeIf(why -> !why.local());
    told.keySet().stream()
        .filter(namespace -> !local.containsKey(namespace))
        .forEach(
            namespace -> namespaceEvents.withdraw(key(NamespaceEvents.Topic.FAILURE, namespace)));
    local.forEach(
        (namespace, why) -> {
          if (!copy.equals(toldOf) || !why.equals(told.get(namespace))) {
            String message =
                "the ClusterSecret "
                    + clusterSecret
                    + " cannot keep this "
                    + copy.kind()
                    + " right: "
                    + why.message();
            namespaceEvents.post(
                key(NamespaceEvents.Topic.FAILURE, namespace),
                new EventDraft(
                    EventDraft.Subject.of(copy.in(namespace)),
                    true,
                    why.reason().name(),
                    message,
                    EventDraft.Subject.ofClusterSecret(clusterSecret)),
                inherited.names(namespace, why));
          }
        });
    told = local.isEmpty() ? Map.of() : local;
    toldOf = copy;
    inherited = tally.pending() == 0 ? ClusterSecretStatus.NONE : inherited;
  }

  void tellOfOverwritten(Place place) {
    String message =
        "the ClusterSecret "
            + clusterSecret
            + " has overwritten this "
            + place.kind()
            + ", as its conflictPolicy is Replace";
    namespaceEvents.post(
        key(NamespaceEvents.Topic.OVERWRITTEN, place.namespace()),
        new EventDraft(EventDraft.Subject.of(place), true, "Replaced", message),
        false);
  }

  /** Stops renewing the Events. Call it when the ClusterSecret is gone. */
  void withdrawAll() {
    told.keySet()
        .forEach(
            namespace -> namespaceEvents.withdraw(key(NamespaceEvents.Topic.FAILURE, namespace)));
  }

  private NamespaceEvents.Key key(NamespaceEvents.Topic topic, String namespace) {
    return new NamespaceEvents.Key(topic, clusterSecret, namespace);
  }
}
