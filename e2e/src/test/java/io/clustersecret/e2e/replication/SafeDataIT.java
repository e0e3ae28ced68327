package io.clustersecret.e2e.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.certs.Pem;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.e2e.harness.Guide;
import io.clustersecret.e2e.harness.ObjectStore;
import io.clustersecret.e2e.harness.TestCluster;
import io.clustersecret.e2e.harness.TlsPairs;
import io.clustersecret.e2e.sandbox.ApiRequests;
import io.clustersecret.e2e.sandbox.Command;
import io.fabric8.kubernetes.api.model.Secret;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** With no {@code safeguards}, data does not get worse. */
class SafeDataIT extends Scenario {
  private static final String SOURCE = "source";

  private String home;
  private String a;

  @BeforeEach
  void createNamespaces() {
    home = cluster.createNamespace("home");
    a = cluster.createNamespace("a");
  }

  @TestFactory
  Stream<DynamicTest> aSourcesBadChangeIsHeldBackAndGoodDataThenFlows() {
    return eachBadChange(
        change -> {
          cluster.putSecret(home, SOURCE, change.before());
          applyReady(match("a") + valueFrom(home, SOURCE));

          cluster.putSecret(home, SOURCE, change.after());

          assertThat(awaitRejection(change.cause()))
              .contains(home + "/" + SOURCE, "If that is meant");
          assertThat(cluster.values(a, name())).isEqualTo(change.before());
          cluster.putSecret(home, SOURCE, change.mended());
          cluster.awaitValues(a, name(), change.mended());
        });
  }

  @TestFactory
  Stream<DynamicTest> theSameChangeOfInlineDataIsRefused() {
    return eachBadChange(
        change -> {
          apply(match("a") + inline(change.before()));

          Command.Result result =
              cluster.tryApply(manifest(name(), match("a") + inline(change.after())));

          assertThat(result.err()).contains("is invalid", change.cause(), "If that is meant");
          assertNoValueIn(result.err());
          apply(
              match("a")
                  + inline(change.after())
                  + "safeguards: {allowEmpty: ['*'], validCertificate: false}");
          cluster.awaitValues(a, name(), change.after());
        });
  }

  @Test
  void placeholdersEmptyKeysAndAnUnlistedKeyThatGoesStillFlow() {
    apply(match("a") + valueFrom(home, SOURCE));

    for (Map<String, String> values :
        List.of(
            Map.of("tls.crt", "", "ca.crt", "", "old", "1"),
            Map.of("tls.crt", "placeholder", "ca.crt", "", "old", "2"),
            Map.of("tls.crt", "another placeholder", "ca.crt", ""))) {
      cluster.putSecret(home, SOURCE, values);
      cluster.awaitValues(a, name(), values);
    }
  }

  @Test
  void aBadChangeWhileNoControllerRunsIsHeldBackWhateverATenantDidToTheirCopy() {
    String b = cluster.createNamespace("b");
    cluster.putSecret(home, SOURCE, Map.of("token", value(1), "note", ""));
    applyReady(match("a", "b") + valueFrom(home, SOURCE));

    cluster.controller().kill();
    cluster.putSecret(a, name(), Map.of("token", "", "note", "the tenant's"));
    cluster.putSecret(home, SOURCE, Map.of("token", "", "note", ""));
    cluster.controller().start();

    assertThat(awaitRejection("\"token\"")).doesNotContain("note");
    assertThat(cluster.values(b, name())).containsEntry("token", value(1));
    assertThat(cluster.plugin().run("why", name(), "-n", b).out())
        .contains("\"token\"", "is empty");
    await()
        .until(
            () ->
                cluster
                    .kubectl(
                        "get",
                        "events",
                        "--field-selector=reason=DataRejected,involvedObject.name=" + name())
                    .out()
                    .contains("is empty"));
    Map<String, String> good = Map.of("token", value(2), "note", "");
    cluster.putSecret(home, SOURCE, good);
    cluster.awaitValues(a, name(), good);
    cluster.awaitValues(b, name(), good);
  }

