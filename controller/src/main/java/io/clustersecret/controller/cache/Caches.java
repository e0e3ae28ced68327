package io.clustersecret.controller.cache;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.kube.Cache;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.ObjectName;
import io.clustersecret.common.model.Outline;
import io.clustersecret.common.model.Scope;
import io.clustersecret.common.rules.Settings;
import java.time.InstantSource;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What every replica knows of the cluster. The {@link Watches} fill it. */
public final class Caches {
  private static final int MANIFEST_BYTES = 6 << 20;

  private final Interests interests = new Interests();
  private final ObjectIndex objects = new ObjectIndex();
  private final Scope scope;
  private final Map<String, Map<Kind, ObjectFeed>> feedsByPart = new HashMap<>();
  private final ForbiddenNamespaces forbidden = new ForbiddenNamespaces(this::tell);
  private final Registrations registrations;
  private final SizedCache<Edition, ClusterSecret> manifests = new SizedCache<>(MANIFEST_BYTES);
  private final Cache<CachedClusterSecret> clusterSecrets;
  private final Cache<KnownNamespace> namespaces =
      new Cache<>(KnownNamespace::of, this::namespaceChanged);
  private final Cache<Account> accounts = new Cache<>(Account::of, this::accountChanged);
  private final Workloads workloads = new Workloads(this::tell);
  private final Quotas quotas = new Quotas(this::tell);
  private final Pods pods;
  private final ConsumerWatches consumerWatches;
  private final OwnedSecrets revisions;
  private final OwnedSecrets records;
  private final Map<String, Integer> entriesByOwner = new ConcurrentHashMap<>();
  private volatile Consumer<Change> listener = change -> {};
  private volatile Consumer<Outline> outlineListener = outline -> {};

  /** {@code home} is the controller's own namespace. */
  public Caches(Settings settings, String home, InstantSource serverClock) {
    pods = new Pods(serverClock, this::tell);
    consumerWatches =
        new ConsumerWatches(
            settings.restarts(), forbidden, () -> tell(new Change.OfConsumerWatch()));
    revisions =
        new OwnedSecrets(
            home, Marks.REVISION_OF, (owner, removed) -> tell(new Change.OfRevision(owner)));
    records =
        new OwnedSecrets(
            home, Marks.RECORD_OF, (owner, removed) -> tell(new Change.OfRecord(owner, removed)));
    registrations = new Registrations(home, this::tell);
    scope = settings.scope();
    for (String part : scope.parts()) {
      Map<Kind, ObjectFeed> feeds = new EnumMap<>(Kind.class);
      for (Kind kind : Kind.values()) {
        feeds.put(kind, new ObjectFeed(kind, part, objects, interests, this::tell));
      }
      feedsByPart.put(part, feeds);
    }
    clusterSecrets =
        new Cache<>(
            (object, previous) -> CachedClusterSecret.of(object, previous, settings, this::keep),
            this::clusterSecretChanged);
  }

  /** Sets the listener for changes. The watches and the workers call it, so it must not block. */
  public void reportTo(Consumer<Change> next) {
    listener = next;
  }

  /** Sets the listener for each new, valid edition, which may need further watches. */
  void reportOutlinesTo(Consumer<Outline> next) {
    outlineListener = next;
  }

  public Workloads workloads() {
    return workloads;
  }

  public Pods pods() {
    return pods;
  }

  /** Whether the cached users of the objects with this name can be trusted. */
  public WatchState watchOfUsers(ObjectName name) {
    return consumerWatches.stateSince(pods.followedSince(name));
  }

  ConsumerWatches consumerWatches() {
    return consumerWatches;
  }

  public OwnedSecrets revisions() {
    return revisions;
  }

  public OwnedSecrets records() {
    return records;
  }

  public Cache<CachedClusterSecret> clusterSecrets() {
    return clusterSecrets;
  }

  public Cache<KnownNamespace> namespaces() {
    return namespaces;
  }

  public Cache<Account> accounts() {
    return accounts;
  }

  public ObjectIndex objects() {
    return objects;
  }

  /** The feed that covers this namespace, which must be in the scope. */
  public ObjectFeed feed(Kind kind, String namespace) {
    return requireNonNull(requireNonNull(feedsByPart.get(scope.partOf(namespace))).get(kind));
  }

  public Scope scope() {
    return scope;
  }

  public Quotas quotas() {
    return quotas;
  }

  public ForbiddenNamespaces forbidden() {
    return forbidden;
  }

  public Registrations registrations() {
    return registrations;
  }

  public Interests interests() {
    return interests;
  }

  /** The manifest of this edition, with its values; null if the cache had no room to keep it. */
  public @Nullable ClusterSecret manifestOf(CachedClusterSecret cached) {
    return manifests.get(cached.edition());
  }

  public void keep(Edition edition, ClusterSecret manifest) {
    manifests.put(edition, manifest, MemoryUse.of(manifest));
  }

  /** Whether some ServiceAccount has an entry that we added for this ClusterSecret. */
  public boolean hasPullSecretEntries(String clusterSecret) {
    return entriesByOwner.containsKey(clusterSecret);
  }

  /** The ClusterSecrets, present or deleted, with a copy or a pull secret in the namespace. */
  public Set<String> ownersIn(String namespace) {
    Set<String> owners = new HashSet<>(objects.ownersIn(namespace));
    accounts.in(namespace).forEach(account -> owners.addAll(account.owners()));
    return owners;
  }

  private void clusterSecretChanged(
      String name, @Nullable CachedClusterSecret before, @Nullable CachedClusterSecret after) {
    Change.OfClusterSecret change = new Change.OfClusterSecret(name, before, after);
    if (change.isNewEdition()) {
      for (ObjectName dropped : interests.update(name, before, after)) {
        objects.forgetUnmarked(dropped);
        pods.unfollow(dropped);
      }
      Outline outline = after == null ? null : after.outline();
      if (outline != null) {
        if (outline.rollout() != null) {
          pods.follow(outline.target());
        }
        outlineListener.accept(outline);
      }
    }
    if (before != null && change.isNewEdition()) {
      manifests.remove(before.edition());
    }
    tell(change);
  }

  private void namespaceChanged(
      String name, @Nullable KnownNamespace before, @Nullable KnownNamespace after) {
    tell(
        new Change.OfNamespace(
            name, before == null ? null : before.view(), after == null ? null : after.view()));
  }

  private void accountChanged(String key, @Nullable Account before, @Nullable Account after) {
    countEntries(after, 1);
    countEntries(before, -1);
    Account either = requireNonNull(after == null ? before : after);
    tell(new Change.OfAccount(either.namespace(), either.name(), before, after));
  }

  private void countEntries(@Nullable Account account, int change) {
    if (account != null) {
      for (String owner : account.owners()) {
        entriesByOwner.merge(owner, change, (a, b) -> a + b == 0 ? null : a + b);
      }
    }
  }

  private void tell(Change change) {
    listener.accept(change);
  }
}
