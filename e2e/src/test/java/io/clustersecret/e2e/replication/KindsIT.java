package io.clustersecret.e2e.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.common.model.Kind;
import io.clustersecret.e2e.harness.ObjectStore;
import io.clustersecret.e2e.harness.TestCluster;
import io.clustersecret.e2e.sandbox.Log;
import io.fabric8.kubernetes.api.model.ConfigMap;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Secrets and ConfigMaps side by side, and what only a ConfigMap has. */
class KindsIT extends Scenario {
  private static final String AS_CONFIG_MAP = "target: {kind: ConfigMap}";
  private static final String KEY = "-----BEGIN PRIVATE KEY-----\n" + value("key");

  private ObjectStore secrets;
  private ObjectStore configMaps;
  private String a;

  @BeforeEach
  void createNamespace() {
    secrets = cluster.store(Kind.SECRET);
    configMaps = cluster.store(Kind.CONFIG_MAP);
    a = cluster.createNamespace("a");
  }

  @Test
  void aSecretAndAConfigMapOfOneNameNeverAffectEachOther() {
    String b = cluster.createNamespace("b");
    String other = cluster.name("other");
    String foreign = version(secrets.put(b, name(), token("foreign")));
    applyReady(match("a", "b") + data(1) + "conflictPolicy: Replace\n" + AS_CONFIG_MAP);
    cluster.apply(
        manifest(
            other,
            match("a") + data(2) + "conflictPolicy: Replace\ntarget: {name: " + name() + "}"));
    cluster.awaitReady(other);
    String secret = version(secrets.get(a, name()));

    setToken(3);
    configMaps.awaitValues(a, name(), token(3));
    configMaps.delete(a, name());
    configMaps.awaitValues(a, name(), token(3));
    deleteClusterSecret(name());
    configMaps.awaitGone(a, name());
    awaitFinalizers(b);

    assertThat(version(secrets.get(a, name()))).isEqualTo(secret);
    assertThat(version(secrets.get(b, name()))).isEqualTo(foreign);
    assertThat(namespace(a).getFinalizers()).containsExactly(FINALIZER);
  }

  @Test
  void afterAChangeOfKindTheOldCopyStaysUntilTheNewOneExists() {
    configMaps.put(a, name(), token("foreign"));
    applyReady(match("a") + data(1));

    assertThat(cluster.apply(manifest(name(), match("a") + data(2) + AS_CONFIG_MAP)).err())
        .contains(
            "the Secrets named " + name() + " will be deleted once the ConfigMaps",
            "a foreign ConfigMap named");
    assertThat(cluster.awaitReason(name(), "Conflict").at("/failures/0/message").asText())
        .startsWith("a foreign ConfigMap is in the way");
    assertToken(a, 1);

    configMaps.delete(a, name());
    secrets.awaitGone(a, name());
    assertThat(configMaps.values(a, name())).isEqualTo(token(2));
  }

  @Test
  @Tag("long")
  void soItDoesAfterAChangeThatWasMadeWhileTheControllerWasDown() {
    String blocked = cluster.createNamespace("blocked");
    secrets.put(blocked, name(), token("foreign"));
    applyReady(match("") + data(1) + AS_CONFIG_MAP);
    cluster.controller().stop();
    apply(match("") + data(2));

    cluster.controller().start();

    configMaps.awaitGone(a, name());
    assertToken(a, 2);
    cluster.awaitReason(name(), "Conflict");
    awaitQuiet();
    assertThat(configMaps.values(blocked, name())).isEqualTo(token(1));
    secrets.delete(blocked, name());
    configMaps.awaitGone(blocked, name());
    assertToken(blocked, 2);
  }

