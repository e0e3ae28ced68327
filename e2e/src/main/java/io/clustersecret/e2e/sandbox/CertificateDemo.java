package io.clustersecret.e2e.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.clustersecret.certs.CertificateAuthority;
import io.clustersecret.certs.Pem;
import io.clustersecret.certs.ServingCertificate;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The demo's last part: a broken certificate is held back, and a CA is rolled over. */
final class CertificateDemo {
  private static final String TLS = "clustersecret/shop-tls";
  private static final Duration LIFETIME = Duration.ofDays(90);

  private final Sandbox sandbox;
  private final DemoTerminal terminal;
  private final CertificateAuthority oldRoot =
      CertificateAuthority.create("old root", Instant.now(), LIFETIME);
  private final CertificateAuthority newRoot =
      CertificateAuthority.create("new root", Instant.now(), LIFETIME);

  CertificateDemo(Sandbox sandbox, DemoTerminal terminal) {
    this.sandbox = sandbox;
    this.terminal = terminal;
  }

  void run() {
    DemoTerminal.heading("Clients get a root, and their server a certificate");
    List.of("pki", "shop-api", "shop-web")
        .forEach(name -> terminal.quietly("create", "namespace", name));
    ServingCertificate first = issue(oldRoot);
    putSource(oldRoot, first, first);
    terminal.kubectl(
        "", "apply", "-f", Project.root().resolve("examples/ca-rollover.yaml").toString());
    terminal.quietly("wait", "--for=condition=Ready", TLS, "clustersecret/shop-roots");
    awaitCopies("old root", "old root");

    DemoTerminal.heading("A renewal with the wrong key is written to the source, and held back");
    putSource(oldRoot, issue(oldRoot), first);
    showReady("DataRejected");
    awaitCopies("old root", "old root");

    DemoTerminal.heading("A certificate from a new root waits, since no client trusts it yet");
    ServingCertificate second = issue(newRoot);
    putSource(oldRoot, second, second);
    showReady("WaitingForTrust");
    awaitCopies("old root", "old root");

    DemoTerminal.heading(
        "The source gets the new root: the clients get both, and then the server moves");
    putSource(newRoot, second, second);
    awaitCopies("new root, old root", "new root");

    DemoTerminal.heading("The old root would go after a day. This drops it now");
    System.out.println("$ kubectl clustersecret rollout expedite shop-roots");
    System.out.print(
        sandbox.kubeconfig().plugin().run("rollout", "expedite", "shop-roots").orThrow().out());
    awaitCopies("new root", "new root");
  }

  private static ServingCertificate issue(CertificateAuthority root) {
    return root.issue(List.of("shop.example.com"), Instant.now(), LIFETIME);
  }

  private void putSource(
      CertificateAuthority root, ServingCertificate certificate, ServingCertificate ofKey) {
    Secret source =
        new SecretBuilder()
            .withNewMetadata()
            .withNamespace("pki")
            .withName("shop")
            .endMetadata()
            .addToStringData("ca.crt", Pem.of(root.certificate()))
            .addToStringData("tls.crt", Pem.of(certificate.chain()))
            .addToStringData("tls.key", Pem.of(ofKey.key()))
            .build();
    sandbox.client().resource(source).forceConflicts().serverSideApply();
  }

  private void showReady(String reason) {
    terminal.quietly("wait", "--for=jsonpath={.status.conditions[0].reason}=" + reason, TLS);
    terminal.kubectl(
        "", "get", TLS, "-o=jsonpath={.status.conditions[0]['reason','message']}{'\\n'}");
  }

  private void awaitCopies(String trusted, String issuer) {
    sandbox
        .controller()
        .daemon()
        .await(
            "deliver the certificates",
            () -> clientsTrust().equals(trusted) && serversIssuer().equals(issuer));
    System.out.printf(
        "  the clients trust: %-20s the server's issuer: %s%n", clientsTrust(), serversIssuer());
  }

  private String clientsTrust() {
    return issuersIn(
        sandbox
            .client()
            .configMaps()
            .inNamespace("shop-web")
            .withName("shop-roots")
            .require()
            .getData()
            .get("bundle.pem"));
  }

  private String serversIssuer() {
    Secret copy = sandbox.client().secrets().inNamespace("shop-api").withName("shop-tls").require();
    return issuersIn(
        new String(
            Base64.getDecoder().decode(requireNonNull(copy.getData().get("tls.crt"))), UTF_8));
  }

  private String issuersIn(@Nullable String pem) {
    try {
      return Pem.certificates(requireNonNull(pem)).stream()
          .map(
              each ->
                  each.getIssuerX500Principal()
                          .equals(oldRoot.certificate().getSubjectX500Principal())
                      ? "old root"
                      : "new root")
          .distinct()
          .sorted()
          .collect(Collectors.joining(", "));
    } catch (GeneralSecurityException e) {
      throw new SandboxException("A copy holds no certificate", e);
    }
  }
}
