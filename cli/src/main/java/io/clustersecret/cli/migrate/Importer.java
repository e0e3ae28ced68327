package io.clustersecret.cli.migrate;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.cli.kubectl.Kubectl;
import io.clustersecret.cli.kubectl.Refusal;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.ObjectName;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.Scope;
import io.clustersecret.common.model.Source;
import io.clustersecret.common.rules.ClusterSecretParser;
import io.clustersecret.common.rules.Settings;
import io.clustersecret.common.text.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads what another tool replicates, translates it, and reports on standard error. */
final class Importer {
  private final Kubectl kubectl;
  private final Replicator tool;
  private final Map<ObjectName, List<Place>> sources =
      new TreeMap<>(Comparator.comparing(ObjectName::kind).thenComparing(ObjectName::name));
  private final Map<String, NamespaceView> namespaces = new HashMap<>();

  /** The sources of each stored ClusterSecret. */
  private final Map<String, Set<Place>> stored = new HashMap<>();

  private int failures;

  Importer(Kubectl kubectl, Replicator tool) {
    this.kubectl = kubectl;
    this.tool = tool;
  }

  /** {@code only} is the namespace whose sources are wanted; null for all. */
  List<JsonNode> run(@Nullable String only) throws Refusal, ApiFailure, InterruptedException {
    readCluster(only);
    List<JsonNode> manifests = new ArrayList<>();
    for (List<Place> namesakes : sources.values()) {
      for (Place source : namesakes) {
        try {
          if (only == null || only.equals(source.namespace())) {
            manifests.add(translate(source, namesakes));
          }
        } catch (Untranslatable e) {
          fail(source.inWords() + " is not translated: " + e.getMessage());
        }
      }
    }
    return manifests;
  }

  int failures() {
    return failures;
  }

  private void readCluster(@Nullable String only) throws Refusal, ApiFailure {
    SortedMap<String, List<String>> stubs = new TreeMap<>();
    for (Kind kind : Kind.values()) {
      kubectl.forEach(
          Request.get(Paths.all(kind)).metadataList(),
          kind + "s",
          object -> {
            JsonNode metadata = object.path("metadata");
            Place place = Place.of(kind, metadata);
            String pulled = tool.pulls(metadata);
            if (tool.pushes(metadata)) {
              sources.computeIfAbsent(place.objectName(), unused -> new ArrayList<>()).add(place);
            } else if (pulled != null && (only == null || pulled.startsWith(only + "/"))) {
              stubs
                  .computeIfAbsent(
                      "the " + kind + " " + Text.brief(pulled), unused -> new ArrayList<>())
                  .add(place.namespace() + "/" + place.name());
            }
          });
    }
    stubs.forEach(
        (source, places) ->
            fail(
                source
                    + " is pulled by "
                    + Text.count(places.size(), "stub")
                    + " ("
                    + String.join(", ", places)
                    + "). A stub belongs to someone's chart or Git, so it is not translated; write a ClusterSecret in its place"));
    kubectl.forEach(
        Request.get(Paths.NAMESPACES).metadataList(),
        "namespaces",
        object -> namespaces.put(object.at("/metadata/name").asText(), NamespaceView.of(object)));
    try {
      kubectl.forEach(
          Request.get(Paths.CLUSTER_SECRETS),
          "ClusterSecrets",
          object ->
              stored.put(
                  object.at("/metadata/name").asText(),
                  Source.places(ClusterSecretParser.parse(object, Settings.DEFAULT).sources())));
    } catch (ApiFailure e) {
      // The chart need not be installed yet.
      if (e.reason() != ApiFailure.Reason.NotFound) {
        throw e;
      }
    }
  }

  private JsonNode translate(Place source, List<Place> namesakes)
      throws Untranslatable, Refusal, ApiFailure, InterruptedException {
    if (namesakes.size() > 1) {
      throw new Untranslatable(
          "sources in "
              + Text.some(namesakes.stream().map(Place::namespace).toList())
              + " have this name; write a ClusterSecret for each, with target.name and selections that do not overlap");
    }
    boolean secretHasTheName =
        source.kind() != Kind.SECRET
            && sources.containsKey(new ObjectName(Kind.SECRET, source.name()));
    String name = secretHasTheName ? source.name() + "-configmap" : source.name();
    if (!stored.getOrDefault(name, Set.of(source)).equals(Set.of(source))
        || (secretHasTheName
            && Stream.of(Kind.values())
                .anyMatch(kind -> sources.containsKey(new ObjectName(kind, name))))) {
      throw new Untranslatable(
          "another ClusterSecret has the name "
              + name
              + "; write one of another name, with target.name");
    }
    JsonNode object =
        kubectl
            .find(Request.get(Paths.of(source)), source.inWords())
            .orElseThrow(() -> new Untranslatable("it has just been deleted"));
    Translation translation = Translation.of(tool, source.kind(), object, name);

    Set<Place> anyonesSources =
        stored.values().stream().flatMap(Set::stream).collect(Collectors.toSet());
    Comparison comparison = new Comparison(tool, source, translation, namespaces, anyonesSources);
    kubectl.forEach(
        Request.named(source.objectName(), Scope.EVERYWHERE),
        source.kind() + "s",
        comparison::compare);
    List<Comparison.Remark> remarks = comparison.remarks();
    kubectl
        .console()
        .note(
            name
                + ": adopts "
                + Text.count(comparison.adopted(), "copy")
                + " of "
                + source.inWords()
                + (remarks.isEmpty() ? ", and selects exactly their namespaces" : ""));
    for (Comparison.Remark remark : remarks) {
      if (remark.fails()) {
        fail(name + ": " + remark.text());
      } else {
        kubectl.console().note("warning: " + name + ": " + remark.text());
      }
    }
    translation
        .leftOut()
        .forEach(
            key ->
                kubectl
                    .console()
                    .note(
                        "warning: "
                            + name
                            + ": the label or annotation "
                            + key
                            + " is left out, since it may show a value or its hash"));
    return translation.manifest();
  }

  private void fail(String message) {
    failures++;
    kubectl.console().note("error: " + message);
  }
}
