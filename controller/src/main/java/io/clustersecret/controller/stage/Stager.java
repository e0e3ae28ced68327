package io.clustersecret.controller.stage;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.desire.Holdback;
import io.clustersecret.common.desire.Payload;
import io.clustersecret.common.desire.Plan;
import io.clustersecret.common.desire.Supply;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.Outline;
import io.clustersecret.common.model.Reason;
import io.clustersecret.common.model.RolloutPolicy;
import io.clustersecret.common.rules.RolloutRules;
import io.clustersecret.common.rules.Settings;
import io.clustersecret.common.stage.Progress;
import io.clustersecret.common.stage.StageGate;
import io.clustersecret.controller.cache.Definition;
import io.clustersecret.controller.cache.Edition;
import io.clustersecret.controller.cache.OwnedSecrets;
import io.clustersecret.controller.metrics.Metrics;
import io.clustersecret.controller.plan.Planned;
import io.clustersecret.controller.plan.Revisions;
import io.clustersecret.controller.plan.Staging;
import io.clustersecret.controller.queue.ByteBudget;
import io.clustersecret.controller.queue.NotYet;
import io.clustersecret.controller.source.Bodies;
import io.clustersecret.controller.source.CopyBody;
import io.clustersecret.controller.source.Reading;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one ClusterSecret's two revisions, and turns them into its plan. It runs in the
 * ClusterSecret's planning job, and stores each step before any namespace sees it.
 */
public final class Stager implements Staging {
  private static final Logger LOG = LoggerFactory.getLogger(Stager.class);
  private static final int BUDGET_BYTES = 8 << 20;

  /** A job holds the data this many times: the new data, the two revisions and a request. */
  private static final int WORKING_COPIES = 4;

  private static final Duration SLOW_REQUEST = Duration.ofSeconds(3);
  private static final Duration UNTIL_WATCH_CATCHES_UP = Duration.ofSeconds(1);

  /**
   * The newest revision that this leader put into a plan; 0 once the revisions are removed. Status
   * has the same number, but lags.
   */
  private record Served(String uid, long number) {}

  private final Api api;
  private final OwnedSecrets index;
  private final Bodies bodies;
  private final Observations observations;
  private final Settings settings;
  private final RevisionStore store;
  private final ByteBudget budget;
  private final Map<String, Served> served = new ConcurrentHashMap<>();

  public Stager(
      Api api,
      OwnedSecrets index,
      Bodies bodies,
      Observations observations,
      Settings settings,
      Metrics metrics,
      InstantSource uptime) {
    this.api = api;
    this.index = index;
    this.bodies = bodies;
    this.observations = observations;
    this.settings = settings;
    store = new RevisionStore(api, index, metrics);
    budget = new ByteBudget(BUDGET_BYTES, SLOW_REQUEST, uptime);
  }

  @Override
  public Planned apply(Definition definition, Reading reading, Planned unstaged)
      throws ApiFailure, NotYet {
    Outline outline = requireNonNull(definition.outline());
    boolean revoked =
        !outline.policies().suspend()
            && unstaged.plan().supply() instanceof Supply.Withheld withheld
            && withheld.revoked();
    if (outline.stages().isEmpty() || revoked) {
      removeAll(definition);
      return unstaged.with(unstaged.plan(), Revisions.NONE);
    }
    if (outline.policies().suspend() || !(reading.result() instanceof Reading.Data data)) {
      return unstaged;
    }
    Payload wanted = data.body().payload();
    try (ByteBudget.Share share = budget.take((long) WORKING_COPIES * wanted.size())) {
      return new Pass(definition, outline, wanted, requireNonNull(data.storable())).run(unstaged);
    }
  }

  @Override
  public boolean stillServes(Definition definition, Payload payload) throws ApiFailure, NotYet {
    if (requireNonNull(definition.outline()).stages().isEmpty()) {
      return false;
    }
    List<StoredRevision> all = store.list(definition.edition().uid());
    long older =
        all.stream()
            .max(Comparator.comparingLong(StoredRevision::number))
            .map(StoredRevision::description)
            .map(StoredRevision.Description::progress)
            .filter(progress -> !progress.reachedEveryone())
            .map(Progress::previous)
            .orElse(0L);
    for (StoredRevision each : all) {
      if (each.isSealed() && each.number() == older) {
        return bodies
            .readStored(definition, each.place(), payload)
            .filter(stored -> stored.body().payload().equals(payload))
            .isPresent();
      }
    }
    return false;
  }

