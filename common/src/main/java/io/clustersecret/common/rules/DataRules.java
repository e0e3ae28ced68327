package io.clustersecret.common.rules;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.SecretData;
import io.clustersecret.common.model.Source;
import io.clustersecret.common.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads where a ClusterSecret's data comes from: data, stringData, valueFrom and sources. */
final class DataRules {
  private static final String VALUE_FROM = "valueFrom";
  private static final int MAX_SOURCES = 32;
  private static final int MAX_KEYS = 1000;

  /**
   * The admission review of an update must fit the webhook's size limit. It holds each key four
   * times: in the old and the new object, and in the managedFields of each.
   */
  private static final int MAX_INLINE_KEYS = 10_000;

  private final Field root;
  private final Settings settings;
  private final List<Problem> problems;
  private final List<Source> sources = new ArrayList<>();
  private final Layers inline = new Layers();
  private final Set<String> unreadable = new HashSet<>();

  /** How many sources the manifest names, whether or not they can be read. */
  private final int namedSources;

  DataRules(Field root, Kind kind, Settings settings, List<Problem> problems) {
    this.settings = settings;
    this.root = root;
    this.problems = problems;
    Field data = root.get("data");
    Field stringData = root.get("stringData");
    Field listed = root.get("sources");
    Map<String, Field> encoded = data.entries();
    // If valueFrom holds a string, it is an ordinary key and not a reference.
    boolean refers = encoded.containsKey(VALUE_FROM) && !data.get(VALUE_FROM).node().isTextual();
    if (refers) {
      encoded.remove(VALUE_FROM);
      readValueFrom(data.get(VALUE_FROM), encoded.keySet());
    } else {
      readValues(data, encoded, DataRules::readBase64);
    }
    readValues(
        stringData,
        stringData.entries(),
        (key, entry) -> readText(key, entry).map(text -> text.getBytes(UTF_8)));
    listed.items(MAX_SOURCES).forEach(this::readSource);

    int keys = encoded.size() + stringData.node().size();
    if (keys > MAX_INLINE_KEYS) {
      data.reject(
          "has "
              + keys
              + " keys with stringData, and the limit is "
              + MAX_INLINE_KEYS
              + "; split it up");
    }
    problems.addAll(inline.problems());
    problems.addAll(SecretRules.checkSize(inline.data(), kind));
    boolean notAList = listed.isPresent() && !listed.node().isArray();
    namedSources = (refers ? 1 : 0) + (notAList ? 1 : listed.node().size());
  }

  List<Source> sources() {
    return List.copyOf(sources);
  }

  SecretData inline() {
    return inline.data();
  }

  /** The keys that computed values can read; null if only the sources themselves can tell. */
  @Nullable Set<String> keys() {
    Set<String> keys = new HashSet<>(inline.data().keys());
    keys.addAll(unreadable);
    for (Source source : sources) {
      if (source.keys() == null) {
        return null;
      }
      keys.addAll(source.givenKeys(List.of()));
    }
    return sources.size() == namedSources ? keys : null;
  }

  /** With no source, the manifest alone must give what the type needs. */
  void checkAgainst(String type, Set<String> computedKeys) {
    if (namedSources > 0) {
      return;
    }
    Field data = root.get("data");
    Field stringData = root.get("stringData");
    if (data.node().isObject() || stringData.node().isObject() || !computedKeys.isEmpty()) {
      Map<String, byte[]> known = new HashMap<>();
      inline.data().forEach(known::put);
      known.keySet().removeAll(computedKeys);
      Set<String> unknown = new HashSet<>(unreadable);
      unknown.addAll(computedKeys);
      problems.addAll(SecretRules.checkType(type, new SecretData(known), unknown));
    } else if (!data.isPresent() && !stringData.isPresent() && !root.get("spec").isPresent()) {
      data.reject("there is no data; give data, stringData, data.valueFrom or sources");
    }
  }

  private void readValues(
      Field map, Map<String, Field> entries, BiFunction<String, Field, Optional<byte[]>> reader) {
    Map<String, byte[]> values = new HashMap<>();
    entries.forEach(
        (key, entry) -> {
          Syntax.DATA_KEY.checkKey(entry, key);
          reader
              .apply(key, entry)
              .ifPresentOrElse(value -> values.put(key, value), () -> unreadable.add(key));
        });
    inline.add(map.path(), new SecretData(values));
  }

  private static Optional<byte[]> readBase64(String key, Field entry) {
    // Quotes alone would be bad advice: "5432" and "true" are valid base64, of something else.
    if (entry.node().isNumber() || entry.node().isBoolean()) {
      entry.reject(
          "must be base64, but YAML read it as "
              + entry.typeInWords()
              + "; for plain text, move it to stringData and put it in quotes");
      return Optional.empty();
    }
    return readText(key, entry).flatMap(text -> ServerBase64.decode(text, entry::reject));
  }

  private static Optional<String> readText(String key, Field entry) {
    boolean misplacedReference =
        entry.node().isObject()
            && (entry.node().has(VALUE_FROM)
                || entry.node().has("secretKeyRef")
                || key.equals("secretKeyRef"));
    if (misplacedReference) {
      entry.reject(
          "must be a string; to take data from a Secret, write data.valueFrom.secretKeyRef, or use"
              + " sources");
      return Optional.empty();
    }
    return entry.entryValue();
  }

