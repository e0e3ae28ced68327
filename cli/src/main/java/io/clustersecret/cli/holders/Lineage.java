package io.clustersecret.cli.holders;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.cli.kubectl.CommandFailure;
import io.clustersecret.cli.kubectl.Kubectl;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.ObjectName;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.Scope;
import io.clustersecret.common.model.Source;
import io.clustersecret.common.rules.ClusterSecretParser;
import io.clustersecret.common.rules.ParseResult;
import io.clustersecret.common.rules.Settings;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The ClusterSecrets that one source's data reaches, directly or through the copies of others.
 *
 * @param object the source itself; null if it is missing, unseen or outside the asked namespace
 * @param missing whether the source is known not to exist
 * @param readers each ClusterSecret's name, with the source through which the data reaches it. The
 *     nearest come first
 * @param unseen the lists that the caller may not read
 */
record Lineage(
    Place source,
    @Nullable Holder object,
    boolean missing,
    Map<String, Place> readers,
    Scope scope,
    List<String> unseen) {

  /**
   * One ClusterSecret, valid or not: an invalid one keeps its copies.
   *
   * @param sources those in this cluster
   * @param target null if it is invalid
   */
  private record Link(String name, List<Place> sources, @Nullable ObjectName target, Scope scope) {
    static Link of(JsonNode stored) {
      ParseResult parsed = ClusterSecretParser.parse(stored, Settings.DEFAULT);
      ClusterSecret valid = parsed.valid();
      return new Link(
          stored.at("/metadata/name").asText(),
          Source.places(parsed.partial().sources()).stream()
              .filter(place -> !place.isRemote())
              .toList(),
          valid == null ? null : valid.target().objectName(),
          ClusterSecretStatus.of(stored).scope());
    }

    /**
     * Whether the place is one of its copies. A missing object with the copies' name counts too,
     * because a ClusterSecret that read it may have kept the data.
     */
    boolean feeds(Place place, SourceObjects objects) throws CommandFailure, ApiFailure {
      Holder there = objects.find(place);
      return there != null
          ? name.equals(there.clusterSecret())
          : place.objectName().equals(target) && objects.isMissing(place);
    }
  }

  /** {@code namespace} is null for all of them. Chains are followed outside it too. */
  static Lineage trace(Kubectl kubectl, Place source, @Nullable String namespace)
      throws CommandFailure, ApiFailure {
    Lister lister = new Lister(kubectl);
    List<Link> links = new ArrayList<>();
    lister.forEach(
        Request.get(Paths.CLUSTER_SECRETS), "ClusterSecrets", stored -> links.add(Link.of(stored)));
    Set<Place> places = new HashSet<>(Set.of(source));
    links.forEach(link -> places.addAll(link.sources()));
    SourceObjects objects = new SourceObjects(lister, places);

    Map<String, Place> readers = new LinkedHashMap<>();
    List<Link> reached =
        new ArrayList<>(links.stream().filter(link -> link.sources().contains(source)).toList());
    reached.forEach(link -> readers.put(link.name(), source));
    // The list grows as it is walked. Each ClusterSecret enters it once, so a cycle ends.
    for (int next = 0; next < reached.size(); next++) {
      for (Link link : links) {
        for (Place place : link.sources()) {
          if (!readers.containsKey(link.name()) && reached.get(next).feeds(place, objects)) {
            readers.put(link.name(), place);
            reached.add(link);
          }
        }
      }
    }

    boolean asked = namespace == null || namespace.equals(source.namespace());
    return new Lineage(
        source,
        asked ? objects.find(source) : null,
        (asked || readers.isEmpty()) && objects.isMissing(source),
        readers,
        reached.stream()
            .map(Link::scope)
            .filter(Scope::isConfined)
            .findFirst()
            .orElse(Scope.CLUSTER),
        lister.unseen());
  }

  /** What the table of holders does not show. */
  List<String> notes() {
    List<String> notes = new ArrayList<>();
    List<String> names = new ArrayList<>();
    readers.forEach(
        (name, read) -> names.add(read.equals(source) ? name : name + " (through " + read + ")"));
    if (!names.isEmpty() || unseen.isEmpty()) {
      notes.add(
          "The %s %s/%s is read by %s."
              .formatted(
                  source.kind(),
                  source.namespace(),
                  source.name(),
                  names.isEmpty() ? "no ClusterSecret" : String.join(", ", names)));
    }
    if (missing) {
      notes.add(
          "warning: " + source.inWords() + " does not exist, so its own readers are not listed");
    }
    if (object != null && object.clusterSecret() != null) {
      notes.add(
          "warning: "
              + source.inWords()
              + " is itself a copy of the ClusterSecret "
              + object.clusterSecret()
              + "; ask about that one, or its source, too");
    }
    return notes;
  }
}
