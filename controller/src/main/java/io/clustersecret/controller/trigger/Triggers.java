package io.clustersecret.controller.trigger;

import io.clustersecret.common.copy.CachedObject;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.ObjectName;
import io.clustersecret.common.model.Outline;
import io.clustersecret.common.model.Place;
import io.clustersecret.controller.cache.Account;
import io.clustersecret.controller.cache.CachedClusterSecret;
import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.cache.Change;
import io.clustersecret.controller.cache.KnownNamespace;
import io.clustersecret.controller.outcome.CopyKey;
import io.clustersecret.controller.outcome.Outcomes;
import io.clustersecret.controller.takeover.KopfLeftovers;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Maps a change to the keys that it can affect, and to no others. It only reads the caches and the
 * outcomes.
 */
public final class Triggers {
  private final Caches caches;
  private final Outcomes outcomes;
  private final BiPredicate<Outline, String> mayMatchName;

  /** {@code mayMatchName} may answer true without trying the patterns. */
  public Triggers(Caches caches, Outcomes outcomes, BiPredicate<Outline, String> mayMatchName) {
    this.caches = caches;
    this.outcomes = outcomes;
    this.mayMatchName = mayMatchName;
  }

  public List<Task> of(Change change) {
    List<Task> tasks = new ArrayList<>();
    if (change instanceof Change.OfObject object) {
      object(object, tasks);
    } else if (change instanceof Change.OfNamespace namespace) {
      namespace(namespace, tasks);
    } else if (change instanceof Change.OfClusterSecret clusterSecret) {
      clusterSecret(clusterSecret, tasks);
    } else if (change instanceof Change.OfConsumer consumer) {
      consumer.uses().stream()
          .flatMap(used -> caches.interests().writersOf(used).stream())
          .forEach(name -> tasks.add(new Task.CheckRollout(name)));
    } else if (change instanceof Change.OfConsumerWatch) {
      caches.clusterSecrets().values().stream()
          .filter(cached -> cached.rollout() != null)
          .forEach(cached -> tasks.add(new Task.CheckRollout(cached.name())));
    } else if (change instanceof Change.OfRevision revision) {

      tasks.add(new Task.CheckRollout(revision.clusterSecret()));
    } else if (change instanceof Change.OfRecord record) {
      record(record, tasks);
    } else if (change instanceof Change.OfRights rights) {
      rights(rights.namespace(), tasks);
    } else if (change instanceof Change.OfQuota quota) {
      // A synced copy would count as pending meanwhile, and its ClusterSecret as not Ready.
      syncIn(quota.namespace(), outcomes.unfinishedIn(quota.namespace()), tasks);
    } else if (change instanceof Change.OfRegistration registration) {
      caches.interests().sources().stream()
          .filter(source -> registration.cluster().equals(source.cluster()))
          .forEach(source -> replanReaders(source, tasks));
    } else {
      account((Change.OfAccount) change, tasks);
    }
    return tasks;
  }

  private void clusterSecret(Change.OfClusterSecret change, List<Task> tasks) {
    String name = change.name();
    CachedClusterSecret before = change.before();
    CachedClusterSecret after = change.after();
    if (after != null && KopfLeftovers.areOn(after)) {
      tasks.add(new Task.ClearKopf(name));
    }
    tasks.add(new Task.Report(name));
    if (!change.isNewEdition()) {
      return;
    }
    tasks.add(new Task.Replan(name));
    // A source is protected from Replace, and a copy that is its owner's source needs no finalizer.
    Set<Place> read = before == null ? Set.of() : before.sources();
    Set<Place> reads = after == null ? Set.of() : after.sources();
    Stream.concat(read.stream(), reads.stream())
        .filter(source -> !source.isRemote() && read.contains(source) != reads.contains(source))
        .forEach(source -> protectionChanged(source, name, tasks));
    if (before == null || after == null) {
      // A copy's protection and its need of the finalizer also depend on whether its ClusterSecret
      // exists.
      List<ObjectName> copyNames = caches.objects().copyNames(name);
      for (String namespace : outcomes.namespacesOf(name)) {
        copyNames.forEach(copy -> protectionChanged(copy.in(namespace), name, tasks));
      }
    }
  }

