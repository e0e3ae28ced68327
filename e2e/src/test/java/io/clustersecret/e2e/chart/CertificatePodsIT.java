package io.clustersecret.e2e.chart;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.certs.CertificateAuthority;
import io.clustersecret.certs.Pem;
import io.clustersecret.certs.ServingCertificate;
import io.clustersecret.e2e.harness.ClusterAccess;
import io.clustersecret.e2e.harness.Guide;
import io.clustersecret.e2e.sandbox.Project;
import io.clustersecret.e2e.sandbox.Role;
import io.fabric8.certmanager.api.model.v1.Certificate;
import io.fabric8.certmanager.api.model.v1.Issuer;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Tag("pods")
class CertificatePodsIT {
  @RegisterExtension final PodCluster cluster = new PodCluster();

  private final CertificateAuthority authority = newAuthority("first");

  @Test
  void anExistingSecretReplacesTheSelfSignedOneAndIsFollowedToAnotherCa() {
    List<String> hosts = List.of(webhookName() + "." + cluster.namespace() + ".svc");
    CertificateAuthority next = newAuthority("second");
    issue(authority, "mine", hosts, 30);
    cluster.install(Helm.V4, "{}");
    cluster.upgrade(Helm.V4, Project.chart(), existingSecret(authority, next), "--force-conflicts");
    cluster.assertWorks();
    List<String> pods = webhookPods();

    awaitServed(issue(next, "mine", hosts, 60));
    cluster.upgrade(Helm.V4, Project.chart(), existingSecret(next));

    cluster.assertWorks();
    assertThat(webhookPods()).isEqualTo(pods);
    cluster.assertNoRestart();
  }

  @Test
  void theManualsStepsReplaceALeakedCa(@TempDir Path dir) throws IOException {
    cluster.install(Helm.V4, "{}");
    String secret = webhookName() + "-self-signed";
    String leaked = cluster.values(cluster.namespace(), secret).get("signer.crt");

    String output =
        new Guide("certificates.md", cluster, dir)
            .set("NAMESPACE", cluster.namespace())
            .set("WEBHOOK", webhookName())
            .run("Replacing a leaked CA", 0);

    assertThat(output).endsWith("The CA was replaced.\n");
    assertThat(cluster.values(cluster.namespace(), secret).get("ca.crt")).doesNotContain(leaked);
    assertThat(webhookPods()).hasSize(2);
    cluster.awaitRollout();
    await().untilAsserted(cluster::assertWorks);
  }

  /** The test plays cert-manager's part, going only by what the chart's objects ask for. */
  @Test
  void aCertificateFromCertManagerIsServedAndRenewed() {
    String crds = standInCrd("Issuer") + standInCrd("Certificate");
    // Not apply: on a cluster with the real cert-manager this must fail, and change nothing.
    cluster.kubectlWithInput(crds, "create", "-f", "-").orThrow();
    try {
      cluster.kubectlWithInput(crds, "wait", "--for=condition=Established", "-f", "-").orThrow();
      cluster.install(Helm.V3, "webhook: {certificate: {mode: certManager}}", "--wait=false");
      Certificate wanted = injectCa("validatingwebhookconfiguration");
      assertThat(injectCa("mutatingwebhookconfiguration")).isEqualTo(wanted);
      assertThat(issuerOf(caOf(issuerOf(wanted))).getSpec().getSelfSigned()).isNotNull();
      String secret = wanted.getSpec().getSecretName();
      issue(authority, secret, wanted.getSpec().getDnsNames(), 30);
      cluster.awaitRollout();
      cluster.assertWorks();
      List<String> pods = webhookPods();

      awaitServed(issue(authority, secret, wanted.getSpec().getDnsNames(), 60));

      cluster.assertWorks();
      assertThat(webhookPods()).isEqualTo(pods);
      cluster.assertNoRestart();
    } finally {
      cluster.kubectlWithInput(crds, "delete", "-f", "-").orThrow();
    }
  }

