package io.clustersecret.cli.migrate;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.copy.CachedObject;
import io.clustersecret.common.desire.Action;
import io.clustersecret.common.desire.Decision;
import io.clustersecret.common.desire.Payload;
import io.clustersecret.common.desire.PlaceFacts;
import io.clustersecret.common.desire.Plan;
import io.clustersecret.common.desire.Supply;
import io.clustersecret.common.model.Kind;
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
  private enum Weight {
    WARNING,
    /** A copy that the tool made would no longer be updated. */
    ERROR,
    /** A namespace would get what the tool has not given it. */
    WIDENS
  }

  private record Remark(Weight weight, String text) {}

  private final Tool tool;
  private final Translation translation;
  private final Replication replication;
  private final Kind kind;
  private final Plan plan;
  private final Map<String, NamespaceView> namespaces;
  private final Set<Place> anyonesSources;

  /** Whether the ClusterSecret exists already, as after an earlier import. */
  private final boolean stored;

  private final Set<String> occupied = new HashSet<>();

  /** The namespaces for each remark. */
  private final Map<Remark, SortedSet<String>> found = new LinkedHashMap<>();

  private int adopted;

  /**
   * Whether a copy shows that the tool acts on this source. One with other data may be another's.
   */
  private boolean copied;

  Comparison(
      Tool tool,
      Translation translation,
      Map<String, NamespaceView> namespaces,
      Set<Place> anyonesSources,
      boolean stored) {
    this.tool = tool;
    this.translation = translation;
    this.namespaces = namespaces;
    this.anyonesSources = anyonesSources;
    this.stored = stored;
    replication = translation.replication();
    kind = replication.target().kind();
    plan =
        Plan.of(
            translation.parsed().outline(),
            "",
            new Supply.Available(Payload.unsized(translation.parsed(), translation.data(), "")));
  }

  Translation translation() {
    return translation;
  }

  /** Call for each object that has the copies' kind and name. */
  void compare(JsonNode object) {
    JsonNode metadata = object.path("metadata");
    Place place = Place.of(kind, metadata);
    NamespaceView namespace = namespaces.get(place.namespace());
    occupied.add(place.namespace());
    if (namespace == null
        || namespace.isTerminating()
        || replication.origin().places().contains(place)) {
      return;
    }
    CachedObject existing = CachedObject.of(kind, object);
    boolean made = replication.hasMade(metadata);
    boolean holdsTheData = kind.valuesOf(object).equals(translation.data());
    // Our marks alone prove nothing: a deleted ClusterSecret of this name may have left them.
    boolean ours = existing.isCopyOf(translation.name()) && (stored || holdsTheData);
    copied |= (made && holdsTheData) || ours;
    PlaceFacts facts =
        new PlaceFacts(
            plan.copySpec(), place, existing, false, anyonesSources.contains(place), true, null);
    Action action = Decision.decide(plan.desireIn(namespace), facts);
    if (action instanceof Action.Blocked blocked) {
      note(
          made ? Weight.ERROR : Weight.WIDENS,
          made
              ? "its copy cannot be adopted: " + obstacle(object, blocked)
              : "a foreign "
                  + kind
                  + " stays as it is, and Ready will say Conflict. If it is deleted, a copy takes its place",
          namespace);
    } else if (action instanceof Action.Skip) {
      if (made) {
        note(
            Weight.ERROR,
            "its copy is not selected, and would stay behind with no updates",
            namespace);
      }
    } else if (action instanceof Action.Delete) {
      note(
          Weight.WARNING,
          "a " + kind + " with this ClusterSecret's marks is not selected, and would be deleted",
          namespace);
    } else if (made || ours) {
      adopted++;
    } else {
      note(
          replication.isPulledBy(metadata) ? Weight.WARNING : Weight.WIDENS,
          facts.isForeign()
              ? "a foreign "
                  + kind
                  + " holds the same data, and would be adopted and get every later value"
              : "a " + kind + " with ClusterSecret marks would be taken over and get the data",
          namespace);
    }
  }

  /** Call after the last object. */
  void finish() {
    for (NamespaceView namespace : namespaces.values()) {
      if (!occupied.contains(namespace.name()) && plan.desireIn(namespace).selected()) {
        note(Weight.WIDENS, "there is no copy now, and one would be made", namespace);
      }
    }
  }

  /** The namespaces that would get what the tool has not given them. */
  SortedSet<String> gaining() {
    SortedSet<String> gaining = new TreeSet<>();
    found.forEach(
        (remark, where) -> {
          if (remark.weight() == Weight.WIDENS) {
            gaining.addAll(where);
          }
        });
    return gaining;
  }

  /**
   * Returns false if the ClusterSecret would widen access, and the user has not said that it may.
   */
  boolean report(ImportReport report, ReachChoices answers) {
    String name = translation.name();
    boolean mayWiden = answers.widen().contains(name);
    // With no copy to go by, even a selection of no present namespace would serve future ones.
    boolean unproven = !copied && !translation.reach().isNowhere();
    report.note(
        name
            + ": adopts "
            + Text.count(adopted, "copy")
            + " of "
            + replication.subject()
            + (found.isEmpty() && copied ? ", and selects exactly their namespaces" : ""));
    if (unproven && !mayWiden) {
      report.fail(
          name
              + ": "
              + tool
              + " has made no copy of this data, so it may be set to ignore "
              + replication.subject()
              + ". The ClusterSecret is not printed; if it should be, pass --widen "
              + name);
    }
    found.forEach(
        (remark, where) -> {
          String text =
              "%s: in %s (%s), %s"
                  .formatted(
                      name,
                      Text.count(where.size(), "namespace"),
                      String.join(", ", where),
                      remark.text());
          if (remark.weight() == Weight.ERROR) {
            report.fail(text);
          } else if (remark.weight() == Weight.WIDENS && !mayWiden && !unproven) {
            report.fail(
                "%s. The ClusterSecret is not printed; pass --keep-out %s or --widen %s"
                    .formatted(text, name, name));
          } else {
            report.warn(text);
          }
        });
    translation.warnings().forEach(warning -> report.warn(name + ": " + warning));
    return mayWiden || (!unproven && gaining().isEmpty());
  }

  private String obstacle(JsonNode object, Action.Blocked blocked) {
    SecretData data = translation.data();
    SecretData held = kind.valuesOf(object);
    List<String> extra = held.keys().stream().filter(key -> data.get(key) == null).toList();
    if (!extra.isEmpty()) {
      return "it has keys that the source lacks ("
          + Text.some(extra)
          + "); move those to a "
          + kind
          + " of another name";
    }
    // The controller's own remedy is Replace, which would overwrite foreign objects in every
    // namespace.
    return held.equals(data)
        ? blocked.why().cause() + "; delete that copy"
        : "it has other data than the source; let " + tool + " catch up, or delete that copy";
  }

  private void note(Weight weight, String text, NamespaceView namespace) {
    found
        .computeIfAbsent(new Remark(weight, text), unused -> new TreeSet<>())
        .add(namespace.name());
  }
}
