package io.clustersecret.controller.rollout;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.JsonProcessingException;
import io.clustersecret.common.consumer.Owner;
import io.clustersecret.common.consumer.PodGroup;
import io.clustersecret.common.desire.Holdback;
import io.clustersecret.common.desire.Payload;
import io.clustersecret.common.desire.Supply;
import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.Selection;
import io.clustersecret.common.model.Stage;
import io.clustersecret.common.model.Steering;
import io.clustersecret.common.text.Json;
import io.clustersecret.controller.cache.CachedClusterSecret;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that must outlast a leader of one rollout. It is stored as JSON in the ClusterSecret's
 * record, so every release must go on reading it.
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record RolloutRecord(
    Revisions revisions,
    Progress progress,
    Excused excused,
    List<ClusterSecretStatus.PastRevision> history,
    List<Round> rounds) {
  /** Without history and evictions, which {@link Decider} carries over last. */
  RolloutRecord(Revisions revisions, Progress progress, Excused excused) {
    this(revisions, progress, excused, List.of(), List.of());
  }

  RolloutRecord {
    history = List.copyOf(history);
    rounds = List.copyOf(rounds);
    requireNonNull(revisions);
    requireNonNull(progress);
    requireNonNull(excused);
  }

  /**
   * One stored value of the data.
   *
   * @param secret the name of the Secret that holds it; empty until it is stored, and without
   *     stages
   * @param uid that Secret's
   * @param spec the manifest's, as it last was while this was the newest revision
   * @param basis if its data is not stored, the generation and source versions that gave it;
   *     otherwise empty
   */
  record Revision(
      long number,
      String secret,
      String uid,
      @JsonProperty("terms") CachedClusterSecret.RevisionSpec spec,
      String basis) {
    Revision {
      requireNonNull(secret);
      requireNonNull(uid);
      requireNonNull(basis);
      requireNonNull(spec.shape());
      requireNonNull(spec.selection());
    }

    Revision storedAs(String name, String secretUid) {
      return new Revision(number, name, secretUid, spec, "");
    }

    boolean hasData() {
      return !secret.isEmpty();
    }
  }

  /**
   * The revisions that are kept.
   *
   * @param older the last one that reached every stage, which an undo brings back; null if there is
   *     none
   * @param between later ones that never finished, and that some namespace may still hold
   * @param lost the number of an older revision that can no longer be used; otherwise 0
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Revisions(Revision newest, @Nullable Revision older, List<Revision> between, long lost) {
    Revisions {
      requireNonNull(newest);
      between = List.copyOf(between);
    }

    static Revisions only(Revision newest) {
      return new Revisions(newest, null, List.of(), 0);
    }

    List<Revision> all() {
      return Stream.of(Stream.ofNullable(older), between.stream(), Stream.of(newest))
          .flatMap(each -> each)
          .toList();
    }

    Revisions withNewest(Revision next) {
      return new Revisions(next, older, between, lost);
    }

    Revisions withBetween(List<Revision> next) {
      return new Revisions(newest, older, next, lost);
    }

    /** Waiting namespaces then keep whatever they hold. */
    Revisions losingOlder() {
      return new Revisions(newest, null, List.of(), older == null ? lost : older.number());
    }
  }

  /**
   * How far the newest revision has come.
   *
   * @param passed the names of the stages that have passed
   * @param finished whether every stage has opened
   * @param undone why it was undone; null if it was not
   * @param restoredWith after a restore, and until a person approves: the annotation {@link
   *     Marks#APPROVE} that came with the ClusterSecret
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Progress(
      List<String> passed,
      boolean finished,
      @Nullable String undone,
      @Nullable Trial trial,
      @Nullable String restoredWith) {
    static final Progress BEGUN = new Progress(List.of(), false, null, null, null);

    Progress {
      passed = List.copyOf(passed);
    }

    boolean reachedEveryone() {
      return finished && undone == null;
    }

    /** How many stages are open, counting the unnamed last one. */
    int openStages(List<Stage> stages) {
      if (undone != null) {
        return 0;
      }
      return 1 + (finished ? stages.size() : Stage.firstNotPassed(stages, passed));
    }

    Progress passing(String stage) {
      return passed.contains(stage)
          ? this
          : new Progress(
              Stream.concat(passed.stream(), Stream.of(stage)).toList(),
              finished,
              undone,
              trial,
              null);
    }

    Progress finishing() {
      return new Progress(passed, true, undone, null, null);
    }

    Progress undoing(String why) {
      return new Progress(passed, finished, why, null, null);
    }

    Progress with(Trial next) {
      return new Progress(passed, finished, undone, next, restoredWith);
    }
  }

  /**
   * How the revision fares in the first named stage that has not passed.
   *
   * @param healthySince when its wait began, in milliseconds of the API server's clock; null if it
   *     has not
   * @param hadConsumers whether a consumer was ever seen in it. Removing a failing canary is then
   *     no evidence
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Trial(
      String stage, @Nullable Long healthySince, @Nullable Halt halt, boolean hadConsumers) {
    Trial {
      requireNonNull(stage);
    }

    Trial with(@Nullable Instant waitBegan, @Nullable Halt next) {
      return new Trial(
          stage, waitBegan == null ? null : waitBegan.toEpochMilli(), next, hadConsumers);
    }

    @Nullable Instant waitBegan() {
      return healthySince == null ? null : Instant.ofEpochMilli(healthySince);
    }
  }

  /**
   * {@code pod} is the UID of a Pod that has failed too often, and halts the rollout for as long as
   * it exists.
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Halt(String why, @Nullable String pod) {
    Halt {
      requireNonNull(why);
    }
  }

  /**
   * The namespaces and consumers that were failing before their stage opened. They halt nothing,
   * and prove nothing.
   *
   * @param taintedStages how many stages an unfinished or undone revision has reached. That
   *     revision may have broken a consumer there, so none is newly excused
   */
  record Excused(List<String> names, int taintedStages) {
    static final Excused NONE = new Excused(List.of(), 0);

    Excused {
      names = List.copyOf(names);
    }
  }

  /**
   * The last eviction among one owner's Pods. It is stored first, so that a new leader waits for
   * the replacement too. Times are in milliseconds of the API server's clock.
   *
   * @param change the copy's change that it is for, in microseconds
   * @param begun whether an earlier Pod has gone for that change
   * @param pod the UID of the Pod
   * @param recent the UIDs of the owner's other Pods that are so new that they could pass for its
   *     replacement
   * @param since when this Pod's eviction was first tried
   * @param at when it was last tried
   */
  record Round(
      String namespace,
      Owner owner,
      long change,
      boolean begun,
      String pod,
      List<String> recent,
      long since,
      long at) {
    Round {
      requireNonNull(namespace);
      requireNonNull(owner);
      requireNonNull(pod);
      recent = List.copyOf(recent);
    }

    /** Its owner, as if that had no Pod. */
    PodGroup emptyGroup() {
      return new PodGroup(namespace, owner, null, List.of());
    }

    String consumer() {
      return emptyGroup().id();
    }

    Instant lastTried() {
      return Instant.ofEpochMilli(at);
    }
  }

  /** Empty if it cannot be read. */
  static Optional<RolloutRecord> parse(String json) {
    try {
      return Optional.ofNullable(Json.MAPPER.readValue(json, RolloutRecord.class));
    } catch (JsonProcessingException unreadable) {
      return Optional.empty();
    }
  }

  String toJson() {
    return new String(Json.bytes(this), UTF_8);
  }

  long number() {
    return revisions.newest().number();
  }

  /** Which data goes where. {@code olderSelection} is null if the older revision may go nowhere. */
  Supply supply(
      List<Stage> stages,
      Function<Revision, Payload> payloadOf,
      @Nullable Selection olderSelection) {
    Payload newest = payloadOf.apply(revisions.newest());
    if (progress.reachedEveryone()) {
      return new Supply.Available(newest);
    }
    Holdback.Older older =
        revisions.older() == null || olderSelection == null
            ? null
            : new Holdback.Older(payloadOf.apply(revisions.older()), olderSelection);
    List<Payload> later =
        progress.undone() != null
            ? List.of()
            : Stream.concat(revisions.between().stream().map(payloadOf), Stream.of(newest))
                .toList();
    return new Supply.Available(
        newest, new Holdback(stages, progress.openStages(stages), older, later));
  }

  RolloutRecord with(Revisions next) {
    return new RolloutRecord(next, progress, excused, history, rounds);
  }

  RolloutRecord with(Progress next) {
    return new RolloutRecord(revisions, next, excused, history, rounds);
  }

  RolloutRecord with(List<ClusterSecretStatus.PastRevision> nextHistory, List<Round> nextRounds) {
    return new RolloutRecord(revisions, progress, excused, nextHistory, nextRounds);
  }

  /** After an undo or {@code expedite}, restarts wait for nothing but a slot. */
  boolean isUrgent() {
    return progress.undone() != null
        || RevisionHistory.has(history, number(), Steering.Order.Expedite);
  }

  RolloutRecord undoing(String why) {
    return new RolloutRecord(revisions.withBetween(List.of()), progress.undoing(why), excused);
  }
}
