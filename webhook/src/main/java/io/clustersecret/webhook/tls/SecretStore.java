package io.clustersecret.webhook.tls;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.certs.CertificateStore;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.text.Json;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps the self-signed certificates in a Secret. */
public final class SecretStore implements CertificateStore {
  /**
   * Our entries are ASCII. This charset also preserves every byte of an entry that someone else
   * added.
   */
  private static final Charset LOSSLESS = StandardCharsets.ISO_8859_1;

  private final Api api;
  private final Place place;
  private final ObjectWatch watch;
  private Optional<JsonNode> secret = Optional.empty();

  public SecretStore(Api api, Place place, Duration watchTimeout, Runnable onChange) {
    this.api = api;
    this.place = place;
    this.watch =
        new ObjectWatch(
            api, Paths.all(Kind.SECRET, place.namespace()), place.name(), watchTimeout, onChange);
  }

  @Override
  public Optional<Stored> read() throws IOException {
    if (watch.takeChange()) {
      try {
        secret = api.find(Request.get(Paths.of(place)));
      } catch (ApiFailure e) {
        watch.markChanged();
        throw new IOException("cannot read the Secret " + place + ": " + e.getMessage(), e);
      }
    }
    return secret.map(
        object -> {
          Map<String, String> entries = new HashMap<>();
          Kind.SECRET
              .valuesOf(object)
              .forEach((key, value) -> entries.put(key, new String(value, LOSSLESS)));
          return new Stored(entries, ResourceVersion.of(object).toString());
        });
  }

  @Override
  public boolean write(Map<String, String> entries, @Nullable String expectedVersion)
      throws IOException {
    ObjectNode object =
        Json.object()
            .put("apiVersion", "v1")
            .put("kind", "Secret")
            .put("type", "kubernetes.io/tls");
    if (expectedVersion != null && secret.orElse(null) instanceof ObjectNode stored) {
      object = stored.deepCopy();
    }
    object
        .withObjectProperty("metadata")
        .put("name", place.name())
        .put("resourceVersion", expectedVersion);
    ObjectNode data = object.putObject("data");
    entries.forEach((key, value) -> data.put(key, value.getBytes(LOSSLESS)));
    watch.markChanged();
    try {
      api.send(
          expectedVersion == null
              ? Request.post(Paths.all(Kind.SECRET, place.namespace()), object)
              : Request.put(Paths.of(place), object));
      return true;
    } catch (ApiFailure e) {
      boolean missing = e.reason() == ApiFailure.Reason.NotFound;
      if (e.reason() == ApiFailure.Reason.AlreadyExists
          || e.reason() == ApiFailure.Reason.Conflict
          || (missing && expectedVersion != null)) {
        return false;
      }
      String why = missing ? "its namespace does not exist" : e.getMessage();
      throw new IOException("cannot write the Secret " + place + ": " + why, e);
    }
  }
}