  /** Deletes the revisions of deleted ClusterSecrets with this name. */
  void sweep(String name, @Nullable Definition present) throws ApiFailure {
    String uid = present == null ? "" : present.edition().uid();
    served.computeIfPresent(name, (key, last) -> last.uid().equals(uid) ? last : null);
    for (OwnedSecrets.Entry entry : index.leftovers(api, name, present)) {
      store.delete(entry.place(), entry.version());
    }
  }

  boolean knows(String name) {
    return served.containsKey(name) || !index.of(name).isEmpty();
  }

  private void removeAll(Definition definition) throws ApiFailure, NotYet {
    if (lastServed(definition) == 0 && index.of(definition.name()).isEmpty()) {
      return;
    }
    confirm(definition);
    for (StoredRevision revision : store.list(definition.edition().uid())) {
      store.delete(revision.place(), revision.version());
    }
    served.put(definition.name(), new Served(definition.edition().uid(), 0));
  }

  private long lastServed(Definition definition) {
    Served last = served.get(definition.name());
    if (last != null && last.uid().equals(definition.edition().uid())) {
      return last.number();
    }
    ClusterSecretStatus.Staged reported = definition.status().rollout();
    return reported == null ? 0 : reported.revision();
  }

  /** Reads the stored manifest, and postpones the job if the cached edition has been replaced. */
  private JsonNode confirm(Definition definition) throws ApiFailure, NotYet {
    return api.find(Request.get(Paths.clusterSecret(definition.name())))
        .filter(object -> Edition.of(object, settings).equals(definition.edition()))
        .orElseThrow(() -> NotYet.before(UNTIL_WATCH_CATCHES_UP));
  }

  /** One job's work. */
  private final class Pass {
    private final Definition definition;
    private final Outline outline;
    private final RolloutPolicy policy;
    private final Payload wanted;
    private final Reading.Storable data;
    private @Nullable JsonNode selection;

    Pass(Definition definition, Outline outline, Payload wanted, Reading.Storable data) {
      this.definition = definition;
      this.outline = outline;
      this.policy = requireNonNull(outline.rollout());
      this.wanted = wanted;
      this.data = data;
    }

    Planned run(Planned unstaged) throws ApiFailure, NotYet {
      List<StoredRevision> all = store.list(definition.edition().uid());
      for (StoredRevision each : all) {
        if (each.description() == null) {
          return heldUpBy(each, unstaged);
        }
      }
      StoredRevision newest = advance(newestOf(all));
      Progress progress = requireNonNull(newest.description()).progress();
      served.put(definition.name(), new Served(definition.edition().uid(), progress.number()));
      StoredRevision older =
          all.stream()
              .filter(each -> each.isSealed() && each.number() == progress.previous())
              .findAny()
              .orElse(null);
      for (StoredRevision each : all) {
        if (!each.uid().equals(newest.uid()) && !each.equals(older)) {
          store.delete(each.place(), each.version());
        }
      }
      // An older revision whose selection we do not understand stays stored, and reaches nobody.
      StoredRevision usable = older != null && older.selection().isPresent() ? older : null;
      Holdback holdback =
          progress.reachedEveryone()
              ? null
              : new Holdback(
                  policy.stages(),
                  progress.openStages(policy.stages()),
                  usable == null ? null : olderOf(usable));
      Plan plan =
          Plan.of(outline, definition.edition().uid(), new Supply.Available(wanted, holdback));
      return unstaged.with(
          plan, new Revisions.Known(progress, usable == null ? null : usable.place()));
    }

    /**
     * The plan while a revision cannot be read. It may be the newest, and may be undone, so no data
     * is written and no revision is stored or deleted. Copies are still revoked.
     */
    private Planned heldUpBy(StoredRevision unreadable, Planned unstaged) {
      Explanation why =
          new Explanation(
              Reason.RevisionLost,
              "cannot read the annotation "
                  + Marks.PROGRESS
                  + " of "
                  + unreadable.place().inWords()
                  + ", so the copies keep what they hold; run the release that stored it, or delete"
                  + " that Secret");
      Plan plan = Plan.of(outline, definition.edition().uid(), new Supply.Withheld(why, false));
      return unstaged.with(plan, Revisions.UNKNOWN);
    }

