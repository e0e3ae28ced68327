package io.clustersecret.cli.migrate;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.model.OtherReplicators;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.Scope;
import io.clustersecret.common.rules.PassedOn;
import io.clustersecret.common.rules.Settings;
import io.clustersecret.common.text.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Another tool, and what its annotations mean. Each method takes an object's metadata. */
enum Replicator {
  reflector(OtherReplicators.REFLECTOR),
  replicator(OtherReplicators.REPLICATOR),
  kubed(OtherReplicators.KUBED);

  /** Blocks no label prefix. {@link PassedOn} still leaves out other tools' tracking keys. */
  private static final Settings NO_BLOCKED_LABELS =
      new Settings(false, List.of(), true, true, true, Scope.CLUSTER);

  private final String prefix;

  Replicator(String prefix) {
    this.prefix = prefix;
  }

  /** Whether the tool pushes copies of this object. */
  boolean pushes(JsonNode metadata) {
    return switch (this) {
      case reflector ->
          isTrue(metadata, "reflection-allowed")
              && isTrue(metadata, "reflection-auto-enabled")
              && !has(metadata, "reflects");
      case replicator ->
          (has(metadata, "replicate-to") || has(metadata, "replicate-to-matching"))
              && !has(metadata, "replicate-from");
      case kubed -> has(metadata, "sync") || has(metadata, "sync-contexts");
    };
  }

  /**
   * The source that this object asks the tool to fill it from, which makes the object a stub. Null
   * if it asks for none.
   */
  @Nullable String pulls(JsonNode metadata) {
    return switch (this) {
      case reflector ->
          has(metadata, "reflects") && !isTrue(metadata, "auto-reflects")
              ? get(metadata, "reflects")
              : null;
      case replicator -> has(metadata, "replicate-from") ? get(metadata, "replicate-from") : null;
      case kubed -> null;
    };
  }

  /** Whether this object, which has the source's name, is a copy that the tool pushed. */
  boolean hasPushed(Place source, JsonNode metadata) {
    return switch (this) {
      case reflector ->
          isTrue(metadata, "auto-reflects")
              && get(metadata, "reflects").equals(source.namespace() + "/" + source.name());
      case replicator ->
          has(metadata, "replicated-from-version") && !has(metadata, "replicate-from");
      case kubed ->
          metadata
              .path("labels")
              .path(prefix + "origin.namespace")
              .asText()
              .equals(source.namespace());
    };
  }

  /** The namespaces that get a copy of this source. */
  List<Term> selection(JsonNode metadata) throws Untranslatable {
    return switch (this) {
      case reflector ->
          Term.both(
              patternsOrSelector(metadata, "reflection-allowed-namespaces"),
              patternsOrSelector(metadata, "reflection-auto-namespaces"));
      case replicator ->
          has(metadata, "replicate-to-matching")
              ? List.of(
                  Patterns.ofReplicator(get(metadata, "replicate-to")),
                  Selectors.read(get(metadata, "replicate-to-matching")))
              : List.of(Patterns.ofReplicator(get(metadata, "replicate-to")));
      case kubed -> {
        if (has(metadata, "sync-contexts")) {
          throw new Untranslatable(
              "sync-contexts writes to other clusters, which a ClusterSecret never does");
        }
        yield List.of(
            get(metadata, "sync").equals("true")
                ? Term.ALL
                : Selectors.read(get(metadata, "sync")));
      }
    };
  }

  /** What the tool copies of the source's own labels and annotations. */
  PassedOn copiedMetadata(JsonNode metadata) {
    PassedOn all = PassedOn.of(Json.object().set("metadata", metadata), NO_BLOCKED_LABELS);
    // kubernetes-replicator strips the labels whatever that annotation's value is.
    boolean labels = this == kubed || (this == replicator && !has(metadata, "strip-labels"));
    return new PassedOn(
        labels ? harmless(all.labels()) : Map.of(),
        this == kubed ? harmless(all.annotations()) : Map.of());
  }

  /**
   * Removes the keys that would make a replicator act on the copies, and the last-applied
   * annotations, which hold a manifest with its values.
   */
  private static Map<String, String> harmless(Map<String, String> entries) {
    Map<String, String> kept = new TreeMap<>(entries);
    kept.keySet()
        .removeIf(
            key ->
                key.contains("last-applied")
                    || Stream.of(values()).anyMatch(tool -> key.startsWith(tool.prefix)));
    return kept;
  }

  private List<Term> patternsOrSelector(JsonNode metadata, String annotation)
      throws Untranslatable {
    List<Term> terms = new ArrayList<>();
    if (!get(metadata, annotation).isEmpty()) {
      terms.add(Patterns.ofReflector(get(metadata, annotation)));
    }
    if (!get(metadata, annotation + "-selector").isEmpty()) {
      terms.add(Selectors.read(get(metadata, annotation + "-selector")));
    }
    return terms.isEmpty() ? List.of(Term.ALL) : terms;
  }

  private boolean has(JsonNode metadata, String annotation) {
    return metadata.path("annotations").has(prefix + annotation);
  }

  private String get(JsonNode metadata, String annotation) {
    return metadata.path("annotations").path(prefix + annotation).asText();
  }

  private boolean isTrue(JsonNode metadata, String annotation) {
    return get(metadata, annotation).strip().equalsIgnoreCase("true");
  }
}
