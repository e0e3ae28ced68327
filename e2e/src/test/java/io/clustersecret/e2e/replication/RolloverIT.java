package io.clustersecret.e2e.replication;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.e2e.harness.OpensslCa;
import io.clustersecret.e2e.sandbox.Command;
import io.clustersecret.e2e.sandbox.Disk;
import java.net.URI;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Bundles and the wait for trust, as a user meets them through kubectl and the plugin. */
@Tag("long")
class RolloverIT extends Scenario {
  private static final String STAGES =
      "{stages: [{name: first, matchNamespace: ['${test}-a'], approval: true}]}";

  @TempDir Path dir;

  @Test
  void goOpensslAndCurlLoadABundleOfCarelesslySavedFiles() {
    String team = cluster.createNamespace("a");
    String home = cluster.createNamespace("home");
    String serverCa =
        new String(
            Base64.getDecoder().decode(cluster.client().getConfiguration().getCaCertData()), UTF_8);
    cluster.putSecret(
        home,
        "ca",
        Map.of(
            "old.crt",
            OpensslCa.root(dir).certificate().strip(),
            "new.crt",
            "\ufeff" + serverCa.indent(2).replace("\n", "\r\n")));
    applyReady(
        match("a")
            + """
        sources: [{secretRef: {namespace: '${test}-home', name: ca}}]
        computed: {bundle.pem: {bundle: {from: [old.crt, new.crt]}}}
        """);
    Path file = dir.resolve("bundle.pem");
    Disk.write(file, cluster.values(team, name()).get("bundle.pem"));
    URI server = cluster.kubeconfig().server();

    assertThat(
            cluster
                .kubectl("--certificate-authority=" + file, "get", "--raw=/readyz")
                .orThrow()
                .out())
        .isEqualTo("ok");
    assertThat(
            Command.of(List.of("curl", "-sS", "--noproxy", "*", "--cacert", file.toString()))
                .run(server + "/readyz")
                .orThrow()
                .out())
        .isEqualTo("ok");
    assertThat(
            Command.of(List.of("openssl", "storeutl", "-noout"))
                .run(file.toString())
                .orThrow()
                .out())
        .contains("Total found: 2");
  }

  @Test
  void aLeafWaitsForTheBundlesStagesAndThenForbidsTheirUndo() {
    String team = cluster.createNamespace("a");
    String home = cluster.createNamespace("home");
    String trust = cluster.name("trust");
    OpensslCa old = OpensslCa.root(dir);
    OpensslCa oldLeaf = old.leaf();
    cluster.putSecret(home, "ca", old.secretFor(oldLeaf));
    cluster.apply(
        manifest(
            trust,
            match("a")
                + """
        sources: [{secretRef: {namespace: '${test}-home', name: ca}, keys: [ca.crt]}]
        computed: {store.p12: {truststore: {from: [ca.crt], retain: 1h}}}
        target: {keys: [store.p12]}
        rollout:\s"""
                + STAGES
                + "\n"));
    cluster.awaitReady(trust);
    applyReady(leafOf(trust) + "rollout: {}\n");
    OpensslCa root = OpensslCa.root(dir);
    OpensslCa leaf = root.leaf();

    cluster.putSecret(home, "ca", root.secretFor(leaf));
    await()
        .until(
            () ->
                cluster
                    .clusterSecret(name())
                    .at("/status/conditions/0/message")
                    .asText()
                    .contains("is in the stage first"));
    cluster.controller().kill();
    cluster.controller().start();
    assertThat(cluster.plugin().run("why", name(), "-n", team).out())
        .contains("has yet to deliver");
    assertThat(cluster.values(team, name())).containsEntry("tls.crt", oldLeaf.chain());

    cluster.plugin().run("rollout", "approve", trust).orThrow();
    cluster.plugin().run("rollout", "status", name()).orThrow();
    assertThat(cluster.values(team, name())).containsEntry("tls.crt", leaf.chain());
    assertThat(cluster.plugin().run("why", trust, "-n", team, "-o", "json").out())
        .contains("\"Synced\"");

    await().until(() -> cluster.clusterSecret(trust).at("/status/rollout").has("cannotUndo"));
    assertThat(cluster.plugin().run("rollout", "undo", trust).err())
        .contains("would not trust the tls.crt of " + name());
  }

  @Test
  void thePluginEndsAWaitEvenForARevisionThatWasExpeditedBefore() {
    String team = cluster.createNamespace("a");
    String home = cluster.createNamespace("home");
    OpensslCa old = OpensslCa.root(dir);
    cluster.putSecret(home, "ca", old.secretFor(old.leaf()));
    applyReady(leafOf("nothing") + "rollout: " + STAGES + "\n");
    cluster.plugin().run("rollout", "expedite", name()).orThrow();
    cluster.plugin().run("rollout", "status", name()).orThrow();
    OpensslCa leaf = OpensslCa.root(dir).leaf();
    cluster.putSecret(home, "ca", old.secretFor(leaf));
    cluster.awaitReason(name(), "WaitingForTrust");

    cluster.plugin().run("rollout", "expedite", name()).orThrow();
    cluster.plugin().run("rollout", "status", name()).orThrow();

    assertThat(cluster.values(team, name())).containsEntry("tls.crt", leaf.chain());
  }

  @Test
  void namingABundleNeedsTheRightToUpdateIt() {
    String user = cluster.name("tenant");
    cluster
        .kubectl("create", "clusterrole", user, "--verb=create,get", "--resource=clustersecrets")
        .orThrow();
    cluster
        .kubectl("create", "clusterrolebinding", user, "--clusterrole=" + user, "--user=" + user)
        .orThrow();
    String manifest = manifest(name(), match("a") + data(1) + "safeguards: {trustedBy: trust}\n");

    await()
        .untilAsserted(
            () ->
                assertThat(cluster.tryApply(manifest, "--as=" + user).err())
                    .contains("may not update the ClusterSecret trust"));
  }

  private static String leafOf(String trust) {
    return match("a")
        + "sources: [{secretRef: {namespace: '${test}-home', name: ca}, keys: [tls.crt, tls.key]}]\nsafeguards: {trustedBy: "
        + trust
        + "}\n";
  }
}