  /** Does as the CA injector would, and returns the Certificate that the configuration names. */
  private Certificate injectCa(String kind) {
    String annotation = "-o=jsonpath={.metadata.annotations.cert-manager\\.io/inject-ca-from}";
    String[] from =
        cluster.kubectl("get", kind, webhookName(), annotation).orThrow().out().split("/", 2);
    Map<String, String> bundle =
        Map.of("caBundle", ClusterAccess.base64(Pem.of(authority.certificate())));
    String names = "-o=jsonpath={range .webhooks[*]}{.name}{'\\n'}{end}";
    var webhooks =
        cluster
            .kubectl("get", kind, webhookName(), names)
            .orThrow()
            .out()
            .lines()
            .map(name -> Map.of("name", name, "clientConfig", bundle))
            .toList();
    cluster
        .kubectl("patch", kind, webhookName(), "--patch=" + json(Map.of("webhooks", webhooks)))
        .orThrow();
    return cluster
        .client()
        .resources(Certificate.class)
        .inNamespace(from[0])
        .withName(from[1])
        .require();
  }

  private Issuer issuerOf(Certificate certificate) {
    String name = certificate.getSpec().getIssuerRef().getName();
    return cluster
        .client()
        .resources(Issuer.class)
        .inNamespace(cluster.namespace())
        .withName(name)
        .require();
  }

  private Certificate caOf(Issuer issuer) {
    String secret = issuer.getSpec().getCa().getSecretName();
    return cluster
        .client()
        .resources(Certificate.class)
        .inNamespace(cluster.namespace())
        .list()
        .getItems()
        .stream()
        .filter(certificate -> certificate.getSpec().getSecretName().equals(secret))
        .filter(certificate -> certificate.getSpec().getIsCA())
        .findFirst()
        .orElseThrow();
  }

  private ServingCertificate issue(
      CertificateAuthority by, String secret, List<String> hosts, int days) {
    ServingCertificate issued = by.issue(hosts, Instant.now(), Duration.ofDays(days));
    cluster.putSecret(
        cluster.namespace(),
        secret,
        Map.of("tls.crt", Pem.of(issued.chain()), "tls.key", Pem.of(issued.key())));
    return issued;
  }

  private void awaitServed(ServingCertificate certificate) {
    String expiry = "clustersecret_certificate_expiry_timestamp_seconds";
    for (Pod pod : cluster.pods(Role.WEBHOOK)) {
      // A change to a Pod makes the kubelet refresh its volumes now, and not in a minute or so.
      cluster
          .kubectl(
              "-n",
              cluster.namespace(),
              "annotate",
              "pod",
              pod.getMetadata().getName(),
              "--overwrite",
              "certificate=" + certificate.notAfter())
          .orThrow();
      await()
          .atMost(PodCluster.POD_TIME)
          .pollInterval(Duration.ofMillis(500))
          .until(
              () ->
                  (long) cluster.scrape(pod).sum(expiry)
                      == certificate.notAfter().getEpochSecond());
    }
  }

  private String existingSecret(CertificateAuthority... trusted) {
    String bundle =
        Pem.of(List.of(trusted).stream().map(CertificateAuthority::certificate).toList());
    Map<String, String> certificate =
        Map.of("mode", "existingSecret", "secretName", "mine", "caBundle", bundle);
    return json(Map.of("webhook", Map.of("certificate", certificate)));
  }

  private List<String> webhookPods() {
    return cluster.pods(Role.WEBHOOK).stream().map(pod -> pod.getMetadata().getUid()).toList();
  }

  private String webhookName() {
    return cluster.release() + "-webhook";
  }

  private String json(Object value) {
    return cluster.client().getKubernetesSerialization().asJson(value);
  }

  private static CertificateAuthority newAuthority(String name) {
    return CertificateAuthority.create(name, Instant.now(), Duration.ofDays(365));
  }

  private static String standInCrd(String kind) {
    return """
        ---
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: %2$s.cert-manager.io}
        spec:
          group: cert-manager.io
          scope: Namespaced
          names: {kind: %1$s, plural: %2$s}
          versions:
            - name: v1
              served: true
              storage: true
              schema:
                openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
        """
        .formatted(kind, kind.toLowerCase(Locale.ROOT) + "s");
  }
}
