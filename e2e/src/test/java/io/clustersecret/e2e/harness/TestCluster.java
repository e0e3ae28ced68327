package io.clustersecret.e2e.harness;

import io.clustersecret.e2e.sandbox.ControlPlane;
import io.clustersecret.e2e.sandbox.Kubeconfig;
import io.clustersecret.e2e.sandbox.Log;
import io.clustersecret.e2e.sandbox.Replica;
import io.clustersecret.e2e.sandbox.Role;
import io.clustersecret.e2e.sandbox.Sandbox;
import io.clustersecret.e2e.sandbox.Settings;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.net.URI;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Gives a test a real control plane with the product running on it.
 *
 * <pre>
 * class CopiesIT {
 *   &#64;RegisterExtension final TestCluster cluster = TestCluster.shared();
 *
 *   &#64;Test
 *   void aSelectedNamespaceGetsACopy() {
 *     String team = cluster.createNamespace("team");
 *     cluster.apply("""
 *         apiVersion: clustersecret.io/v1
 *         kind: ClusterSecret
 *         metadata:
 *           name: ${test}-db
 *         matchNamespace: ["${test}-"]
 *         stringData: {user: app}
 *         """);
 *     cluster.awaitValues(team, cluster.name("db"), Map.of("user", "app"));
 *   }
 * }
 * </pre>
 *
 * <p>{@link ClusterAccess} has kubectl, the client and the waits; {@link Replica} stops, kills,
 * freezes and reconfigures a process, and reads its log and metrics; {@link ControlPlane} restarts
 * the API server and has what a proxy needs.
 *
 * <p>Tests run one at a time. After each test on the shared cluster, extra replicas are killed; the
 * API server, both processes and the webhooks' URL are put back as they were; webhook
 * configurations with the test's prefix and <em>all</em> ClusterSecrets are deleted; and their
 * copies are awaited to go. Namespaces stay, because deleting them is slow and would show in the
 * next test's request counts: select by the prefix, or use {@link #isolated}.
 *
 * <p>Logs stay in e2e/target/sandboxes. To run one class: {@code mvn verify -Dquick -pl e2e -am
 * -Dtest=none -Dsurefire.failIfNoSpecifiedTests=false -Dit.test=CopiesIT}
 */
public final class TestCluster extends ClusterAccess
    implements BeforeEachCallback, AfterEachCallback {
  private final Settings isolated;
  private Installation installation;
  private Log controllerLog;
  private Log webhookLog;

  private TestCluster(Settings isolated) {
    this.isolated = isolated;
  }

  /** The one cluster of this JVM. Both processes log at the level trace. */
  public static TestCluster shared() {
    return new TestCluster(null);
  }

  /** A new cluster for each test, which costs some seconds. For tests that leave much behind. */
  public static TestCluster isolated() {
    return isolated(Settings.DEFAULT);
  }

  /** As {@link #isolated()}, with other chart values or environment variables. */
  public static TestCluster isolated(Settings settings) {
    return new TestCluster(settings);
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    open(context);
    installation.dropKept();
    markLogs();
  }

  /**
   * In place of {@link #beforeEach}. Returns what the last test kept with its controller, or null.
   */
  public Kept beforeEachWithKeptController(ExtensionContext context) {
    open(context);
    markLogs();
    return installation.takeKept();
  }

  /**
   * Leaves the controller running as it is after this test, which saves the next one two starts.
   */
  public void keepController(Kept what) {
    installation.keepController(what);
  }

  private void open(ExtensionContext context) {
    takeNewPrefix();
    installation =
        isolated == null
            ? sharedInstallation(context)
            : new Installation(
                context.getRequiredTestClass().getSimpleName() + "-" + prefix(), isolated);
  }

  private void markLogs() {
    controllerLog = controller().log().mark();
    webhookLog = webhook().log().mark();
  }

  @Override
  public void afterEach(ExtensionContext context) {
    if (installation == null) {
      return;
    }
    if (context.getExecutionException().isPresent()) {
      for (Log log : new Log[] {controllerLog, webhookLog}) {
        System.err.printf("The end of %s in test %s:%n%s%n", log.file(), prefix(), log.tail(20));
      }
    }
    if (isolated != null) {
      installation.close();
      return;
    }
    try {
      installation.reset(prefix());
    } catch (RuntimeException e) {
      // The next test gets a new cluster, so that one failure stays one failure.
      store(context).remove(Installation.class);
      installation.close();
      throw e;
    }
  }

  public Sandbox sandbox() {
    return installation.sandbox();
  }

  @Override
  public Kubeconfig kubeconfig() {
    return sandbox().kubeconfig();
  }

  @Override
  public KubernetesClient client() {
    return sandbox().client();
  }

  public ControlPlane controlPlane() {
    return sandbox().controlPlane();
  }

  public Replica controller() {
    return sandbox().controller();
  }

  /** Its SHUTDOWN_DELAY is 0s unless a test sets it. */
  public Replica webhook() {
    return sandbox().webhook();
  }

  /** What {@link #controller} has logged during this test. */
  public Log controllerLog() {
    return controllerLog;
  }

  /** What {@link #webhook} has logged during this test. */
  public Log webhookLog() {
    return webhookLog;
  }

  /** Another replica, not yet started: {@code newReplica(CONTROLLER).set(…).start()}. */
  public Replica newReplica(Role role) {
    return installation.newReplica(role);
  }

  /**
   * Sends the API server's reviews to this https URL, and returns once it does so. The webhook
   * keeps caBundle its own, so what listens there should forward TCP to a replica.
   */
  public void pointWebhooksAt(URI url) {
    installation.pointWebhooksAt(url);
  }

  /** {@code kubectl apply} of ClusterSecrets behind the webhook's back. */
  public void applyUnchecked(String manifest) {
    installation.uncheckedKubectl().withInput(expand(manifest)).run("apply", "-f", "-").orThrow();
  }

  private Installation sharedInstallation(ExtensionContext context) {
    Installation shared = store(context).get(Installation.class, Installation.class);
    if (shared == null) {
      Settings verbose = Settings.DEFAULT.withEnvironment("LOG_LEVEL", "trace");
      shared = new Installation("shared-" + prefix(), verbose);
      store(context).put(Installation.class, shared);
    }
    return shared;
  }

  /** JUnit closes what is in this store after the last test. */
  private static ExtensionContext.Store store(ExtensionContext context) {
    return context.getRoot().getStore(ExtensionContext.Namespace.create(TestCluster.class));
  }
}
