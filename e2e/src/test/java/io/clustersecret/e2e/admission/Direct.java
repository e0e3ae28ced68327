package io.clustersecret.e2e.admission;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.clustersecret.e2e.harness.TestCluster;
import io.clustersecret.e2e.sandbox.Replica;
import io.clustersecret.e2e.sandbox.Tls;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.MutatingWebhookConfiguration;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingWebhookConfiguration;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocket;

/** Connections straight to a webhook replica, which trust what the API server is told to trust. */
record Direct(TestCluster cluster, Replica replica) {
  static final String CONFIGURATION = "clustersecret-webhook";

  /** The caBundle of every entry of both configurations; empty where there is none. */
  static List<String> bundles(TestCluster cluster) {
    var client = cluster.client();
    return Stream.concat(
            client
                .resources(ValidatingWebhookConfiguration.class)
                .withName(CONFIGURATION)
                .require()
                .getWebhooks()
                .stream()
                .map(hook -> hook.getClientConfig()),
            client
                .resources(MutatingWebhookConfiguration.class)
                .withName(CONFIGURATION)
                .require()
                .getWebhooks()
                .stream()
                .map(hook -> hook.getClientConfig()))
        .map(
            config ->
                config.getCaBundle() == null
                    ? ""
                    : new String(Base64.getDecoder().decode(config.getCaBundle()), UTF_8))
        .toList();
  }

  /** Sets every caBundle, as a CA injector would; null wipes them. */
  static void setBundles(TestCluster cluster, String pem) {
    String bundle = pem == null ? null : TestCluster.base64(pem);
    cluster
        .client()
        .resources(ValidatingWebhookConfiguration.class)
        .withName(CONFIGURATION)
        .unlock()
        .accept(
            all -> all.getWebhooks().forEach(hook -> hook.getClientConfig().setCaBundle(bundle)));
    cluster
        .client()
        .resources(MutatingWebhookConfiguration.class)
        .withName(CONFIGURATION)
        .unlock()
        .accept(
            all -> all.getWebhooks().forEach(hook -> hook.getClientConfig().setCaBundle(bundle)));
  }

  SSLContext trust() throws IOException, GeneralSecurityException {
    return Tls.trusting(bundles(cluster).get(0));
  }

  SSLSocket connect(String protocol) throws IOException, GeneralSecurityException {
    URI url = replica.webhookUrl();
    SSLSocket socket =
        (SSLSocket) trust().getSocketFactory().createSocket(url.getHost(), url.getPort());
    socket.setSoTimeout(60_000);
    socket.setEnabledProtocols(new String[] {protocol});
    socket.startHandshake();
    return socket;
  }

  X509Certificate certificate() throws IOException, GeneralSecurityException {
    try (SSLSocket socket = connect("TLSv1.3")) {
      return (X509Certificate) socket.getSession().getPeerCertificates()[0];
    }
  }

  /** Begins a review: announces a body of this length, and sends this much of it. */
  SSLSocket begin(long length, String body) throws IOException, GeneralSecurityException {
    SSLSocket socket = connect("TLSv1.3");
    String head =
        "POST /validate HTTP/1.1\r\nHost: webhook\r\nContent-Length: " + length + "\r\n\r\n";
    socket.getOutputStream().write((head + body).getBytes(UTF_8));
    return socket;
  }

  /** Sends a whole request that does not announce its length, as a chunk. */
  String postChunked(String route, byte[] body) throws IOException, GeneralSecurityException {
    SSLSocket socket = connect("TLSv1.3");
    String head =
        "POST %s HTTP/1.1\r\nHost: webhook\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n\r\n%x\r\n";
    try {
      socket.getOutputStream().write(head.formatted(route, body.length).getBytes(UTF_8));
      socket.getOutputStream().write(body);
      socket.getOutputStream().write("\r\n0\r\n\r\n".getBytes(UTF_8));
      return lastReply(socket);
    } catch (SocketException | SSLException refusedMidway) {
      socket.close();
      return "cut off";
    }
  }

  /** The status and body of a reply, which must be the last on its connection. */
  static String lastReply(Socket socket) throws IOException {
    try (socket) {
      String reply = new String(socket.getInputStream().readAllBytes(), UTF_8);
      return reply.replaceFirst("(?s)^HTTP/1.1 (\\d+).*?\r\n\r\n", "$1 ").strip();
    }
  }

  String post(String body) throws IOException, GeneralSecurityException {
    return lastReply(begin(body.getBytes(UTF_8).length, body));
  }
}
