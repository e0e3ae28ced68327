package io.clustersecret.cli.migrate;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.model.OtherReplicators;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.rules.PassedOn;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A tool that annotations steer, and what they mean. Each method takes an object's metadata. */
enum Replicator {
  reflector(OtherReplicators.REFLECTOR),
  replicator(OtherReplicators.REPLICATOR),
  kubed(OtherReplicators.KUBED);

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
  List<SelectionTerm> selection(JsonNode metadata) throws Untranslatable {
    return switch (this) {
      case reflector ->
          SelectionTerm.both(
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
                ? SelectionTerm.ALL
                : Selectors.read(get(metadata, "sync")));
      }
    };
  }

  /** What the tool copies of the source's own labels and annotations. */
  PassedOn copiedMetadata(JsonNode metadata) {
    PassedOn all = CopiedMetadata.of(metadata);
    // kubernetes-replicator strips the labels whatever that annotation's value is.
    boolean labels = this == kubed || (this == replicator && !has(metadata, "strip-labels"));
    return new PassedOn(
        labels ? all.labels() : Map.of(), this == kubed ? all.annotations() : Map.of());
  }

  private List<SelectionTerm> patternsOrSelector(JsonNode metadata, String annotation)
      throws Untranslatable {
    List<SelectionTerm> terms = new ArrayList<>();
    if (!get(metadata, annotation).isEmpty()) {
      terms.add(Patterns.ofReflector(get(metadata, annotation)));
    }
    if (!get(metadata, annotation + "-selector").isEmpty()) {
      terms.add(Selectors.read(get(metadata, annotation + "-selector")));
    }
    return terms.isEmpty() ? List.of(SelectionTerm.ALL) : terms;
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
