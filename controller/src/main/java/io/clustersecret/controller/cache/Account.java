package io.clustersecret.controller.cache;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.model.Interner;
import io.clustersecret.common.model.ListManagers;
import io.clustersecret.common.model.PullSecretEntries;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.time.Moment;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** A ServiceAccount in the cache. */
public record Account(
    String namespace,
    String name,
    ResourceVersion version,
    PullSecretEntries entries,
    ListManagers managers,
    Moment seenAt) {

  static Account of(JsonNode object, @Nullable Account previous) {
    ResourceVersion version = ResourceVersion.of(object);
    if (previous != null && previous.version.equals(version)) {
      return previous;
    }
    JsonNode metadata = object.path("metadata");
    return new Account(
        metadata.path("namespace").asText().intern(),
        metadata.path("name").asText().intern(),
        version,
        Interner.intern(PullSecretEntries.of(object)),
        Interner.intern(ListManagers.of(object)),
        Moment.now());
  }

  /** The ClusterSecrets for which we added an entry. */
  public Collection<String> owners() {
    return entries.added().values();
  }

  /** Whether, because of us, a server-side apply of its {@code imagePullSecrets} would conflict. */
  public boolean wouldConflict() {
    return managers.wouldConflict(entries);
  }

  /** Its key in the cache. */
  public String key() {
    return namespace + "/" + name;
  }

  public String path() {
    return Paths.namespace(namespace) + "/serviceaccounts/" + name;
  }
}
