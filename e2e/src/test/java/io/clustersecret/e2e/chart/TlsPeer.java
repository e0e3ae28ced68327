package io.clustersecret.e2e.chart;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.concurrent.locks.LockSupport;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;

/**
 * The programs in the Pods of {@link RolloverPodsIT}. They read their files only at the start, and
 * need only a JRE.
 */
final class TlsPeer {
  static final int PORT = 8443;
  static final String REFUSED = "refused";
  private static final int TIMEOUT_MILLIS = 5000;
  private static final char[] NO_PASSWORD = {};

  private TlsPeer() {}

  /** Takes {@code server}, {@code recorder}, or {@code client NAME SERVER RECORDER}. */
  public static void main(String[] arguments) throws Exception {
    // As a real server does, it goes on until its Service has forgotten it.
    Runtime.getRuntime().addShutdownHook(new Thread(() -> LockSupport.parkNanos(2_000_000_000L)));
    switch (arguments[0]) {
      case "server" -> serve(serverContext().getServerSocketFactory().createServerSocket(PORT));
      case "recorder" -> serve(new ServerSocket(PORT));
      default -> call(arguments[1], arguments[2], arguments[3]);
    }
  }

  /** Prints what each caller sends. */
  private static void serve(ServerSocket listener) {
    while (true) {
      try (Socket socket = listener.accept()) {
        socket.setSoTimeout(TIMEOUT_MILLIS);
        System.out.print(new String(socket.getInputStream().readAllBytes(), UTF_8));
      } catch (IOException probeOrRefusal) {
        // The client is the one to judge.
      }
    }
  }

  /**
   * Shakes hands again and again, and tells the recorder each new result: the server's serial
   * number, or a refusal.
   */
  private static void call(String name, String server, String recorder)
      throws IOException, GeneralSecurityException {
    SSLContext context = clientContext();
    String told = "";
    String result = "";
    while (true) {
      try (SSLSocket socket = (SSLSocket) context.getSocketFactory().createSocket()) {
        socket.connect(new InetSocketAddress(server, PORT), TIMEOUT_MILLIS);
        socket.setSoTimeout(TIMEOUT_MILLIS);
        socket.startHandshake();
        result =
            ((X509Certificate) socket.getSession().getPeerCertificates()[0])
                .getSerialNumber()
                .toString(16);
        socket.getSession().invalidate();
      } catch (IOException e) {
        result = e.getCause() instanceof CertificateException ? REFUSED : result;
      }
      if (!result.equals(told)) {
        try (Socket socket = new Socket(recorder, PORT)) {
          socket.getOutputStream().write((name + " " + result + "\n").getBytes(UTF_8));
          told = result;
        }
      }
      LockSupport.parkNanos(400_000_000L);
    }
  }

  private static SSLContext serverContext() throws IOException, GeneralSecurityException {
    byte[] key =
        Base64.getMimeDecoder()
            .decode(Files.readString(Path.of("/files/tls.key")).replaceAll("-----.*-----", ""));
    KeyStore store = emptyStore();
    store.setKeyEntry(
        "server",
        KeyFactory.getInstance("EC").generatePrivate(new PKCS8EncodedKeySpec(key)),
        NO_PASSWORD,
        certificates("tls.crt"));
    KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
    keys.init(store, NO_PASSWORD);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), null, null);
    return context;
  }

  private static SSLContext clientContext() throws IOException, GeneralSecurityException {
    KeyStore store = emptyStore();
    for (Certificate root : certificates("bundle.pem")) {
      store.setCertificateEntry("root-" + store.size(), root);
    }
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(store);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    return context;
  }

  private static KeyStore emptyStore() throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    return store;
  }

  private static Certificate[] certificates(String file)
      throws IOException, GeneralSecurityException {
    try (InputStream in = Files.newInputStream(Path.of("/files", file))) {
      return CertificateFactory.getInstance("X.509")
          .generateCertificates(in)
          .toArray(Certificate[]::new);
    }
  }
}
