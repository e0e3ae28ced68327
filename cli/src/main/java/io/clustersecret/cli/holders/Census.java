package io.clustersecret.cli.holders;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.cli.kubectl.Kubectl;
import io.clustersecret.cli.kubectl.ReadyCondition;
import io.clustersecret.cli.kubectl.Refusal;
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
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Finds a ClusterSecret's copies by their metadata alone, and then their users. */
final class Census {
  private final Kubectl kubectl;
  private final String name;
  private final @Nullable String namespace;
  private final SortedMap<String, List<Holder>> byNamespace = new TreeMap<>();
  private final Map<String, Map<Owner, Workload>> workloads = new HashMap<>();
  private final List<String> unseen = new ArrayList<>();
  private Scope scope = Scope.CLUSTER;
  private Instant now = Instant.EPOCH;

  /** {@code namespace} is null for all of them. */
  Census(Kubectl kubectl, String name, @Nullable String namespace) {
    this.kubectl = kubectl;
    this.name = name;
    this.namespace = namespace;
  }

  List<Holder> take() throws Refusal, ApiFailure {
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
        findCopies(kind, only);
      }
    }
    if (byNamespace.isEmpty() && stored.isEmpty() && !hidden && unseen.isEmpty()) {
      throw new Refusal("there is no ClusterSecret " + name + ", and no copy of one");
    }
    if (!byNamespace.isEmpty()) {
      findUsers();
    }
    return byNamespace.values().stream().flatMap(List::stream).toList();
  }

  /** Call after {@link #take}. */
  Map<String, Holder.User> usersOf(Holder holder) {
    return holder.users(workloads.getOrDefault(holder.place().namespace(), Map.of()), now);
  }

  /** Empty unless some holders are outside the installation's namespaces. */
  Optional<String> warningOfLeftBehind() {
    List<String> outside =
        byNamespace.keySet().stream().filter(holder -> !scope.contains(holder)).toList();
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
    return unseen;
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

  private void findCopies(Kind kind, @Nullable ObjectName only) throws Refusal, ApiFailure {
    Request list =
        listOf("/api/v1", kind.resource()).metadataList().with("labelSelector", Marks.SELECTOR);

    forEach(
        only == null ? list : list.with("fieldSelector", "metadata.name=" + only.name()),
        kind + "s",
        object -> {
          Holder holder = Holder.of(name, kind, object.path("metadata"));
          if (holder != null) {
            byNamespace
                .computeIfAbsent(holder.place().namespace(), unused -> new ArrayList<>(1))
                .add(holder);
          }
        });
  }

  private void findUsers() throws Refusal, ApiFailure {
    now = kubectl.api().serverClock().instant();
    for (WorkloadKind kind : WorkloadKind.values()) {
      forEach(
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
    forEach(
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

  private void forEach(Request list, String what, Consumer<JsonNode> items)
      throws Refusal, ApiFailure {
    try {
      kubectl.forEach(list, what, items);
    } catch (ApiFailure e) {
      if (!e.isLackOfRights()) {
        throw e;
      }
      unseen.add(what);
    }
  }
}
