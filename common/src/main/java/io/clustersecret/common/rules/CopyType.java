package io.clustersecret.common.rules;

import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.SecretData;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The type of a ClusterSecret's copies. Changing a Secret's type means deleting it, so a manifest
 * that gives no type never has that done for a type that merely suits better.
 *
 * @param created the type of a new copy
 * @param kept the other types that a copy may keep
 */
public record CopyType(String created, Set<String> kept) {
  /** The types on which Kubernetes itself acts, and which a copy therefore needs to work. */
  private static final List<String> INHERITED =
      List.of(SecretRules.DOCKER_CONFIG, SecretRules.LEGACY_DOCKER_CONFIG, SecretRules.TLS);

  /** {@code sourceType} is that of all the sources; empty if they differ. */
  public static CopyType of(ClusterSecret clusterSecret, SecretData values, String sourceType) {
    if (!clusterSecret.inheritsType()) {
      return new CopyType(clusterSecret.type(), Set.of());
    }
    Set<String> fitting = new HashSet<>(Set.of(SecretRules.OPAQUE));
    INHERITED.stream()
        .filter(type -> SecretRules.checkType(type, values, Set.of()).isEmpty())
        .forEach(fitting::add);
    String created = fitting.contains(sourceType) ? sourceType : SecretRules.OPAQUE;
    fitting.remove(created);
    return new CopyType(created, Set.copyOf(fitting));
  }
}
