package io.clustersecret.e2e.admission;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.certs.Pem;
import io.clustersecret.e2e.harness.TestCluster;
import io.clustersecret.e2e.sandbox.Replica;
import io.clustersecret.e2e.sandbox.Role;
import io.clustersecret.e2e.sandbox.Sandbox;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The certificates that the webhook makes for itself. */
class SelfSignedIT {
  private static final String SECRET = "clustersecret-webhook-self-signed";

  @RegisterExtension final TestCluster cluster = TestCluster.shared();
  private final Requests requests = new Requests(cluster);

  @Test
  void aWipedCaBundleAndADeletedSecretArePutBackAsTheyWere() {
    List<String> bundles = Direct.bundles(cluster);
    Map<String, String> stored = stored();
    assertThat(bundles).hasSize(5).containsOnly(stored.get("ca.crt"));

    Direct.setBundles(cluster, null);
    deleteSecret();

    await().until(() -> Direct.bundles(cluster).equals(bundles) && stored.equals(stored()));
    await().until(() -> requests.admit().succeeded());
  }

  @Test
  void somebodyElsesBinaryEntrySurvivesOurWrite() {
    var secret = cluster.client().secrets().inNamespace(Sandbox.NAMESPACE).withName(SECRET);
    String binary = Base64.getEncoder().encodeToString(new byte[] {0x30, (byte) 0x82, -1, 0});

    secret.patch(
        PatchContext.of(PatchType.JSON_MERGE),
        "{\"data\":{\"keystore.p12\":\"" + binary + "\",\"ca.crt\":null}}");

    await("the missing entry is written back").until(() -> stored().containsKey("ca.crt"));
    assertThat(secret.get().getData()).containsEntry("keystore.p12", binary);
  }

  @Test
  void aNamespaceThatDoesNotExistIsNamedAsTheCause() {
    Replica replica =
        cluster
            .newReplica(Role.WEBHOOK)
            .set("KUBECONFIG", cluster.kubeconfig().file().toString())
            .set("POD_NAMESPACE", "nowhere")
            .launch();

    await()
        .untilAsserted(
            () ->
                assertThat(replica.log().text())
                    .contains(
                        "cannot write the Secret nowhere/"
                            + SECRET
                            + ": its namespace does not exist"));
  }

  @Test
  @Tag("long")
  void replicasThatStartTogetherShareOneCaAndRotateItWithNoFailedAdmission() throws Exception {
    cluster.webhook().kill();
    deleteSecret();
    List<Replica> replicas = List.of(shortLived().launch(), shortLived().launch());
    try (Balancer service = new Balancer(replicas.stream().map(Replica::webhookUrl).toList())) {
      replicas.forEach(Replica::awaitReady);
      cluster.pointWebhooksAt(service.url());
      await().until(() -> requests.admit().succeeded());
      List<X509Certificate> authorities = Pem.certificates(stored().get("ca.crt"));
      assertThat(authorities).hasSize(1);
      Object firstCa = authorities.get(0).getSubjectX500Principal();
      Set<X509Certificate> seen = new HashSet<>();

      await()
          .atMost(Duration.ofMinutes(2))
          .until(
              () -> {
                boolean rotated = true;
                for (Replica replica : replicas) {
                  X509Certificate served = new Direct(cluster, replica).certificate();
                  seen.add(served);
                  rotated &= !served.getIssuerX500Principal().equals(firstCa);
                }
                for (int i = 0; i < replicas.size(); i++) {
                  service.hangUp();
                  Requests.Reply reply = requests.admit();
                  assertThat(reply.code()).as(reply.message()).isEqualTo(201);
                }
                return rotated;
              });

      assertThat(seen)
          .filteredOn(served -> served.getIssuerX500Principal().equals(firstCa))
          .hasSizeGreaterThan(1);
      for (Replica replica : replicas) {
        assertThat(
                replica
                    .metrics()
                    .sum("clustersecret_admission_decisions_total", "webhook", "validate"))
            .isGreaterThan(10);
        assertThat(replica.metrics().sum("clustersecret_certificate_errors_total")).isZero();
        assertThat(replica.log().text()).doesNotContain("PRIVATE KEY");
      }
    } finally {
      // Or the next test's webhook would go on with a CA that lives for seconds.
      replicas.forEach(Replica::kill);
      deleteSecret();
    }
  }

  /** The certificate is renewed after 12 s; the next CA is published at 24 s, and signs at 28 s. */
  private Replica shortLived() {
    return cluster
        .newReplica(Role.WEBHOOK)
        .set("CERTIFICATE_LIFETIME", "18s")
        .set("CA_LIFETIME", "36s")
        .set("CERTIFICATE_CHECK_INTERVAL", "200ms");
  }

  private Map<String, String> stored() {
    return cluster.values(Sandbox.NAMESPACE, SECRET);
  }

  private void deleteSecret() {
    cluster.client().secrets().inNamespace(Sandbox.NAMESPACE).withName(SECRET).delete();
  }
}
