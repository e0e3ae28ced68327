package io.clustersecret.e2e.replication;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.common.model.Kind;
import io.clustersecret.e2e.harness.KnownTruststore;
import io.clustersecret.e2e.sandbox.Command;
import io.clustersecret.e2e.sandbox.Disk;
import io.fabric8.kubernetes.api.model.Secret;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Computed values. {@link Scenario} looks for their canaries after each test. */
class ComputedIT extends Scenario {
  private static final Path JDK = Path.of(System.getProperty("java.home"), "bin");

  @TempDir Path dir;

  @Test
  void aUrlFollowsBothItsSourcesAndNoErrorShowsAValue() {
    String a = cluster.createNamespace("a");
    cluster.putSecret(a, "login", Map.of("password", value("/1")));
    cluster.store(Kind.CONFIG_MAP).put(a, "endpoint", Map.of("host", "one"));
    String sources =
        match("a")
            + "sources: [{secretRef: {namespace: %s, name: login}}, {configMapRef: {namespace: %1$s, name: endpoint}}]\ntarget: {keys: [url]}\n"
                .formatted(a);
    UnaryOperator<String> url =
        rest -> sources + "computed: {url: {template: '" + value(":") + rest + "'}}";
    applyReady(url.apply("$(password | url)@$(host)"));
    assertThat(cluster.values(a, name())).isEqualTo(Map.of("url", value(":") + value("%2F1@one")));

    cluster.store(Kind.CONFIG_MAP).put(a, "endpoint", Map.of("host", "two"));
    cluster.putSecret(a, "login", Map.of("password", value(2), "long", value(2).repeat(100)));
    Map<String, String> last = Map.of("url", value(":") + value("2@two"));
    cluster.awaitValues(a, name(), last);

    for (String[] mistake :
        new String[][] {
          {
            url.apply("$(pasword)"),
            "SourceNotFound",
            "at character 17 is in none of sources, data and stringData; did you mean \"password\"?"
          },
          {url.apply("$(long)".repeat(1000)), "Invalid", "more than 1048576 bytes"},
          {url.apply("$(password"), "Invalid", "at character 17 is not closed"},
          {
            sources + "computed: {url: {truststore: {from: [password]}}}",
            "DataRejected",
            "holds no PEM certificate"
          },
          {
            sources
                + "computed: {url: {dockerConfig: {registry: r, username: '$(password):', password: ''}}}",
            "Invalid",
            "has a \":\""
          }
        }) {
      assertThat(cluster.tryApply(manifest(name(), mistake[0]), "--dry-run=server").err())
          .contains(mistake[2])
          .doesNotContain(value(""));
      cluster.applyUnchecked(manifest(name(), mistake[0]));
      awaitStatus(
          status ->
              assertThat(status.at("/conditions/0").toString().replace("\\\"", "\""))
                  .contains(mistake[1], mistake[2]));
      noValueLeakedAndNoBugWasLogged();
    }
    assertThat(cluster.values(a, name())).isEqualTo(last);
  }

  @Test
  void keytoolListsATruststoreAndAJvmWithOnlyThatStoreTrustsTheServer() throws IOException {
    String a = cluster.createNamespace("a");
    String serversCa =
        new String(
            Base64.getDecoder().decode(cluster.client().getConfiguration().getCaCertData()), UTF_8);

    Path stranger = storeOf(a, KnownTruststore.pem("first"));
    assertThat(connect(stranger).err()).contains("SSLHandshakeException");

    Path store = storeOf(a, KnownTruststore.pem("first") + serversCa);
    assertThat(
            Command.of(JDK.resolve("keytool"))
                .run("-list", "-keystore", store.toString())
                .orThrow()
                .out())
        .contains("PKCS12", "2 entries", "trustedCertEntry");
    assertThat(connect(store).orThrow().out()).startsWith("TLSv1.");
  }

  @Test
  @Tag("long")
  void aTruststoreHasTheSameBytesHoweverItsPemIsSavedAndAfterARestart() throws Exception {
    String a = cluster.createNamespace("a");
    String first = KnownTruststore.pem("first");
    String second = KnownTruststore.pem("second");
    applyReady(match("a") + KnownTruststore.fields(first + second));
    Secret copy = cluster.store(Kind.CONFIG_MAP).get(a, name());
    KnownTruststore.assertIsHeldBy(copy);

    applyReady(
        match("a")
            + KnownTruststore.fields(
                (second + "# a comment\n" + first + "\n" + second).replace("\n", "\r\n")));
    awaitQuiet();
    long before = writes();
    cluster.controller().restart();
    await().until(() -> cluster.controller().metrics().sum("clustersecret_ready") == 1);
    awaitQuiet();

    assertThat(writes()).isEqualTo(before);
    assertThat(version(cluster.store(Kind.CONFIG_MAP).get(a, name()))).isEqualTo(version(copy));
  }

  private Path storeOf(String namespace, String pem) throws IOException {
    applyReady(match("a") + KnownTruststore.fields(pem));
    String store = cluster.store(Kind.CONFIG_MAP).get(namespace, name()).getData().get("store");
    return Files.write(dir.resolve("truststore.p12"), Base64.getDecoder().decode(store));
  }

  /** Shakes hands with the API server, from a new JVM. */
  private Command.Result connect(Path truststore) {
    Path program = dir.resolve("Connect.java");
    Disk.write(
        program,
        """
        import javax.net.ssl.*;
        class Connect {
          public static void main(String[] server) throws Exception {
            var socket = (SSLSocket) SSLSocketFactory.getDefault().createSocket(server[0], Integer.parseInt(server[1]));
            socket.startHandshake();
            System.out.println(socket.getSession().getProtocol());
          }
        }
        """);
    URI server = cluster.kubeconfig().server();
    return Command.of(JDK.resolve("java"))
        .run(
            "-Djavax.net.ssl.trustStore=" + truststore,
            program.toString(),
            server.getHost(),
            Integer.toString(server.getPort()));
  }
}
