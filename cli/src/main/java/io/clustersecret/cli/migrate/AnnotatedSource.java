package io.clustersecret.cli.migrate;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.model.ObjectName;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.rules.PassedOn;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A source whose annotations tell a replicator to push copies of it. */
record AnnotatedSource(Replicator tool, Place source) implements Replication {
  @Override
  public String subject() {
    return source.inWords();
  }

  @Override
  public ObjectName target() {
    return source.objectName();
  }

  @Override
  public Origin origin() {
    return new Origin.Stored(source);
  }

  @Override
  public ReplicatedNamespaces reach(JsonNode metadata) throws Untranslatable {
    return new ReplicatedNamespaces(tool.selection(metadata), List.of());
  }

  @Override
  public PassedOn copiedMetadata(JsonNode metadata) {
    return tool.copiedMetadata(metadata);
  }

  @Override
  public boolean copiesImmutability() {
    return false;
  }

  @Override
  public boolean deletesCopiesWithSource() {
    return true;
  }

  @Override
  public boolean hasMade(JsonNode metadata) {
    return tool.hasPushed(source, metadata);
  }

  @Override
  public boolean isPulledBy(JsonNode metadata) {
    return (source.namespace() + "/" + source.name()).equals(tool.pulls(metadata));
  }

  @Override
  public @Nullable String rule() {
    return null;
  }

  @Override
  public List<String> differences() {
    return List.of();
  }
}