  private void readValueFrom(Field valueFrom, Set<String> otherKeys) {
    if (!otherKeys.isEmpty()) {
      valueFrom.reject(
          "cannot stand beside other keys in data; check their indentation, or use sources to"
              + " combine a Secret with values of your own");
    }
    if (!root.get("sources").node().isEmpty()) {
      valueFrom.reject("cannot be used together with sources; make it an item of sources");
    }
    Field reference = valueFrom.get("secretKeyRef");
    if (valueFrom.node().has("configMapKeyRef")) {
      valueFrom
          .get("configMapKeyRef")
          .reject(
              "valueFrom takes only a Secret; for a ConfigMap, write an item of sources with configMapRef");
      return;
    }
    if (valueFrom.isAbsentOrObjectOf("secretKeyRef")) {
      readPlace(Kind.SECRET, reference, "name", "namespace", "keys")
          .ifPresent(
              place ->
                  sources.add(
                      new Source(
                          reference.path(),
                          place,
                          readKeys(
                              reference.get("keys"),
                              key -> key.requiredText("is empty; name a key")),
                          Map.of(),
                          Source.Need.OBJECT)));
    }
  }

  private void readSource(Field item) {
    if (!item.isAbsentOrObjectOf("secretRef", "configMapRef", "keys", "rename", "optional")) {
      return;
    }
    Optional<Place> place = readReference(item);
    List<String> keys = readKeys(item.get("keys"), Syntax.DATA_KEY::read);
    if (item.get("keys").isEmptyList()) {
      item.get("keys")
          .reject("is empty, so nothing would be taken; name keys, or leave it out for all");
    }
    Map<String, String> rename = readRename(item.get("rename"), keys);
    Source.Need need =
        item.get("optional").flag() ? Source.Need.NOTHING : Source.Need.OBJECT_AND_KEYS;
    place.ifPresent(p -> sources.add(new Source(item.path(), p, keys, rename, need)));
  }

  private Optional<Place> readReference(Field item) {
    Field configMap = item.get("configMapRef");
    if (!item.node().has("configMapRef")
        || (!configMap.isPresent() && item.get("secretRef").isPresent())) {
      return readPlace(Kind.SECRET, item.get("secretRef"), "name", "namespace", "cluster");
    }
    if (item.get("secretRef").isPresent()) {
      item.reject("has both secretRef and configMapRef; make each an item of its own");
    }
    ConfigMapRules.requireEnabled(configMap, settings);
    return readPlace(Kind.CONFIG_MAP, configMap, "name", "namespace", "cluster");
  }

  private Optional<Place> readPlace(Kind kind, Field reference, String... fields) {
    if (!reference.isPresent()) {
      reference.reject("is missing; give the source's name and namespace under it");
    }
    if (!reference.isObjectOf(fields)) {
      return Optional.empty();
    }
    Optional<String> name = Syntax.NAME.read(reference.get("name"));
    Optional<String> namespace = Syntax.NAMESPACE.read(reference.get("namespace"));
    if (reference.node().has("cluster") && List.of(fields).contains("cluster")) {
      // Refuse an empty cluster name. If it counted as absent, we would share the local Secret of
      // that name instead.
      return Syntax.NAME
          .read(reference.get("cluster"))
          .flatMap(
              cluster -> namespace.flatMap(ns -> name.map(n -> new Place(kind, ns, n, cluster))));
    }
    if (namespace.isPresent() && !settings.scope().contains(namespace.get())) {
      reference
          .get("namespace")
          .reject(
              Text.quote(namespace.get())
                  + " cannot be read, since "
                  + settings.scope().limitInWords()
                  + "; move the source, or add its namespace to the chart's namespaces");
    }
    return namespace.flatMap(ns -> name.map(n -> new Place(kind, ns, n)));
  }

  private static @Nullable List<String> readKeys(
      Field keys, Function<Field, Optional<String>> reader) {
    if (!keys.isPresent()) {
      return null;
    }
    return keys.items(MAX_KEYS).stream().flatMap(key -> reader.apply(key).stream()).toList();
  }

  private static Map<String, String> readRename(Field field, @Nullable List<String> keys) {
    Map<String, String> rename = new HashMap<>();
    Map<String, Field> entries = field.entries();
    Set<String> taken = new HashSet<>(keys == null ? List.of() : keys);
    taken.removeAll(entries.keySet());
    entries.forEach(
        (from, entry) -> {
          if (Syntax.DATA_KEY.checkKey(entry, from) && keys != null && !keys.contains(from)) {
            entry.reject(
                "is not among keys; add it there, under the name that it has in the source");
            return;
          }
          Syntax.DATA_KEY
              .read(entry)
              .ifPresent(
                  to -> {
                    if (!taken.add(to)) {
                      entry.reject("two keys of this source would be named " + Text.quote(to));
                    }
                    rename.put(from, to);
                  });
        });
    return Map.copyOf(rename);
  }
}
