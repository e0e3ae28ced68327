package io.clustersecret.cli.holders;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.cli.kubectl.CommandFailure;
import io.clustersecret.cli.kubectl.Kubectl;
import io.clustersecret.cli.kubectl.ReadyCondition;
import io.clustersecret.common.consumer.Owner;
import io.clustersecret.common.consumer.Workload;
import io.clustersecret.common.consumer.WorkloadKind;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.ObjectName;
import io.clustersecret.common.model.Scope;
import io.clustersecret.common.rules.ClusterSecretParser;
import io.clustersecret.common.rules.Settings;
import io.clustersecret.common.text.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Finds copies by their metadata alone, and then their users. */
final class Census {
  private final Kubectl kubectl;
  private final Lister lister;
  private final @Nullable String namespace;
  private final SortedMap<String, List<Holder>> byNamespace = new TreeMap<>();
  private final Map<String, Map<Owner, Workload>> workloads = new HashMap<>();
  private Scope scope = Scope.CLUSTER;
  private Instant now = Instant.EPOCH;

  /** {@code namespace} is null for all of them. */
  Census(Kubectl kubectl, @Nullable String namespace) {
    this.kubectl = kubectl;
    this.lister = new Lister(kubectl);
    this.namespace = namespace;
  }

  /** The copies of one ClusterSecret. */
  List<Holder> take(String name) throws CommandFailure, ApiFailure {
    Optional<JsonNode> stored = Optional.empty();
    boolean hidden = false;
    try {
      stored = kubectl.findClusterSecret(name);
    } catch (ApiFailure e) {
      // The search works without the ClusterSecret, because each copy names its owner.
      hidden = e.isLackOfRights();
      if (!hidden) {
        throw e;
      }
    }
    scope = stored.map(object -> ClusterSecretStatus.of(object).scope()).orElse(Scope.CLUSTER);
    // In a confined installation, a namespace that was taken off the list keeps its copy, even
    // under an earlier name. So every name is searched.
    ObjectName only = scope.isConfined() ? null : stored.map(Census::onlyName).orElse(null);
    for (Kind kind : Kind.values()) {
      if (only == null || only.kind() == kind) {
        findCopies(Set.of(name), kind, only);
      }
    }
    if (byNamespace.isEmpty() && stored.isEmpty() && !hidden && unseen().isEmpty()) {
      throw new CommandFailure("there is no ClusterSecret " + name + ", and no copy of one");
    }
    return withUsers();
  }

  /** A source, and the copies of every ClusterSecret that its data reaches. */
  List<Holder> take(Lineage lineage) throws CommandFailure, ApiFailure {
    scope = lineage.scope();
    if (lineage.object() != null) {
      add(lineage.object());
    }
    if (!lineage.readers().isEmpty()) {
      for (Kind kind : Kind.values()) {
        findCopies(lineage.readers().keySet(), kind, null);
      }
    }
    return withUsers();
  }

  private List<Holder> withUsers() throws CommandFailure, ApiFailure {
    if (!byNamespace.isEmpty()) {
      findUsers();
    }
    return byNamespace.values().stream().flatMap(List::stream).toList();
  }

  /** Call after {@link #take}. */
  Map<String, Holder.User> usersOf(Holder holder) {
    return holder.users(workloads.getOrDefault(holder.place().namespace(), Map.of()), now);
  }

  /** Empty unless some copies are outside the installation's namespaces. */
  Optional<String> warningOfLeftBehind() {
    List<String> outside =
        byNamespace.values().stream()
            .flatMap(List::stream)
            .filter(holder -> holder.clusterSecret() != null)
            .map(holder -> holder.place().namespace())
            .filter(held -> !scope.contains(held))
            .distinct()
            .toList();
    return outside.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "warning: nothing updates the copies in "
                + Text.some(outside)
                + ", since "
                + scope.limitInWords());
  }

  /** The lists that the caller may not read. The census is incomplete unless this is empty. */
  List<String> unseen() {
    return lister.unseen();
  }

  /**
   * The name and kind of all the copies, or null if the ClusterSecret is not Ready. Only a Ready
   * one is known to have no copy under an earlier name or kind.
   */
  private static @Nullable ObjectName onlyName(JsonNode stored) {
    ClusterSecret valid = ClusterSecretParser.parse(stored, Settings.DEFAULT).valid();
    boolean ready =
        ReadyCondition.current(stored)
            .filter(condition -> "True".equals(condition.getStatus()))
            .isPresent();
    return valid != null && ready ? valid.target().objectName() : null;
  }

  private void findCopies(Set<String> clusterSecrets, Kind kind, @Nullable ObjectName only)
      throws CommandFailure, ApiFailure {
    Request list =
        listOf("/api/v1", kind.resource()).metadataList().with("labelSelector", Marks.SELECTOR);

    lister.forEach(
        only == null ? list : list.with("fieldSelector", "metadata.name=" + only.name()),
        kind + "s",
        object -> {
          Holder holder = Holder.of(kind, object.path("metadata"));
          if (holder.clusterSecret() != null && clusterSecrets.contains(holder.clusterSecret())) {
            add(holder);
          }
        });
  }

  private void add(Holder holder) {
    List<Holder> neighbours =
        byNamespace.computeIfAbsent(holder.place().namespace(), unused -> new ArrayList<>(1));
    // In a cycle, the source is also one of the copies.
    if (neighbours.stream().noneMatch(other -> other.place().equals(holder.place()))) {
      neighbours.add(holder);
    }
  }

  private void findUsers() throws CommandFailure, ApiFailure {
    now = kubectl.api().serverClock().instant();
    for (WorkloadKind kind : WorkloadKind.values()) {
      lister.forEach(
          listOf("/apis/" + kind.group() + "/v1", kind.resource()),
          kind + "s",
          object -> {
            if (!holdersInNamespaceOf(object).isEmpty()) {
              Workload workload = Workload.of(kind, object);
              workloads
                  .computeIfAbsent(workload.namespace(), unused -> new HashMap<>())
                  .put(workload.asOwner(), workload);
            }
          });
    }
    lister.forEach(
        listOf("/api/v1", "pods"),
        "Pods",
        pod -> holdersInNamespaceOf(pod).forEach(holder -> holder.notice(pod, now)));
  }

  private List<Holder> holdersInNamespaceOf(JsonNode object) {
    return byNamespace.getOrDefault(object.at("/metadata/namespace").asText(), List.of());
  }

  private Request listOf(String group, String resource) {
    return Request.get(
        group + (namespace == null ? "" : "/namespaces/" + namespace) + "/" + resource);
  }
}