  /** The planner makes a missing record again, and deletes one that has lost its owner. */
  private void record(Change.OfRecord change, List<Task> tasks) {
    String name = change.clusterSecret();
    CachedClusterSecret owner = caches.clusterSecrets().get(name);
    String uid = owner == null ? "" : owner.edition().uid();
    tasks.add(new Task.CheckRollout(name));
    if ((change.removed() && owner != null)
        || caches.records().of(name).stream().anyMatch(entry -> !entry.ownerUid().equals(uid))) {
      tasks.add(new Task.Replan(name));
    }
  }

  private void protectionChanged(Place place, String by, List<Task> tasks) {
    tasks.add(checkFinalizer(place.namespace(), Task.When.AFTER_THE_COPIES));
    for (CopyKey key : wanting(place)) {
      if (!key.clusterSecret().equals(by)) {
        tasks.add(new Task.SyncCopy(key, false));
      }
    }
  }

  private void namespace(Change.OfNamespace change, List<Task> tasks) {
    String name = change.name();
    NamespaceView before = change.before();
    NamespaceView after = change.after();
    if (before != null && after != null && before.hasFinalizer() && !after.hasFinalizer()) {
      tasks.add(new Task.NoteLostFinalizer(name));
    }
    if (after != null) {
      tasks.add(checkFinalizer(name, Task.When.AFTER_THE_COPIES));
    }
    Set<String> concerned = new LinkedHashSet<>();
    boolean cyclesMayChange = true;
    if (before == null
        || after == null
        || !before.uid().equals(after.uid())
        || before.phase() != after.phase()) {
      concerned.addAll(outcomes.clusterSecretsIn(name));
      if (after != null) {
        // The watch of Secrets may have shown its copies before the namespace was known.
        concerned.addAll(caches.ownersIn(name));
        selecting(outline -> !after.isTerminating() && admits(outline, after), name, concerned);
      }
    } else if (!before.labels().equals(after.labels())
        || !before.exclusions().equals(after.exclusions())) {
      selecting(outline -> !treatsAlike(outline, before, after), name, concerned);
      cyclesMayChange = !concerned.isEmpty();
    } else {
      return;
    }
    concerned.forEach(each -> tasks.add(new Task.SyncCopy(new CopyKey(each, name), true)));
    if (cyclesMayChange) {
      // Whether another ClusterSecret writes a source here depends on what it selects.
      for (Place source : sourcesIn(name)) {
        if (!caches.interests().writersOf(source.objectName()).isEmpty()) {
          replanReaders(source, tasks);
        }
      }
    }
  }

  private void rights(String namespace, List<Task> tasks) {
    tasks.addAll(of(new Change.OfConsumerWatch()));
    tasks.add(checkFinalizer(namespace, Task.When.AFTER_THE_COPIES));
    syncIn(namespace, outcomes.clusterSecretsIn(namespace), tasks);
    sourcesIn(namespace).forEach(source -> replanReaders(source, tasks));
  }

  private static void syncIn(String namespace, List<String> clusterSecrets, List<Task> tasks) {
    for (String name : clusterSecrets) {
      tasks.add(new Task.SyncCopy(new CopyKey(name, namespace), true));
    }
  }

  private List<Place> sourcesIn(String namespace) {
    return caches.interests().sources().stream()
        .filter(source -> !source.isRemote() && source.namespace().equals(namespace))
        .toList();
  }

  /** Adds the ClusterSecrets that pass the cheap test, and whose patterns may match the name. */
  private void selecting(Predicate<Outline> cheapTest, String namespace, Set<String> into) {
    for (CachedClusterSecret cached : caches.clusterSecrets().values()) {
      Outline outline = cached.outline();
      if (outline != null && cheapTest.test(outline) && mayMatchName.test(outline, namespace)) {
        into.add(cached.name());
      }
    }
  }

  private static boolean treatsAlike(Outline outline, NamespaceView one, NamespaceView other) {
    boolean admitted = admits(outline, one);
    if (admitted != admits(outline, other)) {
      return false;
    }
    // With stages, labels also decide which revision a namespace gets. The older revision's
    // selection is not in the outline, so any change of labels may matter.
    return !admitted
        || (outline.stages().isEmpty() && outline.selection().termsTreatAlike(one, other));
  }

