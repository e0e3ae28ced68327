package io.clustersecret.cli.migrate;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.copy.ObjectRecord;
import io.clustersecret.common.desire.Action;
import io.clustersecret.common.desire.Decision;
import io.clustersecret.common.desire.Facts;
import io.clustersecret.common.desire.Payload;
import io.clustersecret.common.desire.Plan;
import io.clustersecret.common.desire.Supply;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.SecretData;
import io.clustersecret.common.text.Text;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * What a translation would do to the objects that exist, by the controller's own decision. No I/O.
 */
final class Comparison {
  private final Replicator tool;
  private final Place source;
  private final SecretData data;
  private final Plan plan;
  private final Map<String, NamespaceView> namespaces;
  private final Set<Place> anyonesSources;
  private final Set<String> occupied = new HashSet<>();

  /** The namespaces for each remark. */
  private final Map<Remark, SortedSet<String>> found = new LinkedHashMap<>();

  private int adopted;

  /** {@code fails} is whether a copy that the tool made would no longer be updated. */
  record Remark(boolean fails, String text) {}

  Comparison(
      Replicator tool,
      Place source,
      Translation translation,
      Map<String, NamespaceView> namespaces,
      Set<Place> anyonesSources) {
    this.tool = tool;
    this.source = source;
    this.data = translation.data();
    this.namespaces = namespaces;
    this.anyonesSources = anyonesSources;
    plan =
        Plan.of(
            translation.parsed().outline(),
            "",
            new Supply.Available(Payload.unsized(translation.parsed(), data, "")));
  }

  /** Call for each object that has the source's kind and name. */
  void compare(JsonNode object) {
    Place place = Place.of(source.kind(), object.path("metadata"));
    NamespaceView namespace = namespaces.get(place.namespace());
    occupied.add(place.namespace());
    if (namespace == null || namespace.isTerminating() || place.equals(source)) {
      return;
    }
    boolean pushed = tool.hasPushed(source, object.path("metadata"));
    Facts facts =
        new Facts(
            plan.claim(),
            place,
            ObjectRecord.of(source.kind(), object),
            false,
            anyonesSources.contains(place),
            true,
            null);
    Action action = Decision.decide(plan.desireIn(namespace), facts);
    if (action instanceof Action.Blocked blocked) {
      note(
          pushed,
          pushed
              ? "its copy cannot be adopted: " + obstacle(object, blocked)
              : "a foreign " + source.kind() + " stays as it is, and Ready will say Conflict",
          namespace);
    } else if (action instanceof Action.Skip) {
      if (pushed) {
        note(true, "its copy is not selected, and would stay behind with no updates", namespace);
      }
    } else if (pushed || !facts.isForeign()) {
      adopted++;
    } else {
      note(
          false,
          "a foreign " + source.kind() + " holds the same data, and would be adopted too",
          namespace);
    }
  }

  int adopted() {
    return adopted;
  }

  /** Call after the last object. */
  List<Remark> remarks() {
    namespaces.values().stream()
        .filter(
            namespace ->
                !occupied.contains(namespace.name()) && plan.desireIn(namespace).selected())
        .forEach(
            namespace -> note(false, "there is no copy now, and one would be made", namespace));
    return found.entrySet().stream()
        .map(
            each ->
                new Remark(
                    each.getKey().fails(),
                    "in "
                        + Text.count(each.getValue().size(), "namespace")
                        + " ("
                        + String.join(", ", each.getValue())
                        + "), "
                        + each.getKey().text()))
        .toList();
  }

  private String obstacle(JsonNode object, Action.Blocked blocked) {
    SecretData held = source.kind().valuesOf(object);
    List<String> extra = held.keys().stream().filter(key -> data.get(key) == null).toList();
    if (!extra.isEmpty()) {
      return "it has keys that the source lacks ("
          + Text.some(extra)
          + "); move those to a "
          + source.kind()
          + " of another name";
    }
    // The controller's message advises Replace after its semicolon. That part is cut off, because
    // Replace would overwrite foreign objects in every namespace.
    return held.equals(data)
        ? blocked.why().message().split("; ", 2)[0] + "; delete that copy"
        : "it has other data than the source; let " + tool + " catch up, or delete that copy";
  }

  private void note(boolean fails, String text, NamespaceView namespace) {
    found.computeIfAbsent(new Remark(fails, text), unused -> new TreeSet<>()).add(namespace.name());
  }
}
