package io.clustersecret.cli.migrate;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.cli.kubectl.CommandFailure;
import io.clustersecret.cli.kubectl.Kubectl;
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
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Translates what another tool replicates, and holds each result against the cluster. */
final class Importer {
  private final Kubectl kubectl;
  private final Tool tool;
  private final ReachChoices answers;
  private final ImportReport report;
  private final Map<ObjectName, List<Replication>> byTarget = new HashMap<>();
  private final Map<String, NamespaceView> namespaces = new HashMap<>();

  /** The sources of the stored ClusterSecrets, and of the new ones. */
  private final Set<Place> anyonesSources = new HashSet<>();

  /** The stored ClusterSecrets that have the name of a new one. */
  private final Map<String, JsonNode> stored = new HashMap<>();

  Importer(Kubectl kubectl, Tool tool, ReachChoices answers, ImportReport report) {
    this.kubectl = kubectl;
    this.tool = tool;
    this.answers = answers;
    this.report = report;
  }

  /** {@code only} is the namespace whose sources are wanted; null for all. */
  List<Translation> run(@Nullable String only)
      throws CommandFailure, ApiFailure, InterruptedException {
    Map<String, List<Replication>> bySubject = new LinkedHashMap<>();
    for (Replication each : tool.survey(kubectl, report, only)) {
      byTarget.computeIfAbsent(each.target(), unused -> new ArrayList<>()).add(each);
      Set<Place> sources = each.origin().places();
      if (only == null || sources.stream().anyMatch(source -> source.namespace().equals(only))) {
        anyonesSources.addAll(sources);
        bySubject.computeIfAbsent(each.subject(), unused -> new ArrayList<>()).add(each);
      }
    }
    Set<String> names =
        bySubject.values().stream()
            .flatMap(List::stream)
            .map(each -> nameFor(each.target()))
            .collect(Collectors.toSet());
    for (String name : answers.names()) {
      if (!names.contains(name)) {
        report.fail("--widen or --keep-out names " + Text.quote(name) + ", which is not imported");
      }
    }
    readCluster(names);

    List<Translation> translations = new ArrayList<>();
    for (Map.Entry<String, List<Replication>> group : bySubject.entrySet()) {
      try {
        translations.addAll(allOrNone(group.getValue()));
      } catch (Untranslatable e) {
        report.fail(group.getKey() + " is not translated: " + e.getMessage());
      }
    }
    return translations;
  }

  private void readCluster(Set<String> names) throws CommandFailure, ApiFailure {
    kubectl.forEach(
        Request.get(Paths.NAMESPACES).metadataList(),
        "namespaces",
        object -> namespaces.put(object.at("/metadata/name").asText(), NamespaceView.of(object)));
    try {
      kubectl.forEach(
          Request.get(Paths.CLUSTER_SECRETS),
          "ClusterSecrets",
          object -> {
            anyonesSources.addAll(
                Source.places(
                    ClusterSecretParser.parse(object, Settings.DEFAULT).partial().sources()));
            String name = object.at("/metadata/name").asText();
            if (names.contains(name)) {
              stored.put(name, object);
            }
          });
    } catch (ApiFailure e) {
      // The chart need not be installed yet.
      if (e.reason() != ApiFailure.Reason.NotFound) {
        throw e;
      }
    }
  }

  private List<Translation> allOrNone(List<Replication> group)
      throws Untranslatable, CommandFailure, ApiFailure, InterruptedException {
    List<Comparison> comparisons = new ArrayList<>();
    for (Replication replication : group) {
      JsonNode original = originalOf(replication);
      Comparison comparison = compare(translate(replication, original, Set.of()));
      if (answers.keepOut().contains(comparison.translation().name())) {
        comparison = compare(translate(replication, original, comparison.gaining()));
      }
      comparisons.add(comparison);
    }
    boolean answered = true;
    for (Comparison comparison : comparisons) {
      answered &= comparison.report(report, answers);
    }
    if (!answered && group.size() > 1) {
      report.note("nothing of " + group.get(0).subject() + " is printed until all is answered");
    }
    return answered ? comparisons.stream().map(Comparison::translation).toList() : List.of();
  }

  private JsonNode originalOf(Replication replication)
      throws Untranslatable, CommandFailure, ApiFailure {
    if (replication.origin() instanceof Replication.Origin.Inline inline) {
      return inline.object();
    }
    Place source = ((Replication.Origin.Stored) replication.origin()).source();
    return kubectl
        .find(Request.get(Paths.of(source)), source.inWords())
        .orElseThrow(() -> new Untranslatable(source.inWords() + " does not exist"));
  }

  private Translation translate(Replication replication, JsonNode original, Set<String> keptOut)
      throws Untranslatable, InterruptedException {
    ObjectName target = replication.target();
    List<Replication> namesakes = byTarget.getOrDefault(target, List.of());
    if (namesakes.size() > 1) {
      throw new Untranslatable(
          Text.some(namesakes.stream().map(Replication::subject).toList())
              + " all make copies named "
              + target.name()
              + "; write a ClusterSecret for each, with target.name and selections that do not overlap");
    }
    String name = nameFor(target);
    Translation translation = Translation.of(replication, original, name, keptOut);
    JsonNode existing = stored.get(name);
    if ((existing != null && !translation.makesTheSameCopiesAs(existing))
        || (!name.equals(target.name())
            && Stream.of(Kind.values())
                .anyMatch(kind -> byTarget.containsKey(new ObjectName(kind, name))))) {
      throw new Untranslatable(
          "another ClusterSecret has the name "
              + name
              + "; write one of another name, with target.name");
    }
    return translation;
  }

  private Comparison compare(Translation translation) throws CommandFailure, ApiFailure {
    ObjectName target = translation.replication().target();
    Comparison comparison =
        new Comparison(
            tool, translation, namespaces, anyonesSources, stored.containsKey(translation.name()));
    kubectl.forEach(
        Request.named(target, Scope.EVERYWHERE), target.kind() + "s", comparison::compare);
    comparison.finish();
    return comparison;
  }

  private String nameFor(ObjectName target) {
    boolean secretHasTheName =
        target.kind() != Kind.SECRET
            && byTarget.containsKey(new ObjectName(Kind.SECRET, target.name()));
    return secretHasTheName ? target.name() + "-configmap" : target.name();
  }
}
