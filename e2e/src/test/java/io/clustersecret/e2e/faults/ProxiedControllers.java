package io.clustersecret.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.e2e.harness.TestCluster;
import io.clustersecret.e2e.sandbox.ClusterSecrets;
import io.clustersecret.e2e.sandbox.Log;
import io.clustersecret.e2e.sandbox.Replica;
import io.clustersecret.e2e.sandbox.Role;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A cluster whose controllers each run behind a {@link FaultProxy}, at the level trace. After every
 * test it checks that none logged an error, and that the {@link Canary} shows in no log, Event,
 * status or metric.
 */
public final class ProxiedControllers implements BeforeEachCallback, AfterEachCallback {
  /** A replica, the proxy that only it uses, and what it has logged behind that. */
  public record Controller(Replica replica, FaultProxy proxy, Log log) {
    public boolean leads() {
      return replica.isRunning()
          && replica.statusOf("/healthz") == 200
          && replica.metrics().sum("clustersecret_leader") == 1;
    }
  }

  private final TestCluster cluster;
  private final List<Controller> controllers = new ArrayList<>();

  /** The proxy of a controller with default settings that the last test left running, or null. */
  private FaultProxy kept;

  /** Whether this test's only controller can be left running for the next. */
  private boolean keepable;

  /** Register this in place of the cluster. */
  public ProxiedControllers(TestCluster cluster) {
    this.cluster = cluster;
  }

  /** One more controller, not yet started. The first takes the place of the cluster's own. */
  public Controller add(Map<String, String> environment) {
    Replica replica =
        controllers.isEmpty() ? cluster.controller() : cluster.newReplica(Role.CONTROLLER);
    replica.kill();
    closeKept();
    keepable = false;
    FaultProxy proxy = new FaultProxy(cluster.controlPlane());
    replica.useApiServer(proxy.url()).set("LOG_LEVEL", "trace");
    environment.forEach(replica::set);
    Controller controller = new Controller(replica, proxy, replica.log().mark());
    controllers.add(controller);
    return controller;
  }

  /** As {@link #add}, and ready. */
  public Controller start(Map<String, String> environment) {
    boolean plain = controllers.isEmpty() && environment.isEmpty();
    if (plain && kept != null) {
      kept.forgetCalls();
      controllers.add(
          new Controller(cluster.controller(), kept, cluster.controller().log().mark()));
      kept = null;
    } else {
      add(environment).replica().start();
    }
    keepable = plain;
    return controllers.get(controllers.size() - 1);
  }

  public List<Controller> all() {
    return List.copyOf(controllers);
  }

  public Controller awaitLeader() {
    return await("a replica leads")
        .until(
            () -> controllers.stream().filter(Controller::leads).findAny().orElse(null),
            Objects::nonNull);
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    kept = (FaultProxy) cluster.beforeEachWithKeptController(context);
  }

  @Override
  public void afterEach(ExtensionContext context) {
    try {
      if (context.getExecutionException().isEmpty()) {
        controllers.forEach(ProxiedControllers::assertDiscreet);
        assertNothingStoredLeaks();
      }
    } finally {
      closeKept();
      if (keepable && context.getExecutionException().isEmpty() && controllers.get(0).leads()) {
        controllers.get(0).proxy().endFaults();
        cluster.keepController(controllers.get(0).proxy());
      } else {
        controllers.forEach(controller -> controller.replica().kill());
        controllers.forEach(controller -> controller.proxy().close());
      }
      cluster.afterEach(context);
    }
  }

  private void closeKept() {
    if (kept != null) {
      kept.close();
      kept = null;
    }
  }

  private static void assertDiscreet(Controller controller) {
    String name = controller.replica().name();
    assertThat(controller.log().text()).contains(" TRACE ");
    Canary.assertAbsent("the log of " + name, controller.log().text());
    assertThat(controller.log().problems()).noneMatch(line -> line.contains(" ERROR "));
    if (controller.replica().isRunning()) {
      Canary.assertAbsent("the metrics of " + name, controller.replica().metrics().text());
    }
    // Every status and Event on its way, however briefly it was stored.
    for (Call call :
        controller.proxy().calls(call -> !call.writes("secrets") && !call.writes("configmaps"))) {
      Canary.assertAbsent(call.toString(), call.target() + " " + call.body());
    }
  }

  private void assertNothingStoredLeaks() {
    Canary.assertAbsent("the webhook's log", cluster.webhookLog().text());
    Canary.assertAbsent("the Events", cluster.client().raw("/api/v1/events"));
    for (var stored : ClusterSecrets.in(cluster.client()).list().getItems()) {
      Canary.assertAbsent("a status", String.valueOf(stored.<Object>get("status")));
    }
  }
}
