package io.clustersecret.e2e.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.SecretBuilder;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A copy has the type that makes it work, and is never made again unasked. */
class TypesIT extends Scenario {
  private static final String DOCKER = "kubernetes.io/dockerconfigjson";

  private String home;
  private String a;

  @BeforeEach
  void createNamespaces() {
    home = cluster.createNamespace("home");
    a = cluster.createNamespace("a");
  }

  @Test
  void aWholePullSecretKeepsItsTypeAndListedKeysDoNot() {
    createSource(DOCKER, 1);

    applyReady(match("a") + valueFrom(home, "source") + "serviceAccounts: [default]");
    assertThat(copy(a).getType()).isEqualTo(DOCKER);

    applyReady(
        match("a") + valueFrom(home, "source").replace("}}}", ", keys: [.dockerconfigjson]}}}"));
    assertThat(copy(a).getType()).isEqualTo("Opaque");
  }

  @Test
  void anOpaqueCopyStaysAndRotatesAndReadySaysWhatToSet() {
    String fields = match("a", "b") + valueFrom(home, "source");
    createSource("Opaque", 1);
    applyReady(fields);
    String uid = uid(copy(a));

    createSource(DOCKER, 2);
    cluster.awaitValues(a, name(), login(2));
    String b = cluster.createNamespace("b");

    cluster.awaitValues(b, name(), login(2));
    awaitStatus(
        status ->
            assertThat(status.at("/conditions/0/message").asText())
                .startsWith("2 of 2")
                .contains("1 copy is still Opaque; set type: " + DOCKER));
    assertThat(List.of(uid(copy(a)), copy(a).getType(), copy(b).getType()))
        .containsExactly(uid, "Opaque", DOCKER);

    apply(fields + "serviceAccounts: [default]");
    assertThat(cluster.awaitReason(name(), "WrongType").at("/conditions/0/message").asText())
        .endsWith("set type: " + DOCKER);
    applyReady(fields + "serviceAccounts: [default]\ntype: " + DOCKER);
    assertThat(copy(a).getType()).isEqualTo(DOCKER);
  }

  @Test
  void aTypedCopyStaysWhenItsSourceComesBackOpaque() {
    createSource(DOCKER, 1);
    applyReady(match("a") + valueFrom(home, "source"));
    String uid = uid(copy(a));

    createSource("Opaque", 2);

    cluster.awaitValues(a, name(), login(2));
    assertThat(List.of(uid(copy(a)), copy(a).getType())).containsExactly(uid, DOCKER);
  }

  @Test
  void serviceAccountsWithAnOpaqueSourceAreRefusedAndNeverReady() {
    createSource("Opaque", 1);
    String manifest =
        manifest(name(), match("a") + valueFrom(home, "source") + "serviceAccounts: [default]");

    assertThat(cluster.tryApply(manifest).err()).contains("is invalid", "the kubelet ignores");

    cluster.applyUnchecked(manifest);
    cluster.awaitReason(name(), "WrongType");
    assertThat(cluster.values(a, name())).isEqualTo(login(1));
    assertThat(cluster.plugin().run("why", name(), "-n", a).out()).contains("the kubelet ignores");
  }

  private void createSource(String type, int version) {
    deleteSecret(home, "source");
    store()
        .create(
            new SecretBuilder()
                .withNewMetadata()
                .withNamespace(home)
                .withName("source")
                .endMetadata()
                .withType(type)
                .withStringData(login(version))
                .build());
  }

  private static Map<String, String> login(int version) {
    return Map.of(".dockerconfigjson", BadChange.LOGIN.replace(value(1), value(version)));
  }
}
