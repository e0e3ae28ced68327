package io.clustersecret.controller;

import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.Source;
import io.clustersecret.common.rules.Settings;
import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.cache.Changes;
import io.clustersecret.controller.cache.Confirmations;
import io.clustersecret.controller.cache.Definition;
import io.clustersecret.controller.cache.KnownNamespace;
import io.clustersecret.controller.cache.SecretRecord;
import io.clustersecret.controller.copy.Copies;
import io.clustersecret.controller.copy.CopyKey;
import io.clustersecret.controller.finalizer.NamespaceFinalizers;
import io.clustersecret.controller.leader.Election;
import io.clustersecret.controller.metrics.Metrics;
import io.clustersecret.controller.plan.Planner;
import io.clustersecret.controller.plan.Wanted;
import io.clustersecret.controller.pullsecret.PullSecrets;
import io.clustersecret.controller.queue.Workers;
import io.clustersecret.controller.status.Reporter;
import io.clustersecret.controller.takeover.KopfLeftovers;
import java.time.Clock;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything that exists only while this replica leads, and which change wakes which part of it.
 */
final class Term implements Election.Work, Changes {
  /**
   * The leader's settings.
   *
   * @param finalizable the namespaces that may have our finalizer
   */
  record Options(Settings settings, int workers, Predicate<String> finalizable) {}

  private final Caches caches;
  private final Metrics metrics;
  private final Workers workers;
  private final Confirmations confirmations;
  private final Planner planner;
  private final Copies copies;
  private final NamespaceFinalizers finalizers;
  private final PullSecrets pullSecrets;
  private final KopfLeftovers leftovers;
  private final Reporter reporter;
  private final Thread starter;
  private final AtomicBoolean over = new AtomicBoolean();

  Term(Api shared, Caches caches, Metrics metrics, Options options, Clock clock) {
    // A worker that outlives its term must stay silent, even if we are elected again.
    Api api =
        shared.behind(
            request -> {
              if (over.get()) {
                throw new ApiFailure(ApiFailure.Reason.NotLeader, "this replica's term is over");
              }
            });
    this.caches = caches;
    this.metrics = metrics;
    workers = new Workers(metrics);
    confirmations = new Confirmations(api, options.settings());
    reporter = new Reporter(api, caches, metrics, clock);
    planner = new Planner(api, caches, this::planned);
    copies =
        new Copies(
            api, caches, planner, confirmations, metrics, options.workers(), reporter::changed);
    pullSecrets = new PullSecrets(api, caches, planner, confirmations, metrics, reporter::changed);
    finalizers = new NamespaceFinalizers(api, caches, metrics, options.finalizable());
    leftovers = new KopfLeftovers(api, caches, metrics);
    starter = new Thread(this::startWorkers, "term");
  }

  @Override
  public void start() {
    metrics.startedLeading();
    caches.reportTo(this);
    starter.start();
  }

  private void startWorkers() {
    finalizers.start(workers);
    leftovers.start(workers);
    copies.start(workers);
    planner.start(workers);
    // Copies whose ClusterSecret went while nobody led.
    caches.secrets().owners().forEach(planner::replan);
    pullSecrets.start(workers);
    try {
      copies.readExisting();
    } catch (InterruptedException termIsOver) {
      return;
    }
    // Any sooner, it would count the unread copies as pending, and write that on every restart.
    reporter.start(workers, planner, copies, pullSecrets);
  }

  @Override
  public void stop(Duration grace) throws InterruptedException {
    caches.reportTo(null);
    starter.interrupt();
    starter.join();
    workers.stop(grace);
    over.set(true);
    metrics.stoppedLeading();
  }

  private void planned(Wanted wanted, boolean news) {
    if (news) {
      copies.rollOut(wanted.name());
    }
    pullSecrets.rollOut(wanted);
    reporter.changed(wanted.name());
  }

  @Override
  public void clusterSecret(String name, @Nullable Definition before, @Nullable Definition after) {
    if (after != null) {
      leftovers.check(after);
    }
    reporter.changed(name);
    if (before != null && after != null && before.revision().equals(after.revision())) {
      return;
    }
    confirmations.forget(name);
    planner.replanWithChains(name);
    // Being somebody's source, or a live ClusterSecret's copy, protects a Secret from others.
    Stream.of(before, after)
        .filter(Objects::nonNull)
        .flatMap(d -> d.parsed().sources().stream())
        .forEach(
            source -> {
              checkWriters(source.place());
              finalizers.check(source.place().namespace());
            });
    if (before == null || after == null) {
      List<String> copyNames = caches.secrets().copyNames(name);
      if (!copyNames.isEmpty()) {
        finalizers.checkAll();
      }
      for (String copyName : copyNames) {
        for (String waiting : caches.interests().writersOf(copyName)) {
          copies.rollOut(waiting);
          reporter.changed(waiting);
        }
      }
    }
  }

  @Override
  public void namespace(
      String name, @Nullable KnownNamespace before, @Nullable KnownNamespace after) {
    finalizers.check(name);
    if (before != null && after != null && before.seenAt() == after.seenAt()) {
      return;
    }
    if (after == null) {
      planner.forgetNamespace(name);
    }
    Set<String> concerned = new HashSet<>(caches.secrets().owners());
    for (Definition definition : caches.clusterSecrets().values()) {
      concerned.add(definition.name());
      if (cyclesMayChange(definition, name)) {
        planner.replanWithChains(definition.name());
      }
    }
    concerned.forEach(clusterSecret -> copies.check(new CopyKey(clusterSecret, name)));
    pullSecrets.check(name);
  }

  /**
   * Whether another ClusterSecret writes one of its sources can depend on the namespace's labels.
   */
  private boolean cyclesMayChange(Definition definition, String namespace) {
    for (Source source : definition.parsed().sources()) {
      if (source.place().namespace().equals(namespace)
          && !caches.interests().writersOf(source.place().name()).isEmpty()) {
        return true;
      }
    }
    return false;
  }

  @Override
  public void secret(
      Place place, @Nullable SecretRecord before, @Nullable SecretRecord after, boolean byUs) {
    caches.interests().readersOf(place).forEach(planner::replanWithChains);
    String was = before == null ? null : before.marks().owner();
    String is = after == null ? null : after.marks().owner();
    if (!byUs && was != null) {
      copies.disturbed(
          new CopyKey(was, place.namespace()), after == null ? null : after.marks().editor());
    }
    if (byUs && Objects.equals(was, is) && is != null) {
      return;
    }
    // Its writer looks again by itself, but another may be waiting for the place.
    for (String writer : caches.interests().writersOf(place.name())) {
      if (!byUs || !(writer.equals(was) || writer.equals(is))) {
        copies.check(new CopyKey(writer, place.namespace()));
      }
    }
    if (!byUs && is != null) {
      copies.check(new CopyKey(is, place.namespace()));
    }
    if (is != null) {
      finalizers.check(place.namespace());
    } else if (was != null) {
      finalizers.copyLeft(place.namespace());
    }
    pullSecrets.check(place.namespace());
  }

  @Override
  public void serviceAccount(String namespace) {
    pullSecrets.check(namespace);
  }

  private void checkWriters(Place place) {
    caches
        .interests()
        .writersOf(place.name())
        .forEach(writer -> copies.check(new CopyKey(writer, place.namespace())));
  }
}
