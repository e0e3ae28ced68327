package io.clustersecret.cli.migrate;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.model.ObjectName;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.rules.PassedOn;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One Secret or ConfigMap that another tool puts into namespaces. It becomes one ClusterSecret. */
interface Replication {
  /**
   * What told the tool to do this, in words. Replications with the same subject are imported
   * together or not at all, since the user can only switch them off together.
   */
  String subject();

  /** The kind and name of the copies. */
  ObjectName target();

  Origin origin();

  /** {@code metadata} is the original's. */
  ReplicatedNamespaces reach(JsonNode metadata) throws Untranslatable;

  /** What the tool copies of the original's labels and annotations. */
  PassedOn copiedMetadata(JsonNode metadata);

  /** Whether an immutable original gives immutable copies. */
  boolean copiesImmutability();

  boolean deletesCopiesWithSource();

  /** Whether the object with this metadata, which has the target's name, is the tool's copy. */
  boolean hasMade(JsonNode metadata);

  /** Whether that object asks the tool to fill it from the same source. */
  boolean isPulledBy(JsonNode metadata);

  /** Kyverno's policy and rule, as {@code POLICY/RULE}; null for another tool. */
  @Nullable String rule();

  /** How the ClusterSecret will behave otherwise than the tool. */
  List<String> differences();

  /** Where the original is. */
  sealed interface Origin {
    Set<Place> places();

    record Stored(Place source) implements Origin {
      @Override
      public Set<Place> places() {
        return Set.of(source);
      }
    }

    /** {@code object} is a Secret or a ConfigMap as a policy spells it out. */
    record Inline(JsonNode object) implements Origin {
      @Override
      public Set<Place> places() {
        return Set.of();
      }

      @Override
      public String toString() {
        return "inline data";
      }
    }
  }
}