  @Test
  void aChainCrossesKindsUnderOneNameAndACycleDoesTooAndIsInvalid() {
    String middle = cluster.name("middle");
    String last = cluster.name("last");
    String here = "{namespace: " + a + ", name: " + name() + "}";
    String fromConfigMap = match("a") + "sources: [{configMapRef: " + here + "}]";
    cluster.apply(manifest(last, fromConfigMap));
    cluster.apply(
        manifest(
            middle,
            match("a")
                + valueFrom(a, name())
                + "target: {kind: ConfigMap, keys: [token], name: "
                + name()
                + "}"));
    applyReady(match("a") + data(1));
    secrets.awaitValues(a, last, token(1));

    setToken(2);
    secrets.awaitValues(a, last, token(2));
    await()
        .untilAsserted(
            () ->
                assertThat(
                        cluster
                            .clusterSecret(last)
                            .at("/status/sourceVersions")
                            .path("configmap:" + a + "/" + name())
                            .asText())
                    .isEqualTo(version(configMaps.get(a, name()))));

    apply(fromConfigMap);
    assertThat(cluster.awaitReason(name(), "Invalid").at("/conditions/0/message").asText())
        .contains(
            "the ConfigMap " + a + "/" + name() + " comes from this ClusterSecret's own copy");
  }

  @Test
  void aKeyMovesBetweenDataAndBinaryDataWithItsBytesAndIsPutBackIfSomeoneMovesIt() {
    String text = "\ufeff\0\"é😀\r\n<&>";
    String asText = "data: {k: " + TestCluster.base64(text) + "}\n";
    applyReady(match("a") + asText + AS_CONFIG_MAP);
    awaitSections(Map.of("k", text), Map.of());

    applyReady(match("a") + "data: {k: /w==}\n" + AS_CONFIG_MAP);
    awaitSections(Map.of(), Map.of("k", "/w=="));
    String reader = cluster.name("reader");
    cluster.apply(
        manifest(
            reader,
            match("a")
                + "sources: [{configMapRef: {namespace: "
                + a
                + ", name: "
                + name()
                + "}}]"));
    cluster.awaitReady(reader);
    assertThat(secrets.get(a, reader).getData()).isEqualTo(Map.of("k", "/w=="));

    applyReady(match("a") + asText + AS_CONFIG_MAP);
    awaitSections(Map.of("k", text), Map.of());
    patch(
        configMaps.path(a, name()),
        "{'data':null,'binaryData':{'k':'" + TestCluster.base64(text) + "'}}",
        "someone");
    awaitSections(Map.of("k", text), Map.of());
  }

  @Test
  void aPrivateKeyThatTurnsUpLaterIsNotWrittenAndRevocationGoesOn() {
    String b = cluster.createNamespace("b");
    secrets.put(a, "ca", Map.of("ca.crt", value(1), "tls.key", KEY));
    String fields = valueFrom(a, "ca") + "target: {kind: ConfigMap, keys: [ca.crt]}";
    applyReady(match("a", "b") + fields);
    String version = version(configMaps.get(a, name()));

    secrets.put(a, "ca", Map.of("ca.crt", value(2) + "\n" + KEY));

    assertThat(cluster.awaitReason(name(), "DataRejected").at("/conditions/0/message").asText())
        .contains("the key \"ca.crt\" holds a private key");
    assertThat(cluster.apply(manifest(name(), match("a") + fields)).err())
        .contains("holds a private key")
        .doesNotContain(value(""));
    configMaps.awaitGone(b, name());
    assertThat(version(configMaps.get(a, name()))).isEqualTo(version);
    secrets.put(a, "ca", Map.of("ca.crt", value(3)));
    configMaps.awaitValues(a, name(), Map.of("ca.crt", value(3)));
  }

  @Test
  @Tag("long")
  void otherConfigMapsReachTheControllerOnlyOnceAClusterSecretUsesThem() {
    configMaps.put(a, "source", token(1));
    cluster.controller().stop();
    Log log = cluster.controllerLog().mark();
    cluster.controller().start();
    applyReady(match("a") + data(0));

    assertThat(log.lines())
        .filteredOn(line -> line.contains("/configmaps"))
        .isNotEmpty()
        .allMatch(line -> line.contains("labelSelector=clustersecret.io"));

    applyReady(match("a") + "sources: [{configMapRef: {namespace: " + a + ", name: source}}]");
    configMaps.put(a, "source", token(2));
    awaitToken(a, 2);
    configMaps.delete(a, "source");
    cluster.awaitReason(name(), "SourceNotFound");
  }

  private void awaitSections(Map<String, String> data, Map<String, String> binaryData) {
    await()
        .untilAsserted(
            () ->
                assertThat(cluster.client().configMaps().inNamespace(a).withName(name()).get())
                    .extracting(ConfigMap::getData, ConfigMap::getBinaryData)
                    .containsExactly(data, binaryData));
  }
}
