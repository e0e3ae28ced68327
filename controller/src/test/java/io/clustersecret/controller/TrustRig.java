package io.clustersecret.controller;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.kube.ApiFailure;
import java.io.ByteArrayInputStream;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The ClusterSecrets {@code trust} and {@code db}, which take a root and a leaf from one source.
 */
abstract class TrustRig extends RolloutRig {
  static final Duration YEARS = Duration.ofDays(3000);
  static final Duration PAST_RETAIN = Duration.ofHours(25);
  static final String RETAIN = "retain: '24h'";
  static final String STAGES =
      "rollout: {stages: [{name: 's', matchNamespace: ['a'], approval: true}]}";
  private static final String SOURCE =
      "sources: [{secretRef: {namespace: 'pki', name: 'ca'}, keys: [%s]}], avoidNamespaces: ['pki']";

  TestCa newRoot() {
    return TestCa.root(clock.instant(), YEARS);
  }

  TestCa leafOf(TestCa issuer) {
    return issuer.leaf(clock.instant(), Duration.ofDays(100));
  }

  void applyBundle(String options, String more) {
    apply(
        "trust",
        SOURCE.formatted("'ca.crt'")
            + ", target: {keys: ['bundle.pem']}, computed: {'bundle.pem': {bundle: {from: ['ca.crt']"
            + (options.isEmpty() ? "" : ", " + options)
            + "}}}"
            + (more.isEmpty() ? "" : ", " + more));
  }

  /** The bundle's ClusterSecret, with these computed values and no other key. */
  void applyComputed(String recipe, String... keys) {
    apply(
        "trust",
        SOURCE.formatted("'ca.crt'")
            + ", target: {keys: ['"
            + String.join("', '", keys)
            + "']}, computed: {"
            + Stream.of(keys)
                .map(key -> "'" + key + "': " + recipe)
                .collect(Collectors.joining(", "))
            + "}");
  }

  void applyLeaf(String trustedBy, String more) {
    apply(
        "db",
        SOURCE.formatted("'tls.crt'")
            + (trustedBy == null ? "" : ", safeguards: {trustedBy: '" + trustedBy + "'}")
            + (more.isEmpty() ? "" : ", " + more));
  }

  /** One write of the source. No job runs. */
  void write(TestCa root, TestCa leaf) {
    write(root.pem(), leaf);
  }

  void write(String roots, TestCa leaf) {
    ObjectNode secret = Manifests.json("metadata: {namespace: 'pki', name: 'ca'}, type: 'Opaque'");
    secret.putObject("data").put("ca.crt", encode(roots)).put("tls.crt", encode(leaf.pem()));
    changeSecret(secret);
  }

  void block(String namespace, String name) {
    api.always(
        "PATCH /api/v1/namespaces/" + namespace + "/secrets/" + name, ApiFailure.Reason.Denied);
  }

  /** Long enough for each ClusterSecret to report, and for the other to follow. */
  void follow() {
    runFor(Duration.ofSeconds(8));
  }

  void pass(Duration time) {
    clock.pass(time);
    follow();
  }

  List<X509Certificate> roots(String namespace) {
    return certificates(secret(namespace, "trust"), "bundle.pem");
  }

  List<X509Certificate> chain(String namespace) {
    return certificates(secret(namespace, "db"), "tls.crt");
  }

  String revisionOf(String name) {
    return status(name).at("/rollout/revision").asText();
  }

  private static String encode(String text) {
    return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
  }

  private static List<X509Certificate> certificates(ObjectNode secret, String key) {
    if (secret == null) {
      return List.of();
    }
    try {
      byte[] pem = Base64.getDecoder().decode(secret.path("data").path(key).asText());
      return CertificateFactory.getInstance("X.509")
          .generateCertificates(new ByteArrayInputStream(pem))
          .stream()
          .map(X509Certificate.class::cast)
          .toList();
    } catch (CertificateException e) {
      throw new IllegalStateException(e);
    }
  }
}
