package io.clustersecret.webhook;

import io.clustersecret.certs.CertificateSource;
import io.clustersecret.certs.MountedCertificate;
import io.clustersecret.certs.SelfSignedCertificate;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.process.ProcessOptions;
import io.clustersecret.common.rules.Syntax;
import io.clustersecret.common.text.Text;
import io.clustersecret.webhook.tls.CaBundles;
import io.clustersecret.webhook.tls.SecretStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say where the serving certificate comes from. */
final class CertificateOptions {
  @Option(
      names = "--tls-cert-file",
      paramLabel = "FILE",
      description = "A PEM certificate or chain. Without it, we sign our own.")
  private @Nullable Path certificateFile;

  @Option(names = "--tls-key-file", paramLabel = "FILE", description = "Its PEM private key.")
  private @Nullable Path keyFile;

  @Option(
      names = "--tls-secret",
      paramLabel = "NAME",
      defaultValue = "clustersecret-webhook-tls",
      description = "Self-signed: the Secret, in our namespace, that the replicas share.")
  private String secret;

  @Option(
      names = "--tls-hosts",
      paramLabel = "HOST,...",
      defaultValue = "",
      description = "Self-signed: the names and addresses that we are called by.")
  private String hosts;

  @Option(
      names = "--webhook-configuration",
      paramLabel = "NAME",
      defaultValue = "clustersecret",
      description = "Self-signed: the webhook configurations whose caBundle we keep right.")
  private String configuration;

  @Option(
      names = "--certificate-lifetime",
      paramLabel = "DURATION",
      defaultValue = "90d",
      description = "Self-signed. Default 90d.")
  private Duration lifetime;

  @Option(
      names = "--ca-lifetime",
      paramLabel = "DURATION",
      defaultValue = "3650d",
      description = "Self-signed. Default 3650d.")
  private Duration caLifetime;

  @Option(
      names = "--certificate-check-interval",
      paramLabel = "DURATION",
      defaultValue = "10s",
      description = "How often the certificate is looked at. Default 10s.")
  private Duration interval;

  Duration interval() {
    return interval;
  }

  void check(ProcessOptions process) {
    process.require(
        (certificateFile == null) == (keyFile == null),
        "--tls-cert-file and --tls-key-file go together");
    process.require(
        certificateFile != null || !hosts.isBlank(),
        "give --tls-cert-file and --tls-key-file, or --tls-hosts for a self-signed certificate");
    process.requireName("--tls-secret", secret, Syntax.NAME);
    process.requireName("--webhook-configuration", configuration, Syntax.NAME);
    process.require(!interval.isZero(), "--certificate-check-interval must be more than 0");
  }

  CertificateSource source(Api api, ProcessOptions process, Runnable onChange, Clock clock)
      throws IOException {
    if (certificateFile != null && keyFile != null) {
      return new MountedCertificate(certificateFile, keyFile, clock);
    }
    try {
      return new SelfSignedCertificate(
          new SecretStore(
              api,
              new Place(Kind.SECRET, process.namespace(), secret),
              process.watchTimeout(),
              onChange),
          new CaBundles(api, configuration, process.watchTimeout(), onChange),
          Text.commaSeparated(hosts),
          caLifetime,
          lifetime,
          clock);
    } catch (IllegalArgumentException e) {
      throw new IOException("cannot sign our own certificate: " + e.getMessage(), e);
    }
  }
}
