package io.clustersecret.controller.trust;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.model.Interner;
import io.clustersecret.common.pki.Certificate;
import io.clustersecret.common.pki.Chain;
import io.clustersecret.common.pki.UnreadableException;
import io.clustersecret.common.text.Json;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What must outlast a leader in a CA's rollover. It is stored, so every release must go on reading
 * it.
 *
 * @param expediteSeen the identity of the last order to expedite that was acted on, or was there
 *     from the start
 * @param expeditedBasis the generation and source versions of the data that this order gave; empty
 *     once the certificates have changed again
 */
record TrustRecord(Anchors anchors, Leaves leaves, String expediteSeen, String expeditedBasis) {
  TrustRecord with(Anchors nextAnchors, Leaves nextLeaves) {
    return new TrustRecord(nextAnchors, nextLeaves, expediteSeen, expeditedBasis);
  }

  /** Whether both let out the same certificates. */
  boolean offersSameAs(TrustRecord other) {
    return anchors.all().equals(other.anchors.all())
        && Objects.equals(leaves.newest(), other.leaves.newest());
  }

  String toJson() {
    ObjectNode json =
        Json.object()
            .put("expediteSeen", expediteSeen)
            .put("expeditedBasis", expeditedBasis)
            .put("leafUndone", leaves.undone())
            .put("bundleUndone", anchors.undone());
    anchors
        .from()
        .forEach(
            (key, inputs) -> inputs.forEach(json.withObjectProperty("from").putArray(key)::add));
    anchors.retaining().forEach(json.putArray("retaining")::add);
    ArrayNode entries = json.putArray("anchors");
    anchors
        .entries()
        .forEach(
            (certificate, entry) -> {
              ObjectNode stored =
                  entries
                      .addObject()
                      .put("der", certificate.der())
                      .put("state", entry.state().name());
              entry.inputOf().forEach(stored.putArray("inputOf")::add);
              entry
                  .leftAt()
                  .forEach(
                      (key, time) -> stored.withObjectProperty("leftAt").put(key, time.toString()));
            });
    ArrayNode chains = json.putArray("leaves");
    for (Chain chain : leaves.chains()) {
      chain.certificates().stream().map(Certificate::der).forEach(chains.addArray()::add);
    }
    return json.toString();
  }

  /** Empty if the text is not what {@link #toJson} writes. Unknown fields are ignored. */
  static Optional<TrustRecord> parse(String text) {
    try {
      JsonNode json = Json.MAPPER.readTree(text);
      if (!json.path("anchors").isArray()) {
        return Optional.empty();
      }
      Map<Certificate, Anchors.Entry> entries = new HashMap<>();
      for (JsonNode stored : json.path("anchors")) {
        entries.put(Interner.intern(certificate(stored.path("der"))), entry(stored));
      }
      Map<String, Set<String>> from = new HashMap<>();
      json.path("from")
          .forEachEntry((key, inputs) -> from.put(key, Set.copyOf(Json.strings(inputs))));
      List<Chain> chains = new ArrayList<>();
      for (JsonNode stored : json.path("leaves")) {
        List<Certificate> chain = new ArrayList<>();
        for (JsonNode der : stored) {
          chain.add(certificate(der));
        }
        chains.add(new Chain(chain));
      }
      return Optional.of(
          new TrustRecord(
              new Anchors(
                  Set.copyOf(Json.strings(json.path("retaining"))),
                  from,
                  entries,
                  json.path("bundleUndone").asBoolean()),
              new Leaves(chains, json.path("leafUndone").asBoolean()),
              json.path("expediteSeen").asText(),
              json.path("expeditedBasis").asText()));
    } catch (JsonProcessingException
        | UnreadableException
        | DateTimeException
        | IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  private static Anchors.Entry entry(JsonNode stored) {
    Map<String, Instant> leftAt = new HashMap<>();
    stored
        .path("leftAt")
        .forEachEntry((key, time) -> leftAt.put(key, Instant.parse(time.asText())));
    // A state that a later release has added is no evidence of delivery.
    Anchors.State state =
        Stream.of(Anchors.State.values())
            .filter(each -> each.name().equals(stored.path("state").asText()))
            .findAny()
            .orElse(Anchors.State.Offered);
    return new Anchors.Entry(
        state, Set.copyOf(Json.strings(stored.path("inputOf"))), Map.copyOf(leftAt));
  }

  private static Certificate certificate(JsonNode der) throws UnreadableException {
    return Certificate.parse(Base64.getDecoder().decode(der.asText()), 1);
  }
}
