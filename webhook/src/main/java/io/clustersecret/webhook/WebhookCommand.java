package io.clustersecret.webhook;

import io.clustersecret.certs.CertificateSource;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.Cache;
import io.clustersecret.common.kube.Informer;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.process.Gauges;
import io.clustersecret.common.process.Launcher;
import io.clustersecret.common.process.ProbeServer;
import io.clustersecret.common.process.ProcessOptions;
import io.clustersecret.common.process.Version;
import io.clustersecret.common.rules.Settings;
import io.clustersecret.common.time.Uptime;
import io.clustersecret.webhook.guard.CopyGuard;
import io.clustersecret.webhook.guard.DeletionGuard;
import io.clustersecret.webhook.guard.EditWarnings;
import io.clustersecret.webhook.known.KnownClusterSecret;
import io.clustersecret.webhook.pullsecret.PullSecretInjector;
import io.clustersecret.webhook.server.Routes;
import io.clustersecret.webhook.server.TlsServer;
import io.clustersecret.webhook.spec.SpecReviewer;
import io.clustersecret.webhook.spec.SteeringRecorder;
import io.clustersecret.webhook.tls.CertificateKeeper;
import io.prometheus.client.CollectorRegistry;
import io.prometheus.client.Gauge;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The webhook's command line. */
@Command(
    name = "clustersecret-webhook",
    description =
        "Judges ClusterSecrets, guards their copies, and keeps ServiceAccounts' pull secrets.",
    footer = ProcessOptions.FOOTER,
    mixinStandardHelpOptions = true,
    versionProvider = Version.class)
public final class WebhookCommand implements Callable<Integer> {
  // These two must match timeoutSeconds in the chart's webhook configurations.
  private static final Duration SPEC_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration FAIL_OPEN_TIMEOUT = Duration.ofSeconds(2);

  /**
   * Not static: {@link Launcher#run} must first install the log manager that keeps logging alive
   * during shutdown.
   */
  private final Logger log = LoggerFactory.getLogger(WebhookCommand.class);

  @Mixin private ProcessOptions process;
  @Mixin private CertificateOptions certificates;

  @Option(
      names = "--listen-address",
      paramLabel = "[HOST]:PORT",
      defaultValue = ":8443",
      description = "Where reviews are served, over TLS. Default :8443.")
  private InetSocketAddress listenAddress;

  @Option(
      names = "--controller-user",
      paramLabel = "USERNAME",
      defaultValue = "",
      description = "The controller's username, whose writes to copies get no warning.")
  private String controllerUser;

  @Option(
      names = "--secret-lookups",
      arity = "0..1",
      fallbackValue = "true",
      defaultValue = "true",
      description = "Read sources and same-named Secrets, to warn about them. Default true.")
  private boolean secretLookups;

  @Option(
      names = "--shutdown-delay",
      paramLabel = "DURATION",
      defaultValue = "5s",
      description =
          "How long to go on serving after SIGTERM, while the Service forgets us. Default 5s.")
  private Duration shutdownDelay;

  private volatile boolean serving;

  public static void main(String[] arguments) {
    Launcher.run(WebhookCommand::new, arguments);
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    certificates.check(process);
    Api api = process.start();
    log.info("Webhook {} starting, in the namespace {}", Version.WITH_COMMIT, process.namespace());
    Clock clock = Clock.systemUTC();
    CollectorRegistry registry = new CollectorRegistry();
    Routes routes = new Routes(registry, Uptime.CLOCK);
    List<Informer> informers = addReviewers(api, routes);
    informers.forEach(Informer::start);

    TlsServer server = new TlsServer(listenAddress, routes);
    CertificateKeeper keeper =
        new CertificateKeeper(server, certificates.interval(), clock, registry);
    CertificateSource source = certificates.source(api, process, keeper::wake, clock);
    Gauges.follow(
        Gauge.build("clustersecret_webhook_ready", "1 while this replica serves reviews.")
            .register(registry),
        () -> notReady(keeper).isEmpty() ? 1 : 0);
    ProbeServer.start(process.metricsAddress(), registry, informers, () -> notReady(keeper));
    Launcher.onStop(() -> drain(routes, server));
    keeper.loadFirst(source);
    for (Informer informer : informers) {
      informer.awaitSynced();
    }
    server.start();
    serving = true;
    log.info("Serving reviews on port {}", server.port());
    keeper.keepFresh(source);
    return 0;
  }

  /** Returns the informers of the caches that the reviewers answer from. */
  private List<Informer> addReviewers(Api api, Routes routes) {
    Settings settings = process.settings();
    Cache<NamespaceView> namespaces =
        new Cache<>((object, previous) -> NamespaceView.of(object), (name, before, after) -> {});
    List<Informer> informers = new ArrayList<>();
    Informer namespaceWatch =
        new Informer(api, Paths.NAMESPACES, true, process.watchTimeout(), namespaces);
    informers.add(namespaceWatch);
    routes.addWaiting(
        "validate",
        2,
        SPEC_TIMEOUT,
        new SpecReviewer(api, settings, process.namespace(), namespaces.values(), secretLookups));
    routes.addQuick("deletion", 1, FAIL_OPEN_TIMEOUT, new DeletionGuard());
    routes.addQuick("steering", 2, FAIL_OPEN_TIMEOUT, new SteeringRecorder());
    // The ClusterSecrets are watched only if pull secrets are enabled. Without that watch, the
    // guard gives a more general warning.
    Cache<KnownClusterSecret> clusterSecrets =
        new Cache<>(
            (object, previous) -> KnownClusterSecret.of(object, settings),
            (name, before, after) -> {});
    Informer clusterSecretWatch =
        new Informer(api, Paths.CLUSTER_SECRETS, false, process.watchTimeout(), clusterSecrets);
    routes.addQuick(
        "guard",
        2,
        FAIL_OPEN_TIMEOUT,
        new CopyGuard(
            name -> Optional.ofNullable(namespaces.get(name)),
            namespaceWatch::isUp,
            new EditWarnings(
                name -> Optional.ofNullable(clusterSecrets.get(name)), clusterSecretWatch::isUp),
            controllerUser));
    if (settings.pullSecrets()) {
      informers.add(clusterSecretWatch);
      routes.addWaiting(
          "pull-secrets",
          1,
          FAIL_OPEN_TIMEOUT,
          new PullSecretInjector(api, namespaces, clusterSecrets));
    }
    return informers;
  }

  /**
   * Why this replica is not ready, if it is not. A broken watch is no reason, because reviews can
   * use the last known namespaces.
   */
  private Optional<String> notReady(CertificateKeeper keeper) {
    if (!keeper.hasValidCertificate()) {
      return Optional.of("no valid certificate");
    }
    return serving ? Optional.empty() : Optional.of("starting or stopping");
  }

  private void drain(Routes routes, TlsServer server) throws InterruptedException {
    if (serving) {
      serving = false;
      routes.drain();
      log.info("Stopping in {} ms", shutdownDelay.toMillis());
      Thread.sleep(shutdownDelay.toMillis());
      server.stop();
    }
  }
}
