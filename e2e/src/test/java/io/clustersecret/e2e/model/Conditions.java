package io.clustersecret.e2e.model;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Holds every status to the eighth promise. A condition may lag, but when it is true, the cluster
 * must have shown what it says, for the generation and the source's version that status names.
 */
final class Conditions {
  /** A ClusterSecret's fields, from the change with this number on. */
  private record Generation(Spec spec, long since) {}

  private final Sightings seen;
  private final Consumers consumers;
  private final Map<String, Generation> generations = new HashMap<>();

  Conditions(Sightings seen, Consumers consumers) {
    this.seen = seen;
    this.consumers = consumers;
  }

  /** For every version of a ClusterSecret. */
  void note(JsonNode object, long version) {
    generations.computeIfAbsent(
        key(object, object.at("/metadata/generation")),
        key ->
            new Generation(
                new Spec(object.at("/metadata/name").asText(), (ObjectNode) object), version));
  }

  /** For a ClusterSecret whose status has changed. */
  Optional<String> judge(JsonNode object, Past past, Stages stages) {
    JsonNode status = object.path("status");
    JsonNode ready = status.at("/conditions/0");
    boolean current =
        status.at("/conditions/1/type").asText().equals("ConsumersCurrent")
            && isTrue(status.at("/conditions/1"));
    Generation generation = generations.get(key(object, ready.path("observedGeneration")));
    if (isTrue(ready)) {
      return judgeReady(generation, status, current, past);
    }
    if (!current) {
      return Optional.empty();
    }
    Optional<Revision> undone =
        stages.numbered(status.at("/rollout/revision").asLong()).filter(each -> each.undoneAt > 0);
    Optional<Revision> older = stages.numbered(status.at("/rollout/previousRevision").asLong());
    return undone.isPresent() && older.isPresent()
        ? judgeDelivery(
            generation.spec(), older.get().values::equals, undone.get().undoneAt, true, past)
        : Optional.of("ConsumersCurrent is true, though the copies are not synced");
  }

  private Optional<String> judgeReady(
      Generation generation, JsonNode status, boolean current, Past past) {
    Spec spec = generation.spec();
    long sourceVersion =
        spec.source().isPresent()
            ? status.path("sourceVersions").path(spec.sourceKey()).asLong()
            : 0;
    Optional<Map<String, String>> source =
        spec.source().flatMap(place -> seen.at(place, sourceVersion)).map(Stored::values);
    Optional<Predicate<Map<String, String>>> data =
        spec.isBundle()
            ? source
                .filter(values -> !Certificates.issuers(values, Certificates.ROOT).isEmpty())
                .map(Certificates::bundlesWithRootOf)
            : spec.content(source).map(content -> content.values()::equals);
    if (data.isEmpty()) {
      return Optional.of("Ready is true, though there is no data to deliver");
    }
    long since = Math.max(generation.since(), sourceVersion);
    return judgeDelivery(spec, data.get(), since, current, past)
        .or(() -> judgeRevocation(spec, since, past));
  }

  private Optional<String> judgeDelivery(
      Spec spec, Predicate<Map<String, String>> data, long since, boolean toPods, Past past) {
    for (String namespace : past.lastingNamespaces(spec::selects)) {
      Place place = spec.targetIn(namespace);
      Optional<Sightings.Version> arrival = seen.arrival(place, data, since);
      if (arrival.isEmpty()) {
        return Optional.of("a condition is true, though " + place + " has not had the data");
      }
      Optional<PodLife> stale =
          consumers.using(place).filter(pod -> toPods && pod.missed(data, arrival.get())).findAny();
      if (stale.isPresent()) {
        return Optional.of(
            "ConsumersCurrent is true, though " + stale.get().name + " runs with older data");
      }
    }
    return Optional.empty();
  }

  private Optional<String> judgeRevocation(Spec spec, long since, Past past) {
    return past.lastingNamespaces((namespace, tags) -> !spec.selects(namespace, tags)).stream()
        .map(spec::targetIn)
        .filter(place -> !spec.source().equals(Optional.of(place)))
        .filter(
            place ->
                seen.knownSince(place, since)
                    .allMatch(
                        version ->
                            version.object().map(Stored::owner).equals(Optional.of(spec.name()))))
        .findAny()
        .map(place -> "Ready is true, though " + place + " was never revoked");
  }

  private static boolean isTrue(JsonNode condition) {
    return condition.path("status").asText().equals("True");
  }

  private static String key(JsonNode object, JsonNode generation) {
    return object.at("/metadata/uid").asText() + "/" + generation.asLong();
  }
}
