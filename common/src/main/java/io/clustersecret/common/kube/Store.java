package io.clustersecret.common.kube;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.model.ResourceVersion;
import java.util.List;

/** Where an {@link Informer} puts what it learns. The calls come one at a time, in order. */
public interface Store {
  /** A full list begins; it may be abandoned, and then another begins. */
  void beginList();

  void put(JsonNode object);

  void remove(JsonNode object);

  /** The list is complete: whatever was not put since it began was gone at this version. */
  void endList(ResourceVersion version);

  /** A store that passes each call to this store, and then to the other. */
  default Store and(Store other) {
    List<Store> both = List.of(this, other);
    return new Store() {
      @Override
      public void beginList() {
        both.forEach(Store::beginList);
      }

      @Override
      public void put(JsonNode object) {
        both.forEach(store -> store.put(object));
      }

      @Override
      public void remove(JsonNode object) {
        both.forEach(store -> store.remove(object));
      }

      @Override
      public void endList(ResourceVersion version) {
        both.forEach(store -> store.endList(version));
      }
    };
  }
}
