package io.clustersecret.controller.rollout;

import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.model.ChangeTime;
import io.clustersecret.common.model.Steering;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps the last revisions: when each began and ended, and who steered it. No I/O. */
final class RevisionHistory {
  private static final int MOST_REVISIONS = 10;
  private static final int MOST_ORDERS = 20;

  private final Steering steering;
  private final String now;
  private final boolean mayUndo;

  RevisionHistory(Observation seen) {
    steering = seen.steering();
    mayUndo = seen.stored().cannotUndo() == null;
    now = seen.now().truncatedTo(ChronoUnit.SECONDS).toString();
  }

  /**
   * The history after the step from {@code last} to {@code next}. {@code delivered} is whether no
   * copy is pending.
   */
  List<ClusterSecretStatus.PastRevision> after(
      @Nullable RolloutRecord last, RolloutRecord next, boolean delivered) {
    List<ClusterSecretStatus.PastRevision> entries =
        new ArrayList<>(last == null ? List.of() : last.history());
    if (last != null && last.number() != next.number()) {
      ClusterSecretStatus.PastRevision entry = withOrders(take(entries, last.number()), last, next);
      boolean undone =
          last.progress().undone() != null
              || (mayUndo && steering.revision(Steering.Order.Undo) == last.number());
      String result = last.progress().finished() ? "Completed" : "Superseded";
      entries.add(ended(entry, undone ? "Undone" : result));
    }
    ClusterSecretStatus.PastRevision entry = take(entries, next.number());
    if (last != null && last.number() == next.number()) {
      entry = withOrders(entry, last, next);
    }
    if (next.progress().undone() != null) {
      entry = ended(entry, "Undone");
    } else if (next.progress().finished() && delivered) {
      entry = ended(entry, "Completed");
    }
    entries.add(entry);
    return entries.subList(Math.max(0, entries.size() - MOST_REVISIONS), entries.size());
  }

  static boolean has(
      List<ClusterSecretStatus.PastRevision> history, long revision, Steering.Order order) {
    return ordersOf(history, revision).stream()
        .anyMatch(given -> given.order().equals(order.name()));
  }

  static List<ClusterSecretStatus.GivenOrder> ordersOf(
      List<ClusterSecretStatus.PastRevision> history, long revision) {
    return history.stream()
        .filter(entry -> entry.revision() == revision)
        .flatMap(entry -> Stream.ofNullable(entry.orders()).flatMap(List::stream))
        .toList();
  }

  /**
   * When a retry began the newest revision; the distant past if none did. Earlier failures then
   * count no more.
   */
  static Instant retriedAt(@Nullable RolloutRecord record) {
    List<ClusterSecretStatus.PastRevision> history = record == null ? List.of() : record.history();
    int size = history.size();
    ChangeTime started =
        size > 1 && has(history, history.get(size - 2).revision(), Steering.Order.Retry)
            ? ChangeTime.parse(history.get(size - 1).started())
            : null;
    return started == null ? Instant.EPOCH : started.instant().plusSeconds(1);
  }

  /**
   * Whether a copy changed between an undo and the next revision. Its consumers may still hold the
   * undone value.
   */
  static boolean isOfAnUndo(List<ClusterSecretStatus.PastRevision> history, ChangeTime change) {
    for (int i = 0; i + 1 < history.size(); i++) {
      ClusterSecretStatus.PastRevision entry = history.get(i);
      ChangeTime undone =
          "Undone".equals(entry.result())
              ? ChangeTime.parse(Objects.requireNonNullElse(entry.ended(), ""))
              : null;
      ChangeTime next = ChangeTime.parse(history.get(i + 1).started());
      if (undone != null
          && next != null
          && !change.instant().isBefore(undone.instant())
          && change.instant().isBefore(next.instant())) {
        return true;
      }
    }
    return false;
  }

  private ClusterSecretStatus.PastRevision take(
      List<ClusterSecretStatus.PastRevision> entries, long revision) {
    return !entries.isEmpty() && entries.get(entries.size() - 1).revision() == revision
        ? entries.remove(entries.size() - 1)
        : new ClusterSecretStatus.PastRevision(revision, now, null, null, null);
  }

  private ClusterSecretStatus.PastRevision ended(
      ClusterSecretStatus.PastRevision entry, String result) {
    return result.equals(entry.result())
        ? entry
        : new ClusterSecretStatus.PastRevision(
            entry.revision(), entry.started(), now, result, entry.orders());
  }

  private ClusterSecretStatus.PastRevision withOrders(
      ClusterSecretStatus.PastRevision entry, RolloutRecord last, RolloutRecord next) {
    List<ClusterSecretStatus.GivenOrder> orders =
        new ArrayList<>(Objects.requireNonNullElse(entry.orders(), List.of()));
    for (Steering.Order order : Steering.Order.values()) {
      String stage = order == Steering.Order.Approve ? steering.approvedStage() : null;
      if (steering.revision(order) == last.number()
          && isCarriedOut(order, stage, last, next)
          && orders.size() < MOST_ORDERS
          && orders.stream()
              .noneMatch(
                  given ->
                      given.order().equals(order.name()) && Objects.equals(given.stage(), stage))) {
        orders.add(
            new ClusterSecretStatus.GivenOrder(order.name(), stage, steering.userOf(order), now));
      }
    }
    return orders.isEmpty()
        ? entry
        : new ClusterSecretStatus.PastRevision(
            entry.revision(), entry.started(), entry.ended(), entry.result(), List.copyOf(orders));
  }

  private boolean isCarriedOut(
      Steering.Order order, @Nullable String stage, RolloutRecord last, RolloutRecord next) {
    boolean replaced = last.number() != next.number();
    RolloutRecord.Progress progress = next.progress();
    return switch (order) {
      case Approve ->
          !replaced
              && (progress.finished() || (stage != null && progress.passed().contains(stage)));
      case Undo -> (replaced && mayUndo) || progress.undone() != null;
      case Retry -> replaced && steering.wasGiven(order, last.number());
      case Expedite ->
          !replaced && progress.reachedEveryone() && steering.wasGiven(order, last.number());
    };
  }
}
