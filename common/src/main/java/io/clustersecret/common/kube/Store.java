package io.clustersecret.common.kube;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.model.ResourceVersion;

/** Where an {@link Informer} puts what it learns. All calls come from its one thread, in order. */
public interface Store {
  /** A full list begins; it may be abandoned, and then another begins. */
  void beginList();

  void put(JsonNode object);

  void remove(JsonNode object);

  /** The list is complete: whatever was not put since it began was gone at this version. */
  void endList(ResourceVersion version);
}
