package io.clustersecret.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.common.model.Marks;
import io.clustersecret.e2e.sandbox.ControlPlane;
import io.clustersecret.e2e.sandbox.Kubeconfig;
import io.clustersecret.e2e.sandbox.Log;
import io.clustersecret.e2e.sandbox.Replica;
import io.clustersecret.e2e.sandbox.Role;
import io.clustersecret.e2e.sandbox.Sandbox;
import io.clustersecret.e2e.sandbox.Settings;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.net.URI;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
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
 * <p>Each JVM runs one test at a time. After each test on the shared cluster, extra replicas are
 * killed; the API server, both processes and the webhooks' URL are put back as they were; webhook
 * configurations with the test's prefix and <em>all</em> ClusterSecrets are deleted; and their
 * copies are awaited to go. Namespaces stay, because deleting them is slow and would show in the
 * next test's request counts: select by the prefix, or use {@link #isolated}.
 *
 * <p>Logs stay in e2e/target/sandboxes. To run one class: {@code mvn verify -Dquick -pl e2e -am
 * -Dtest=none -Dsurefire.failIfNoSpecifiedTests=false -Dit.test=CopiesIT}
 */
public final class TestCluster extends ClusterAccess
    implements BeforeEachCallback, AfterEachCallback {
  private static final int CONFINED_AT_ONCE = 30;

  /** Confined tests have prefixes of their own, since their namespaces are made ahead of time. */
  private static final AtomicInteger CONFINED_TESTS = new AtomicInteger();

  private final Settings isolated;
  private List<String> confinedSuffixes = List.of();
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
    prepareScope();
    markLogs();
  }

  /**
   * Runs each test with both processes confined to the namespaces with these suffixes. Those must
   * exist for their Roles' sake, so each opts out of all copies until {@link #createNamespace}.
   */
  public void useConfined(String... suffixes) {
    confinedSuffixes = List.of(suffixes);
  }

  /**
   * Restarts both processes with this value of the chart's {@code namespaces}, until the next test.
   */
  public void confineTo(String... namespaces) {
    installation.confineTo(List.of(namespaces));
  }

  @Override
  public String createNamespace(String suffix) {
    if (confinedSuffixes.isEmpty()) {
      return super.createNamespace(suffix);
    }
    assertThat(confinedSuffixes).as("the suffixes given to useConfined").contains(suffix);
    client()
        .namespaces()
        .withName(name(suffix))
        .patch(PatchContext.of(PatchType.JSON_MERGE), "{\"metadata\":{\"annotations\":null}}");
    return name(suffix);
  }

  /**
   * In place of {@link #beforeEach}. Returns what the last test kept with its controller, or null.
   */
  public Kept beforeEachWithKeptController(ExtensionContext context) {
    open(context);
    prepareScope();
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
    if (confinedSuffixes.isEmpty()) {
      takeNewPrefix();
    } else {
      usePrefix(confinedPrefix(CONFINED_TESTS.incrementAndGet()));
    }
    installation =
        isolated == null
            ? sharedInstallation(context)
            : new Installation(
                context.getRequiredTestClass().getSimpleName() + "-" + prefix(), isolated);
  }

  private void prepareScope() {
    if (confinedSuffixes.isEmpty()) {
      confineTo();
    } else if (!installation
        .confinedTo()
        .containsAll(confinedSuffixes.stream().map(this::name).toList())) {
      // One restart serves this test and the next few.
      List<String> names =
          IntStream.range(0, CONFINED_AT_ONCE / confinedSuffixes.size())
              .mapToObj(ahead -> confinedPrefix(CONFINED_TESTS.get() + ahead))
              .flatMap(prefix -> confinedSuffixes.stream().map(suffix -> prefix + "-" + suffix))
              .toList();
      for (String name : names) {
        client()
            .resource(
                new NamespaceBuilder()
                    .withNewMetadata()
                    .withName(name)
                    .addToAnnotations(Marks.EXCLUDE, "*")
                    .endMetadata()
                    .build())
            .serverSideApply();
      }
      installation.confineTo(names);
    }
  }

  private static String confinedPrefix(int test) {
    return "c%03d".formatted(test);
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

  /** A user to impersonate, whose ClusterSecrets the webhook never sees. */
  public String uncheckedUser() {
    return installation.uncheckedUser();
  }

  /** A client whose ClusterSecrets the webhook never sees. It works until the next call. */
  public KubernetesClient uncheckedClient() {
    return installation.uncheckedClient();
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

  /**
   * JUnit closes what is in this store after the JVM's last class. The root's own store ends with
   * each, when JVMs share the classes.
   */
  private static ExtensionContext.Store store(ExtensionContext context) {
    return context.getStore(
        ExtensionContext.StoreScope.LAUNCHER_SESSION,
        ExtensionContext.Namespace.create(TestCluster.class));
  }
}