  private static boolean admits(Outline outline, NamespaceView namespace) {
    return outline.scope().contains(namespace.name())
        && outline.selection().objectionToMetadata(outline.name(), namespace) == null;
  }

  private void object(Change.OfObject change, List<Task> tasks) {
    Place place = change.place();
    CachedObject before = change.before();
    CachedObject after = change.after();
    replanReaders(place, tasks);
    String was = before == null ? null : before.marks().owner();
    String is = after == null ? null : after.marks().owner();
    boolean sameOwner = Objects.equals(was, is);
    if (change.byUs() && is != null && sameOwner) {
      if (!Objects.equals(referenceOf(before), referenceOf(after))) {
        tasks.add(checkFinalizer(place.namespace(), Task.When.AFTER_THE_COPIES));
      }
      return;
    }
    // The key that made this write needs no task: its worker checks the namespace again.
    String writer = !change.byUs() ? null : is != null ? is : was;
    Set<CopyKey> concerned = new LinkedHashSet<>(wanting(place));
    Stream.of(was, is)
        .filter(Objects::nonNull)
        .forEach(owner -> concerned.add(new CopyKey(owner, place.namespace())));
    for (CopyKey key : concerned) {
      if (!change.byUs() && key.clusterSecret().equals(was)) {
        if (before != null && after == null) {
          tasks.add(new Task.NoteDeletedCopy(key, place, before));
        }
        tasks.add(new Task.Repair(key, after == null ? null : after.marks().editor()));
      } else if (!key.clusterSecret().equals(writer)) {
        tasks.add(new Task.SyncCopy(key, true));
      }
    }
    if (is != null || was != null) {
      // If someone else removed the copy of an existing ClusterSecret, a repair will follow.
      boolean mayReturn =
          is == null && was != null && !change.byUs() && caches.clusterSecrets().get(was) != null;
      Task.When when = mayReturn ? Task.When.ONCE_SETTLED : Task.When.AFTER_THE_COPIES;
      tasks.add(checkFinalizer(place.namespace(), when));
    }
  }

  private void account(Change.OfAccount change, List<Task> tasks) {
    Account before = change.before();
    Account after = change.after();
    if (after != null && after.wouldConflict()) {
      tasks.add(new Task.GiveUpList(after.key()));
    }
    if (before != null && after != null && !before.entries().equals(after.entries())) {
      for (String owner : before.owners()) {
        CopyKey key = new CopyKey(owner, change.namespace());
        tasks.add(new Task.NoteChangedEntries(key, change.name(), after.managers().other()));
      }
    }
    Set<String> concerned = new LinkedHashSet<>();
    Stream.of(before, after)
        .filter(Objects::nonNull)
        .forEach(account -> concerned.addAll(account.owners()));
    for (String name : caches.interests().withPullSecrets()) {
      if (outcomes.isInvolved(new CopyKey(name, change.namespace()))) {
        concerned.add(name);
      }
    }
    concerned.forEach(
        name -> tasks.add(new Task.SyncCopy(new CopyKey(name, change.namespace()), true)));
  }

  /** The pairs that have or want a copy at this place. */
  private List<CopyKey> wanting(Place place) {
    return caches.interests().writersOf(place.objectName()).stream()
        .map(writer -> new CopyKey(writer, place.namespace()))
        .filter(outcomes::isInvolved)
        .toList();
  }

  private void replanReaders(Place source, List<Task> tasks) {
    caches.interests().readersOf(source).forEach(reader -> tasks.add(new Task.Replan(reader)));
  }

  private Task checkFinalizer(String name, Task.When usually) {
    KnownNamespace namespace = caches.namespaces().get(name);
    boolean waits = namespace != null && namespace.view().isTerminating();
    return new Task.CheckFinalizer(name, waits ? Task.When.AT_ONCE : usually);
  }

  private static @Nullable String referenceOf(@Nullable CachedObject object) {
    return object == null ? null : object.marks().referenceUid();
  }
}
