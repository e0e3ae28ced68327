package io.clustersecret.controller.trust;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.copy.ObjectRecord;
import io.clustersecret.common.desire.HeldCertificates;
import io.clustersecret.common.desire.Payload;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Outline;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.pki.Chain;
import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.cache.KnownNamespace;
import java.time.Instant;

/**
 * Finds the {@code tls.crt} that the copies had before there was a record of it, as when {@code
 * trustedBy} is added.
 */
final class ExistingLeaf {
  private ExistingLeaf() {}

  static Leaves find(
      Api api, Caches caches, Outline outline, Payload wanted, Chain next, Instant now)
      throws ApiFailure {
    Place other = null;
    boolean wantedIsOut = false;
    for (KnownNamespace namespace : caches.namespaces().values()) {
      Place place = outline.target().in(namespace.name());
      ObjectRecord copy = caches.objects().get(place);
      if (copy != null && copy.isCopyOf(outline.name())) {
        if (wanted.isHeldIn(copy.content())) {
          wantedIsOut = true;
        } else {
          other = place;
        }
      }
    }
    JsonNode object = other == null ? null : api.find(Request.get(Paths.of(other))).orElse(null);
    byte[] pem =
        object == null
            ? null
            : outline.target().kind().valuesOf(object).get(HeldCertificates.CHAIN_KEY);
    Leaves found =
        pem == null
            ? Leaves.NONE
            : Leaves.NONE.accepting(new Chain(HeldCertificates.readable(pem)), now);
    // So a tenant who has edited one copy holds nothing back.
    return wantedIsOut ? found.accepting(next, now) : found;
  }
}
