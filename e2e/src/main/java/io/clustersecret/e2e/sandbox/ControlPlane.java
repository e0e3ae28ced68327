package io.clustersecret.e2e.sandbox;

import io.clustersecret.certs.CertificateAuthority;
import io.clustersecret.certs.Pem;
import io.clustersecret.certs.ServingCertificate;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** etcd, kube-apiserver and kube-controller-manager on loopback. It runs no Pods. */
public final class ControlPlane {
  private static final Duration LIFETIME = Duration.ofDays(365);
  // etcd wants even the name of a Unix socket to read HOST:PORT.
  private static final String CLIENT_SOCKET = "etcd:1";
  private static final String PEER_SOCKET = "etcd:2";

  private final Path state;
  private final Ports ports;
  private final Kubeconfig admin;
  private final boolean detached;
  private final Daemon etcd;
  private final Daemon apiServer;
  private final Daemon controllerManager;

  ControlPlane(Path dir, Ports ports, Kubeconfig admin, boolean detached) {
    this.state = stateIn(dir);
    this.ports = ports;
    this.admin = admin;
    this.detached = detached;
    this.etcd = new Daemon(state, "etcd");
    this.apiServer = new Daemon(state, "kube-apiserver");
    this.controllerManager = new Daemon(state, "kube-controller-manager");
  }

  static Path stateIn(Path dir) {
    return dir.resolve("control-plane");
  }

  public URI url() {
    return URI.create("https://" + ports.address("kube-apiserver"));
  }

  /** The CA of the API server's certificate, as PEM. */
  public Path caFile() {
    return state.resolve("ca.crt");
  }

  /** The API server's certificate for 127.0.0.1 and localhost, as PEM. A proxy can serve it too. */
  public Path certificateFile() {
    return state.resolve("serving.crt");
  }

  public Path keyFile() {
    return state.resolve("serving.key");
  }

  /** For both sides of a TLS proxy: it serves the API server's certificate and trusts its CA. */
  public SSLContext proxyTls() {
    try {
      char[] password = "unused".toCharArray();
      ServingCertificate serving =
          new ServingCertificate(
              Pem.privateKey(Disk.read(keyFile())), Pem.certificates(Disk.read(certificateFile())));
      KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
      keys.init(serving.keyStore(password), password);
      return Tls.trusting(Disk.read(caFile()), keys.getKeyManagers());
    } catch (GeneralSecurityException e) {
      throw new SandboxException("Cannot load the API server's key pair", e);
    }
  }

  /** Kills the API server, as a crash would. What etcd holds stays. */
  public void killApiServer() {
    apiServer.kill();
  }

  /** "STOP" freezes it, so that its connections stay open and silent. "CONT" resumes it. */
  public void signalApiServer(String signal) {
    apiServer.signal(signal);
  }

  /** Starts etcd and the API server, unless they run, and waits until they are ready. */
  public void startApiServer() {
    Disk.createDirectory(state);
    if (!Files.exists(state.resolve("tokens.csv"))) {
      createCredentials();
    }
    // In etcd's directory, which only the owner can enter: etcd asks its clients for nothing.
    String client = "unix://" + CLIENT_SOCKET;
    String peer = "unix://" + PEER_SOCKET;
    if (!etcd.isRunning()) {
      // A killed etcd leaves its sockets, and a new one would not bind them.
      Disk.deleteTree(state.resolve(CLIENT_SOCKET));
      Disk.deleteTree(state.resolve(PEER_SOCKET));
    }
    start(
        etcd,
        Tool.ETCD,
        "--data-dir=etcd",
        "--unsafe-no-fsync",
        // The benchmark stores more than the default 2 GiB.
        "--quota-backend-bytes=" + (8L << 30),
        "--listen-client-urls=" + client,
        "--advertise-client-urls=" + client,
        "--listen-peer-urls=" + peer,
        "--initial-advertise-peer-urls=" + peer,
        "--initial-cluster=default=" + peer);
    start(
        apiServer,
        Tool.KUBE_APISERVER,
        "--etcd-servers=" + client,
        "--bind-address=" + Ports.LOOPBACK,
        "--advertise-address=" + Ports.LOOPBACK,
        "--secure-port=" + url().getPort(),
        "--endpoint-reconciler-type=none",
        "--service-cluster-ip-range=10.96.0.0/24",
        "--tls-cert-file=" + certificateFile(),
        "--tls-private-key-file=" + keyFile(),
        "--token-auth-file=tokens.csv",
        "--authorization-mode=RBAC",
        "--service-account-issuer=https://kubernetes.default.svc",
        "--service-account-key-file=service-account.key",
        "--service-account-signing-key-file=service-account.key",
        "--enable-admission-plugins=OwnerReferencesPermissionEnforcement");
    try (KubernetesClient probe = admin.newClientWithoutRetries()) {
      apiServer.await(
          "become ready",
          () ->
              !etcd.isRunning()
                  || ("ok".equals(probe.raw("/readyz"))
                      && probe.namespaces().withName("default").get() != null));
    }
    etcd.await("serve", () -> true);
  }

  /** Best started once the CRD exists: the garbage collector looks for new ones every 30 s. */
  void startControllerManager(KubernetesClient client) {
    start(
        controllerManager,
        Tool.KUBE_CONTROLLER_MANAGER,
        "--kubeconfig=" + admin.file(),
        "--secure-port=0",
        "--leader-elect=false",
        "--controllers=namespace,garbagecollector,serviceaccount,resourcequota,clusterrole-aggregation,deployment,replicaset,statefulset,daemonset,job",
        "--kube-api-qps=1000",
        "--kube-api-burst=2000",
        "--concurrent-namespace-syncs=30");
    controllerManager.await(
        "create the default ServiceAccount",
        () -> client.serviceAccounts().inNamespace("default").withName("default").get() != null);
  }

  private void start(Daemon daemon, Tool tool, String... arguments) {
    if (!daemon.isRunning()) {
      ProcessBuilder builder = new ProcessBuilder(tool.command().with(arguments).words());
      builder.environment().keySet().removeIf(name -> name.startsWith("ETCD_"));
      daemon.start(builder.directory(state.toFile()), detached);
    }
  }

  private void createCredentials() {
    Instant now = Instant.now();
    CertificateAuthority authority = CertificateAuthority.create("sandbox", now, LIFETIME);
    ServingCertificate serving =
        authority.issue(List.of(Ports.LOOPBACK, "localhost"), now, LIFETIME);
    Disk.write(caFile(), Pem.of(authority.certificate()));
    Disk.write(certificateFile(), Pem.of(serving.chain()));
    Disk.write(keyFile(), Pem.of(serving.key()));
    try {
      KeyPairGenerator rsa = KeyPairGenerator.getInstance("RSA");
      rsa.initialize(2048);
      Disk.write(state.resolve("service-account.key"), Pem.of(rsa.generateKeyPair().getPrivate()));
    } catch (GeneralSecurityException e) {
      throw new SandboxException("Cannot make an RSA key", e);
    }
    String token = UUID.randomUUID().toString();
    admin.write(Kubeconfig.cluster(url(), Disk.read(caFile())), token);
    Disk.write(state.resolve("tokens.csv"), token + ",admin,admin,system:masters\n");
  }
}
