package io.clustersecret.webhook.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.certs.TrustPublisher;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.ResourceVersion;
import java.io.IOException;
import java.time.Duration;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps {@code caBundle} right in every entry of our webhook configurations. */
public final class CaBundles implements TrustPublisher {
  private static final Logger LOG = LoggerFactory.getLogger(CaBundles.class);
  private static final String GROUP = "/apis/admissionregistration.k8s.io/v1/";
  private static final int ATTEMPTS = 5;

  private final Api api;
  private final String name;
  private final Map<String, ObjectWatch> watches = new LinkedHashMap<>();
  private String published = "";

  public CaBundles(Api api, String name, Duration watchTimeout, Runnable onChange) {
    this.api = api;
    this.name = name;
    for (String kind : List.of("validating", "mutating")) {
      String collection = GROUP + kind + "webhookconfigurations";
      watches.put(collection, new ObjectWatch(api, collection, name, watchTimeout, onChange));
    }
  }

  @Override
  public void publish(String caBundlePem) throws IOException {
    String bundle = Base64.getEncoder().encodeToString(caBundlePem.getBytes(UTF_8));
    for (Map.Entry<String, ObjectWatch> entry : watches.entrySet()) {
      if (entry.getValue().takeChange() || !bundle.equals(published)) {
        try {
          inject(entry.getKey() + "/" + name, bundle);
        } catch (ApiFailure e) {
          watches.values().forEach(ObjectWatch::markChanged);
          throw new IOException(
              "cannot set the caBundle of the webhook configuration "
                  + name
                  + ": "
                  + e.getMessage(),
              e);
        }
      }
    }
    published = bundle;
  }

  /** A configuration that does not exist yet needs nothing; its watch will tell when it does. */
  private void inject(String path, String bundle) throws ApiFailure {
    for (int attempt = 1; ; attempt++) {
      JsonNode configuration = api.find(Request.get(path)).orElse(MissingNode.getInstance());
      ObjectNode patch = ResourceVersion.of(configuration).newPatch();
      for (JsonNode webhook : configuration.path("webhooks")) {
        if (!webhook.at("/clientConfig/caBundle").asText().equals(bundle)) {
          patch
              .withArrayProperty("webhooks")
              .addObject()
              .put("name", webhook.path("name").asText())
              .putObject("clientConfig")
              .put("caBundle", bundle);
        }
      }
      if (!patch.has("webhooks")) {
        return;
      }
      try {
        api.send(Request.patch(path, Request.STRATEGIC_PATCH, patch).metadataOnly());
        LOG.info("Set the caBundle of {}", path.substring(GROUP.length()));
        return;
      } catch (ApiFailure e) {
        if (!e.isExpected() || attempt == ATTEMPTS) {
          throw e;
        }
      }
    }
  }
}
