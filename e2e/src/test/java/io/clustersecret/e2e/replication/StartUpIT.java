package io.clustersecret.e2e.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.e2e.harness.InstallHook;
import io.clustersecret.e2e.harness.TestCluster;
import io.clustersecret.e2e.sandbox.Command;
import io.clustersecret.e2e.sandbox.Disk;
import io.clustersecret.e2e.sandbox.Project;
import io.clustersecret.e2e.sandbox.Replica;
import io.clustersecret.e2e.sandbox.Role;
import io.fabric8.kubernetes.api.model.AuthInfoBuilder;
import io.fabric8.kubernetes.api.model.Config;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What the processes make of their surroundings. The hook stands for all, as they share the code.
 */
@Tag("long")
class StartUpIT {
  private static final String ACCOUNT = "system:serviceaccount:default:nobody";

  @RegisterExtension final TestCluster cluster = TestCluster.shared();

  @TempDir Path dir;

  @ParameterizedTest
  @ValueSource(strings = {"*.example.com,127.0.0.0/8", "localhost, 127.0.0.1"})
  void theUsualSpellingsOfNoProxyLeadPastTheProxy(String noProxy) {
    // The metrics port is no proxy, so a request through it would fail.
    String proxy = "http://" + cluster.webhook().metricsAddress();
    Replica replica =
        cluster
            .newReplica(Role.CONTROLLER)
            .set("HTTPS_PROXY", proxy)
            .set("NO_PROXY", noProxy)
            .start();

    assertThat(replica.log().problems()).isEmpty();
  }

  @Test
  void aTokenFileIsRead() {
    Disk.write(dir.resolve("token"), kubeconfig().getUsers().get(0).getUser().getToken() + "\n");

    Command.Result result =
        runHook(
            config ->
                config
                    .getUsers()
                    .get(0)
                    .setUser(new AuthInfoBuilder().withTokenFile("token").build()));

    assertThat(result.out()).as(result.err()).contains("Applied the CRD");
  }

  @Test
  void impersonationIsNotIgnored() {
    Command.Result result = runHook(config -> config.getUsers().get(0).getUser().setAs(ACCOUNT));

    assertThat(result.succeeded()).isFalse();
    assertThat(result.err()).containsIgnoringCase("forbidden");
  }

  @Test
  void aSettingThatCannotWorkIsRefusedByName() {
    assertThat(runHook(config -> config.getUsers().get(0).getUser().setAsUid("1")).err())
        .contains("as-uid is not supported");
    assertThat(
            runHook(config -> config.getClusters().get(0).getCluster().setTlsServerName("other"))
                .err())
        .contains("tls-server-name is not supported");
    assertThat(
            runHook(
                    config ->
                        config
                            .getClusters()
                            .get(0)
                            .getCluster()
                            .setProxyUrl("socks5://127.0.0.1:1"))
                .err())
        .contains("proxy-url must name an HTTP proxy");
  }

  @Test
  void theThreadStacksAreLargeEnoughForArmWithPagesOf64KiB() {
    int leastKibibytes = 448;

    assertThat(Project.jvmFlags())
        .filteredOn(flag -> flag.startsWith("-Xss"))
        .singleElement()
        .matches(flag -> Integer.parseInt(flag.replaceAll("-Xss|k$", "")) >= leastKibibytes);
  }

  private Config kubeconfig() {
    return new KubernetesSerialization()
        .unmarshal(Disk.read(cluster.kubeconfig().file()), Config.class);
  }

  private Command.Result runHook(Consumer<Config> edit) {
    Config config = kubeconfig();
    edit.accept(config);
    Path file = dir.resolve("kubeconfig");
    Disk.write(file, new KubernetesSerialization().asYaml(config));
    return InstallHook.command(file).run();
  }
}
