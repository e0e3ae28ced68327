package io.clustersecret.common.kube;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.model.Scope;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/**
 * A store of small immutable views of objects, by name, or by "namespace/name" if they have one.
 */
public final class Cache<T> implements Store {
  /** Makes the view of an object. It may reuse parts of the view that it replaces. */
  public interface Viewer<T> {
    T view(JsonNode object, @Nullable T previous);
  }

  /** Told of each change, after it is made. */
  public interface Listener<T> {
    void changed(String key, @Nullable T before, @Nullable T after);
  }

  private final ConcurrentNavigableMap<String, T> views = new ConcurrentSkipListMap<>();
  private final Viewer<T> viewer;
  private final Listener<T> listener;
  private final Store whole = part(Scope.EVERYWHERE);

  public Cache(Viewer<T> viewer, Listener<T> listener) {
    this.viewer = viewer;
    this.listener = listener;
  }

  public @Nullable T get(String key) {
    return views.get(key);
  }

  /** Live, and in the order of the keys. */
  public Collection<T> values() {
    return Collections.unmodifiableCollection(views.values());
  }

  public Collection<T> in(String namespace) {
    return Collections.unmodifiableCollection(viewsIn(namespace).values());
  }

  /** For the informer of one namespace, whose lists leave the other namespaces' views alone. */
  public Store part(String namespace) {
    return new Store() {
      private Set<String> unlisted = new HashSet<>();

      @Override
      public void beginList() {
        unlisted =
            new HashSet<>(
                (namespace.equals(Scope.EVERYWHERE) ? views : viewsIn(namespace)).keySet());
      }

      @Override
      public void put(JsonNode object) {
        String key = keyOf(object);
        unlisted.remove(key);
        store(key, object);
      }

      @Override
      public void remove(JsonNode object) {
        drop(keyOf(object));
      }

      @Override
      public void endList(ResourceVersion version) {
        unlisted.forEach(Cache.this::drop);
        unlisted = new HashSet<>();
      }
    };
  }

  @Override
  public void beginList() {
    whole.beginList();
  }

  @Override
  public void put(JsonNode object) {
    whole.put(object);
  }

  @Override
  public void remove(JsonNode object) {
    whole.remove(object);
  }

  @Override
  public void endList(ResourceVersion version) {
    whole.endList(version);
  }

  private Map<String, T> viewsIn(String namespace) {
    // "0" is the character after "/".
    return views.subMap(namespace + "/", namespace + "0");
  }

  private void store(String key, JsonNode object) {
    T before = views.get(key);
    T after = viewer.view(object, before);
    if (!after.equals(before)) {
      views.put(key, after);
      listener.changed(key, before, after);
    }
  }

  private void drop(String key) {
    T before = views.remove(key);
    if (before != null) {
      listener.changed(key, before, null);
    }
  }

  private static String keyOf(JsonNode object) {
    JsonNode metadata = object.path("metadata");
    String namespace = metadata.path("namespace").asText("");
    String name = metadata.path("name").asText();
    return namespace.isEmpty() ? name.intern() : namespace + "/" + name;
  }
}
