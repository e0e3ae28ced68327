package io.clustersecret.controller;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.copy.CachedObject;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.FreshLists;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Outline;
import io.clustersecret.common.model.Place;
import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.cache.Change;
import io.clustersecret.controller.cache.KnownNamespace;
import io.clustersecret.controller.copy.ExistingCopies;
import io.clustersecret.controller.copy.Survey;
import io.clustersecret.controller.outcome.CopyKey;
import io.clustersecret.controller.pipeline.Pipeline;
import io.clustersecret.controller.plan.Planner;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Deque;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a new leader does while its first list of Secrets is under way, which in a large cluster
 * takes tens of seconds.
 *
 * <p>It reads the copies of one namespace after another, beginning with the one that changed last,
 * and has data delivered there by provisional plans. So a new namespace or a rotation does not wait
 * for the list. No namespace loses its copy, and no status is written.
 */
final class HeadStart implements Consumer<Change> {
  /** After a namespace that needed nothing, this pause leaves the CPU to the list. */
  private static final Duration PAUSE = Duration.ofMillis(100);

  /**
   * No watch tells of a changed source before the list ends, so the sources are read this often.
   */
  private static final Duration SOURCE_POLL = Duration.ofSeconds(5);

  private final Api api;
  private final Pipeline pipeline;
  private final Caches caches;
  private final Planner planner;
  private final Survey survey;
  private final Deque<String> unread = new ConcurrentLinkedDeque<>();
  private final Set<String> planned = ConcurrentHashMap.newKeySet();

  /** Whether a ClusterSecret may now select a namespace that was passed over. */
  private final AtomicBoolean edited = new AtomicBoolean();

  HeadStart(Api api, Pipeline pipeline, Planner planner, Survey survey) {
    this.api = api;
    this.pipeline = pipeline;
    this.caches = pipeline.caches();
    this.planner = planner;
    this.survey = survey;
  }

  /** Returns true once the Secrets are listed, and false if that list keeps failing. */
  boolean run(FreshLists secrets) throws InterruptedException {

    queueEveryNamespace();
    Instant nextPoll = pipeline.clock().instant().plus(SOURCE_POLL);
    while (!secrets.isSynced() && secrets.lastingFailure() == null) {
      if (pipeline.clock().instant().isAfter(nextPoll)) {
        caches.interests().sources().forEach(this::replanReaders);
        nextPoll = pipeline.clock().instant().plus(SOURCE_POLL);
      }
      if (unread.isEmpty() && edited.getAndSet(false)) {
        queueEveryNamespace();
      }
      String name = unread.poll();
      List<Outline> selecting = name == null ? List.of() : selecting(name);
      if (name == null || (!selecting.isEmpty() && !deliverTo(name, selecting))) {
        Thread.sleep(PAUSE.toMillis());
      }
    }
    return secrets.isSynced();
  }

  /** The ClusterSecrets for which it has asked for a plan. */
  Set<String> planned() {
    return planned;
  }

  /** Stands in for the triggers, which would take each listed copy for a change. */
  @Override
  public void accept(Change change) {
    if (change instanceof Change.OfNamespace namespace) {
      unread.addFirst(namespace.name());
    } else if (change instanceof Change.OfClusterSecret edit && edit.isNewEdition()) {
      replanIfPlanned(edit.name());
      edited.set(true);
    } else if (change instanceof Change.OfObject object) {
      replanReaders(object.place());
      if (object.byUs()
          && object.before() != null
          && !ownerOf(object.before()).equals(ownerOf(object.after()))) {
        // Another ClusterSecret may be waiting for this name.
        unread.addFirst(object.place().namespace());
      }
    }
  }

  private static Optional<String> ownerOf(@Nullable CachedObject object) {
    return Optional.ofNullable(object).map(known -> known.marks().owner());
  }

  private void queueEveryNamespace() {
    caches.namespaces().values().stream()
        .map(KnownNamespace::view)
        .sorted(Comparator.comparingLong(namespace -> -namespace.version().number()))
        .forEach(namespace -> unread.add(namespace.name()));
  }

  private void replanReaders(Place source) {
    caches.interests().readersOf(source).forEach(this::replanIfPlanned);
  }

  private void replanIfPlanned(String clusterSecret) {
    if (planned.contains(clusterSecret)) {
      planner.replan(clusterSecret);
    }
  }

  /** Returns whether a write is known to be needed there. */
  private boolean deliverTo(String namespace, List<Outline> selecting) throws InterruptedException {
    // A Secret may be there under an old name, whatever the kind is now.
    Set<Kind> kinds = EnumSet.of(Kind.SECRET);
    selecting.forEach(outline -> kinds.add(outline.target().kind()));
    for (Kind kind : kinds) {
      if (!ExistingCopies.read(api, kind, namespace, caches.feed(kind, namespace)::learnAhead)) {
        unread.add(namespace);
        return false;
      }
    }
    boolean needed = false;
    for (Outline outline : selecting) {
      CopyKey key = new CopyKey(outline.name(), namespace);
      // The survey of each later plan then comes here too.
      pipeline.outcomes().expect(key);
      if (planned.add(outline.name())) {
        planner.replan(outline.name());
      }
      needed |= survey.visit(key);
    }
    return needed;
  }

  private List<Outline> selecting(String name) {
    KnownNamespace namespace = caches.namespaces().get(name);
    // Only the list shows which Secrets in our own namespace are registrations, and must not be
    // replaced.
    if (namespace == null || name.equals(caches.records().namespace())) {
      return List.of();
    }
    return caches.clusterSecrets().values().stream()
        .filter(Planner::suitsHeadStart)
        .map(cached -> requireNonNull(cached.outline()))
        .filter(outline -> outline.objection(namespace.view()) == null)
        .toList();
  }
}
