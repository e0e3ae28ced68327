package io.clustersecret.controller;

import io.clustersecret.common.kube.Api;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.process.Launcher;
import io.clustersecret.common.process.ProbeServer;
import io.clustersecret.common.process.ProcessOptions;
import io.clustersecret.common.process.Version;
import io.clustersecret.common.rules.Syntax;
import io.clustersecret.common.time.Uptime;
import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.cache.Watches;
import io.clustersecret.controller.install.InstallCrdCommand;
import io.clustersecret.controller.install.UninstallCommand;
import io.clustersecret.controller.leader.Election;
import io.clustersecret.controller.metrics.Metrics;
import io.prometheus.client.CollectorRegistry;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The controller's command line. */
@Command(
    name = Marks.MANAGER,
    description = "Keeps a copy of each ClusterSecret in every namespace that it selects.",
    footer = ProcessOptions.FOOTER,
    mixinStandardHelpOptions = true,
    versionProvider = Version.class,
    subcommands = {ReleaseCommand.class, InstallCrdCommand.class, UninstallCommand.class})
public final class ControllerCommand implements Callable<Integer> {
  /** Not static: logging must not start before the launcher has chosen its manager. */
  private final Logger log = LoggerFactory.getLogger(ControllerCommand.class);

  @Mixin private ProcessOptions process;

  @Option(
      names = "--namespace-finalizers",
      arity = "0..1",
      fallbackValue = "true",
      defaultValue = "true",
      description =
          "Put a finalizer on namespaces that hold a copy; false removes them all. Default true.")
  private boolean namespaceFinalizers;

  @Option(
      names = "--workers",
      paramLabel = "N",
      defaultValue = "16",
      description = "Copies written at a time. Default 16.")
  private int workers;

  @Option(
      names = "--api-rate-limit",
      paramLabel = "N",
      defaultValue = "0",
      description =
          "The most API requests a second, not counting watches and Lease renewals. Default 0: no limit.")
  private double apiRateLimit;

  @Option(
      names = "--lease-name",
      paramLabel = "NAME",
      defaultValue = "clustersecret-controller",
      description = "The Lease by which replicas elect a leader. Default clustersecret-controller.")
  private String leaseName;

  @Option(
      names = "--lease-duration",
      paramLabel = "DURATION",
      defaultValue = "15s",
      description = "How long a dead leader holds the others up. Default 15s.")
  private Duration leaseDuration;

  @Option(
      names = "--pod-name",
      paramLabel = "NAME",
      description =
          "This replica's name in the Lease; no two may share one. Default: a random name.")
  private @Nullable String podName;

  private final AtomicReference<Election> currentElection = new AtomicReference<>();

  public static void main(String[] arguments) {
    Launcher.run(ControllerCommand::new, arguments);
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    process.require(workers >= 1 && workers <= 256, "--workers must be from 1 to 256");
    process.require(
        apiRateLimit == 0 || apiRateLimit >= 0.1, "--api-rate-limit must be 0, or at least 0.1");
    process.require(leaseDuration.toSeconds() >= 2, "--lease-duration must be at least 2s");
    process.requireName("--lease-name", leaseName, Syntax.NAME);
    Api api = process.start();
    CollectorRegistry registry = new CollectorRegistry();
    Metrics metrics = new Metrics(registry);
    Caches caches = new Caches(process.settings(), process.namespace(), api.serverClock());
    Watches watches = new Watches(api, caches, process.settings(), process.watchTimeout());

    Launcher.onStop(
        () -> {
          Election election = currentElection.get();
          if (election != null) {
            election.stop();
          }
        });
    ProbeServer.start(process.metricsAddress(), registry, watches.informers(), watches::trouble);
    log.info(
        "Controller {} starting, in the namespace {}", Version.WITH_COMMIT, process.namespace());
    watches.start();
    if (standForElection(api, caches, watches, metrics)) {
      log.warn("Gave up the Lease, and will stand again once the Secrets can be listed");
      watches.secrets().awaitSynced();
      standForElection(api, caches, watches, metrics);
    }
    return 0;
  }

  /** Returns true if a term has resigned, and false if the process is stopping. */
  private boolean standForElection(Api api, Caches caches, Watches watches, Metrics metrics)
      throws InterruptedException {
    AtomicBoolean resigned = new AtomicBoolean();

    // With the Pod's name as its identity, a restarted container takes its Lease back at once.
    String identity = podName == null ? UUID.randomUUID().toString() : podName;
    Election election = new Election(api, process.namespace(), leaseName, identity, leaseDuration);
    currentElection.set(election);
    Api fenced = api.behind(election.fence());
    // Our own namespace never gets the finalizer: deleting it stops the controller, so nobody would
    // be left to remove it.
    LeaderTerm.Options options =
        new LeaderTerm.Options(
            process.settings(),
            workers,
            apiRateLimit,
            name -> namespaceFinalizers && !name.equals(process.namespace()),
            process.watchTimeout(),
            process.namespace() + "/" + leaseName);
    election.run(
        () ->
            new LeaderTerm(
                fenced,
                caches,
                watches.namespaces(),
                watches.secrets(),
                () -> {
                  resigned.set(true);
                  election.resign();
                },
                metrics,
                options,
                Uptime.CLOCK,
                Clock.systemUTC()));
    return resigned.get();
  }
}
