package io.clustersecret.e2e.replication;

import io.clustersecret.common.model.Kind;
import io.clustersecret.e2e.harness.TlsPairs;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A change that makes sound data worse, and a part of the message that must name it. */
record BadChange(String name, Map<String, String> before, Map<String, String> after, String cause) {
  static final String LOGIN =
      "{\"auths\":{\"r\":{\"username\":\"u\",\"password\":\"" + Scenario.value(1) + "\"}}}";

  /** Those with a private key are only for Secrets. */
  static List<BadChange> all(Kind kind) {
    Map<String, String> pair = TlsPairs.issuedAt(Instant.now());
    Map<String, String> expired = TlsPairs.issuedAt(Instant.now().minus(Duration.ofDays(2)));
    String pem = pair.get("tls.crt");
    Map<String, String> certificate = Map.of("tls.crt", pem);
    List<BadChange> changes =
        new ArrayList<>(
            List.of(
                new BadChange(
                    "an empty password", Scenario.token(1), Map.of("token", ""), "is empty"),
                new BadChange("no keys", Scenario.token(1), Map.of(), "no keys"),
                new BadChange(
                    "no login",
                    Map.of(".dockerconfigjson", LOGIN),
                    Map.of(".dockerconfigjson", "{\"auths\":{}}"),
                    "has no registry's credential"),
                new BadChange(
                    "an empty certificate", certificate, Map.of("tls.crt", ""), "is empty"),
                new BadChange(
                    "an expired certificate",
                    certificate,
                    Map.of("tls.crt", expired.get("tls.crt")),
                    "expired at"),
                new BadChange(
                    "joined blocks",
                    certificate,
                    Map.of("tls.crt", pem.strip() + pem),
                    "no line break"),
                new BadChange(
                    "indented blocks",
                    certificate,
                    Map.of("tls.crt", pem.indent(2)),
                    "is indented"),
                new BadChange(
                    "a byte-order mark",
                    certificate,
                    Map.of("tls.crt", "\ufeff" + pem),
                    "byte-order mark")));
    if (kind == Kind.SECRET) {
      changes.add(
          new BadChange(
              "another key",
              pair,
              Map.of("tls.crt", pem, "tls.key", expired.get("tls.key")),
              "does not belong"));
    }
    return changes;
  }

  /** The values before, with one more key, so that their delivery can be seen. */
  Map<String, String> mended() {
    Map<String, String> values = new HashMap<>(before);
    values.put("mended", "yes");
    return values;
  }
}