  @Test
  void theManualsCommandAcceptsHeldBackDataOnceAndTheRecordGoesWithItsOwner(@TempDir Path dir)
      throws IOException {
    cluster.putSecret(home, SOURCE, token(1));
    applyReady(match("a") + valueFrom(home, SOURCE));
    cluster.putSecret(home, SOURCE, Map.of("token", ""));
    awaitRejection("is empty");
    Supplier<List<Secret>> records =
        () ->
            cluster
                .client()
                .secrets()
                .inAnyNamespace()
                .withLabel(Marks.RECORD_OF)
                .list()
                .getItems();

    new Guide("safeguards.md", cluster, dir).set("NAME", name()).run("The record", 0);

    cluster.awaitValues(a, name(), Map.of("token", ""));
    assertThat(records.get())
        .singleElement()
        .satisfies(record -> assertThat(record.getData()).isEmpty());
    cluster.kubectl("delete", "clustersecret", name(), "--cascade=orphan").orThrow();
    await().until(records::get, List::isEmpty);
  }

  @Test
  void aSoundRotationWritesEachCopyOnceAndReadsOnlyTheSource() {
    List<String> namespaces =
        IntStream.range(0, 5).mapToObj(i -> cluster.createNamespace("n" + i)).toList();
    cluster.putSecret(home, SOURCE, token(1));
    applyReady(match("n") + valueFrom(home, SOURCE));
    awaitQuiet();
    ApiRequests before = cluster.apiRequests();

    String rotated = version(cluster.putSecret(home, SOURCE, token(2)));
    awaitStatus(
        status ->
            assertThat(status.path("sourceVersions").toString()).contains('"' + rotated + '"'));
    awaitQuiet();

    ApiRequests spent = cluster.apiRequests().since(before);
    String resource = cluster.kind().resource();
    assertThat(spent.writes("secrets", "configmaps"))
        .as("with the test's own")
        .isEqualTo(namespaces.size() + 1);
    assertThat(spent.count("GET", resource))
        .as("with the test's own")
        .isLessThan(namespaces.size());
    assertThat(spent.count("LIST", "namespaces")).isEqualTo(1);
  }

  @Test
  void noPrivateKeyInDerOrInAStoreReachesAConfigMap() throws Exception {
    Map<String, String> pair = TlsPairs.issuedAt(Instant.now());
    PrivateKey key = Pem.privateKey(pair.get("tls.key"));
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    store.setKeyEntry(
        "own",
        key,
        new char[] {'x'},
        Pem.certificates(pair.get("tls.crt")).toArray(X509Certificate[]::new));
    ByteArrayOutputStream pkcs12 = new ByteArrayOutputStream();
    store.store(pkcs12, new char[] {'x'});
    ObjectStore secrets = cluster.store(Kind.SECRET);
    ObjectStore configMaps = cluster.store(Kind.CONFIG_MAP);
    cluster.useKind(Kind.SECRET);
    String target = match("a") + "target: {kind: ConfigMap, keys: [ca.crt]}\n";
    apply(target + valueFrom(home, SOURCE));

    for (byte[] bytes : List.of(key.getEncoded(), pkcs12.toByteArray())) {
      Map<String, String> good = Map.of("ca.crt", "a CA of " + bytes.length);
      secrets.put(home, SOURCE, good);
      configMaps.awaitValues(a, name(), good);
      cluster.awaitReady(name());
      String encoded = Base64.getEncoder().encodeToString(bytes);

      patch(secrets.path(home, SOURCE), "{'data':{'ca.crt':'" + encoded + "'}}", "someone");

      awaitRejection("holds a private key");
      assertThat(configMaps.values(a, name())).isEqualTo(good);
      assertThat(
              cluster
                  .tryApply(
                      manifest(cluster.name("inline"), target + "data: {ca.crt: " + encoded + "}"))
                  .err())
          .contains("holds a private key");
    }
  }

  private Stream<DynamicTest> eachBadChange(Consumer<BadChange> test) {
    return BadChange.all(cluster.kind()).stream()
        .map(
            change ->
                DynamicTest.dynamicTest(
                    change.name(),
                    () -> {
                      deleteClusterSecret(name());
                      awaitNoCopy(a);
                      test.accept(change);
                    }));
  }

  private static String inline(Map<String, String> values) {
    return values.entrySet().stream()
        .map(entry -> "'" + entry.getKey() + "': '" + TestCluster.base64(entry.getValue()) + "'")
        .collect(Collectors.joining(", ", "data: {", "}\n"));
  }
}