    /** The revision that holds the wanted data. It is made if the newest does not. */
    private StoredRevision newestOf(List<StoredRevision> all) throws ApiFailure, NotYet {
      long lastServed = lastServed(definition);
      // An unsealed revision is trusted only if it was never in a plan. A leader then stopped
      // between creating it and sealing it.
      StoredRevision last =
          all.stream()
              .filter(
                  each ->
                      each.isSealed()
                          ? each.number() >= lastServed
                          : each.number() > lastServed
                              && requireNonNull(each.description()).uid() == null)
              .max(Comparator.comparingLong(StoredRevision::number))
              .orElse(null);
      StoredRevision.Description was = last == null ? null : last.description();
      boolean sameShape = was != null && was.shape().equals(data.shape());
      if (last != null && sameShape && bodyOf(last).payload().equals(wanted)) {
        return last;
      }
      long highest = all.stream().mapToLong(StoredRevision::number).reduce(lastServed, Math::max);
      long number = StageGate.numberAfter(highest, definition.edition().steering());

      Progress progress =
          last == null ? afterLoss(number, highest) : after(last, number, sameShape);
      return store.create(
          definition,
          data.values(),
          new StoredRevision.Description(null, data.shape(), confirmedSelection(), progress));
    }

    private Progress after(StoredRevision last, long number, boolean sameShape) {
      Progress before = requireNonNull(last.description()).progress();
      // The undo may have come together with the new data.
      if (definition.edition().steering().undoneRevision() == before.number()
          && before.previous() != 0) {
        before = before.undoing("");
      }
      long older =
          last.isSealed() && before.reachedEveryone() ? before.number() : before.previous();
      return !sameShape || older == 0
          ? Progress.unstaged(number)
          : Progress.staged(number, older, observations.failingBefore(definition, policy, before));
    }

    /**
     * The progress of the first revision, or of one whose predecessor was deleted or edited. The
     * second is staged with no older data for the namespaces that wait.
     */
    private Progress afterLoss(long number, long lost) {
      ClusterSecretStatus.Staged reported = definition.status().rollout();
      Long older = reported == null ? null : reported.previousRevision();
      if (reported != null
          && older != null
          && reported.revision() == lost
          && Objects.equals(reported.undone(), true)) {
        return Progress.staged(number, older, List.of())
            .undoing(
                "since it may be the undone revision " + lost + ", which was deleted or edited");
      }
      return lost == 0 ? Progress.unstaged(number) : Progress.staged(number, lost, List.of());
    }

    private StoredRevision advance(StoredRevision newest) throws ApiFailure, NotYet {
      StoredRevision.Description was = requireNonNull(newest.description());
      Progress next =
          StageGate.advance(
              was.progress(),
              policy,
              definition.edition().steering(),
              observations.evidence(definition),
              api.serverClock().instant());
      if (newest.isSealed()
          && next.equals(was.progress())
          && newest.selection().filter(outline.selection()::equals).isPresent()) {
        return newest;
      }
      if (!newest.isSealed()) {
        LOG.info("ClusterSecret {}: revision {} begins", definition.name(), next.number());
      }
      return store.describe(
          newest,
          new StoredRevision.Description(newest.uid(), was.shape(), confirmedSelection(), next));
    }

    private Holdback.Older olderOf(StoredRevision older) throws ApiFailure, NotYet {
      CopyBody body = bodyOf(older);
      bodies.keepOlder(definition.name(), body);
      return new Holdback.Older(body.payload(), older.selection().orElseThrow());
    }

    private CopyBody bodyOf(StoredRevision revision) throws ApiFailure, NotYet {
      return bodies
          .readStored(definition, revision.place(), wanted)
          .filter(stored -> stored.version().equals(revision.version()))
          .orElseThrow(() -> NotYet.before(UNTIL_WATCH_CATCHES_UP))
          .body();
    }

    private JsonNode confirmedSelection() throws ApiFailure, NotYet {
      if (selection == null) {
        selection = RolloutRules.selectionOf(confirm(definition));
      }
      return selection;
    }
  }
}
