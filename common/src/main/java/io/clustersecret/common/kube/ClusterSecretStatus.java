package io.clustersecret.common.kube;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.Interner;
import io.clustersecret.common.model.Scope;
import io.clustersecret.common.model.Steering;
import io.clustersecret.common.text.Json;
import io.fabric8.kubernetes.api.model.Condition;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A ClusterSecret's status, as it is stored. A field that is absent is null.
 *
 * @param observedGeneration the CRD makes it -1 until the controller has reported
 * @param conditions Ready is the first
 * @param confinedTo the installation's namespaces, unless it has rights in all
 * @param lease the controllers' Lease, as {@code namespace/name}
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record ClusterSecretStatus(
    @Nullable Long observedGeneration,
    @Nullable Map<String, String> sourceVersions,
    @Nullable List<Condition> conditions,
    @Nullable Integer matched,
    @Nullable Integer synced,
    @Nullable Integer failed,
    @Nullable List<Failure> failures,
    @Nullable List<Cause> causes,
    @Nullable String lastSyncTime,
    @Nullable String lastDataChangeTime,
    @Nullable Staged rollout,
    @Nullable List<String> confinedTo,
    @Nullable String certificatesExpire,
    @Nullable List<Retained> retained,
    @Nullable String lease) {

  public static final ClusterSecretStatus NONE =
      new ClusterSecretStatus(
          null, null, null, null, null, null, null, null, null, null, null, null, null, null, null);

  public ClusterSecretStatus {
    // Share one list between the cached statuses of all ClusterSecrets, to save memory.
    confinedTo = confinedTo == null ? null : Interner.intern(new Scope(confinedTo)).namespaces();
    lease = lease == null ? null : lease.intern();
  }

  /**
   * Where a rollout stands.
   *
   * @param previousRevision what waiting namespaces hold, and what an undo brings back
   * @param stage the named stage that has yet to pass
   * @param waitingFor Copies, Restarts, Window, Evidence, Time, Approval or Repair
   * @param waitingUntil when that stage's {@code wait} is over, or the next window opens
   * @param sourceVersions those whose data the newest revision has; null unless it has the present
   *     data
   * @param history the last revisions, the oldest first
   * @param cannotUndo why an undo would leave a certificate untrusted; null if it would not
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Staged(
      long revision,
      @Nullable Long previousRevision,
      @Nullable String stage,
      @Nullable String waitingFor,
      @Nullable String waitingUntil,
      @Nullable Boolean undone,
      @Nullable Map<String, String> sourceVersions,
      @Nullable List<PastRevision> history,
      @Nullable String cannotUndo) {
    /** For a rollout whose present state is not known. */
    public Staged outdated() {
      return new Staged(
          revision,
          previousRevision,
          stage,
          waitingFor,
          waitingUntil,
          undone,
          null,
          history,
          cannotUndo);
    }

    public Staged asUndone() {
      return new Staged(
          revision, previousRevision, null, null, null, true, sourceVersions, history, null);
    }

    /**
     * How many revisions in a row newer data has cut short, if the newest has yet to finish too.
     */
    public int supersededInARow() {
      List<PastRevision> all = Objects.requireNonNullElse(history, List.of());
      int count = 0;
      while (stage != null
          && count < all.size() - 1
          && "Superseded".equals(all.get(all.size() - 2 - count).result())) {
        count++;
      }
      return count;
    }

    /** Whether the controller has carried out an order to expedite this revision. */
    @JsonIgnore
    public boolean isExpedited() {
      return history != null
          && history.stream()
              .filter(past -> past.revision() == revision)
              .flatMap(past -> Stream.ofNullable(past.orders()).flatMap(List::stream))
              .anyMatch(given -> given.order().equals(Steering.Order.Expedite.name()));
    }

    @JsonIgnore
    public boolean isHalted() {
      return "Repair".equals(waitingFor);
    }

    @JsonIgnore
    public boolean isUnfinished() {
      return stage != null || wasUndone();
    }

    public boolean wasUndone() {
      return Objects.equals(undone, true);
    }
  }

  /**
   * One revision in the history. Times are by the API server's clock.
   *
   * @param result Completed, Superseded or Undone; null, like {@code ended}, while it is under way
   * @param orders null if nobody has steered it
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record PastRevision(
      long revision,
      String started,
      @Nullable String ended,
      @Nullable String result,
      @Nullable List<GivenOrder> orders) {}

  /**
   * What a person did to a revision.
   *
   * @param order Approve, Undo, Retry or Expedite
   * @param stage null unless one stage was approved
   * @param user null if the webhook did not record one
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record GivenOrder(
      String order, @Nullable String stage, @Nullable String user, String time) {
    /** Such as "alice approved". */
    public String inWords() {
      String verb =
          switch (order) {
            case "Approve" -> "approved";
            case "Undo" -> "undid";
            case "Retry" -> "retried";
            case "Expedite" -> "expedited";
            default -> order;
          };
      return Objects.requireNonNullElse(user, "someone") + " " + verb;
    }
  }

  /**
   * A certificate that a bundle keeps, though it has left the inputs.
   *
   * @param until when {@code retain} is over
   * @param neededBy the first of the ClusterSecrets for which it may stay longer; null if there is
   *     none
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Retained(String certificate, String until, @Nullable List<String> neededBy) {}

  public record Failure(String namespace, String reason, String message) {}

  /** {@code namespaces} are the first of the {@code count} that fail for this cause. */
  public record Cause(String reason, String message, int count, List<String> namespaces) {
    public Cause {
      // The cached status of each ClusterSecret would otherwise hold its own copy of each name.
      namespaces = namespaces.stream().map(String::intern).toList();
    }
  }

  /** Leaves out unknown fields, such as the Python operator's or those of a later release. */
  public static ClusterSecretStatus of(JsonNode clusterSecret) {
    JsonNode status = clusterSecret.path("status");
    try {
      return status.isObject() ? Json.MAPPER.treeToValue(status, ClusterSecretStatus.class) : NONE;
    } catch (JsonProcessingException unreadable) {
      return NONE;
    }
  }

  public Scope scope() {
    return confinedTo == null ? Scope.CLUSTER : new Scope(confinedTo);
  }

  public Optional<Condition> readyCondition() {
    return conditions == null ? Optional.empty() : conditions.stream().findFirst();
  }

  public Optional<Condition> condition(String type) {
    return conditions == null
        ? Optional.empty()
        : conditions.stream().filter(each -> type.equals(each.getType())).findFirst();
  }

  /**
   * Whether {@code causes} has this failure. A cause whose list of namespaces was cut short counts
   * for every namespace.
   */
  public boolean names(String namespace, Explanation why) {
    return causes != null
        && causes.stream()
            .anyMatch(
                cause ->
                    cause.message().equals(why.message())
                        && (cause.count() > cause.namespaces().size()
                            || cause.namespaces().contains(namespace)));
  }

  /** With only the conditions of these types, and only the fields of theirs that we know. */
  public ClusterSecretStatus withOnlyConditions(List<String> types) {
    List<Condition> known =
        types.stream()
            .flatMap(type -> condition(type).stream())
            .map(
                each ->
                    new Condition(
                        each.getLastTransitionTime(),
                        each.getMessage(),
                        each.getObservedGeneration(),
                        each.getReason(),
                        each.getStatus(),
                        each.getType()))
            .toList();
    return new ClusterSecretStatus(
        observedGeneration,
        sourceVersions,
        known,
        matched,
        synced,
        failed,
        failures,
        causes,
        lastSyncTime,
        lastDataChangeTime,
        rollout,
        confinedTo,
        certificatesExpire,
        retained,
        lease);
  }

  public ClusterSecretStatus withTimes(@Nullable String lastSync, @Nullable String lastDataChange) {
    return new ClusterSecretStatus(
        observedGeneration,
        sourceVersions,
        conditions,
        matched,
        synced,
        failed,
        failures,
        causes,
        lastSync,
        lastDataChange,
        rollout,
        confinedTo,
        certificatesExpire,
        retained,
        lease);
  }
}
