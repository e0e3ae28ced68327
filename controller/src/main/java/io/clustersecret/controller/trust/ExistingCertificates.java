package io.clustersecret.controller.trust;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.copy.CachedObject;
import io.clustersecret.common.desire.HeldCertificates;
import io.clustersecret.common.desire.Payload;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.ObjectName;
import io.clustersecret.common.model.Outline;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.SecretData;
import io.clustersecret.common.pki.Certificate;
import io.clustersecret.common.pki.Chain;
import io.clustersecret.controller.cache.CachedClusterSecret;
import io.clustersecret.controller.cache.Caches;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Finds what the copies had before there was a record of it, as when one edit adds a field and
 * changes the data.
 */
final class ExistingCertificates {
  private final Api api;
  private final Caches caches;

  ExistingCertificates(Api api, Caches caches) {
    this.api = api;
    this.caches = caches;
  }

  Leaves leaves(Outline outline, Payload wanted, Chain next, Instant now) throws ApiFailure {
    ObjectName target = outline.target();
    byte[] pem =
        read(copies(outline, copy -> !wanted.isHeldIn(copy.content())))
            .map(object -> target.kind().valuesOf(object).get(HeldCertificates.CHAIN_KEY))
            .orElse(null);
    Leaves found =
        pem == null
            ? Leaves.NONE
            : Leaves.NONE.accepting(new Chain(HeldCertificates.readable(pem)), now);
    // So a tenant who has edited one copy holds nothing back.
    return copies(outline, copy -> wanted.isHeldIn(copy.content())).findAny().isPresent()
        ? found.accepting(next, now)
        : found;
  }

  /**
   * Only a copy with exactly the data that we last gave counts, or a tenant could add a root for
   * everyone.
   */
  Anchors anchors(CachedClusterSecret cached, Payload given, Instant now) throws ApiFailure {
    Outline outline = requireNonNull(cached.outline());
    Kind kind = outline.target().kind();
    SecretData data =
        read(copies(outline, copy -> given.isHeldIn(copy.content())))
            .filter(object -> given.isHeldIn(CachedObject.of(kind, object).content()))
            .map(kind::valuesOf)
            .orElse(SecretData.EMPTY);
    Map<String, Set<Certificate>> held = new HashMap<>();
    cached
        .spec()
        .bundles()
        .forEach(
            (key, bundle) -> {
              byte[] value = data.get(key);
              if (value != null) {
                held.put(key, Set.copyOf(bundle.contentsOf(value)));
              }
            });
    return Anchors.NONE.after(cached.spec().bundles(), held, Map.of(), now);
  }

  private Stream<Place> copies(Outline outline, Predicate<CachedObject> wanted) {
    return caches.namespaces().values().stream()
        .map(namespace -> outline.target().in(namespace.name()))
        .filter(
            place -> {
              CachedObject copy = caches.objects().get(place);
              return copy != null && copy.isCopyOf(outline.name()) && wanted.test(copy);
            });
  }

  private Optional<JsonNode> read(Stream<Place> places) throws ApiFailure {
    Place first = places.findFirst().orElse(null);
    return first == null ? Optional.empty() : api.find(Request.get(Paths.of(first)));
  }
}
