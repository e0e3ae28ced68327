package io.clustersecret.e2e.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.clustersecret.common.model.Kind;
import io.clustersecret.e2e.harness.Guide;
import io.clustersecret.e2e.harness.TestCluster;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands of the guide to moving from Kyverno, on objects as Kyverno leaves them. */
@Tag("long")
class KyvernoImportIT extends Scenario {
  private static final String POLICY = "clusterpolicies.kyverno.io/share";

  /** The guide's commands see the whole cluster. */
  @Override
  TestCluster newCluster() {
    return TestCluster.isolated();
  }

  @Test
  void clonesAreAdoptedInPlaceAndNoRuleGoesWhileKyvernoWouldDeleteThem(@TempDir Path dir)
      throws IOException {
    leaveBehind();
    List<String> uids = clones().stream().map(ObjectMeta::getUid).toList();
    Guide guide = new Guide("kyverno.md", cluster, dir);

    guide.run("The steps", 0, 1);
    assertThat(rules()).isEqualTo("check: secret:false config:false ");
    assertThat(guide.run("The steps", 3)).contains("share/secret stays", "share/config stays");

    guide.run("The steps", 2);
    assertThat(clones())
        .allSatisfy(
            copy -> assertThat(copy.getLabels()).containsOnlyKeys("team", "clustersecret.io"));

    // As a GitOps tool would, if its sync were not suspended.
    setSynchronize(true);
    assertThatThrownBy(() -> guide.run("The steps", 3)).hasMessageContaining("rejected");
    assertThat(rules()).isEqualTo("check: secret:true ");

    setSynchronize(false);
    guide.run("The steps", 3);
    assertThat(rules()).isEqualTo("check: ");

    cluster.store(Kind.SECRET).put("home", "master", token(2));
    cluster.store(Kind.SECRET).awaitValues("web-1", "app", token(2));
    assertThat(cluster.store(Kind.CONFIG_MAP).values("web-1", "app")).isEqualTo(token(1));
    assertThat(cluster.secret("web-2", "app")).isNull();
    assertThat(clones()).extracting(ObjectMeta::getUid).isEqualTo(uids);
  }

  private void leaveBehind() {
    // As in Kyverno's API, no one version has both resources.
    create(crd("ClusterPolicy", "clusterpolicies", "Cluster", "v1"));
    create(crd("PolicyException", "policyexceptions", "Namespaced", "v2"));
    cluster.kubectl("wait", "crd", "--all", "--for=condition=Established").orThrow();
    create(
        """
        {apiVersion: v1, kind: Namespace, metadata: {name: home}}
        ---
        {apiVersion: v1, kind: Namespace, metadata: {name: web-1}}
        ---
        {apiVersion: v1, kind: Namespace, metadata: {name: web-2, labels: {sandbox: "true"}}}
        ---
        apiVersion: v1
        kind: Secret
        metadata: {namespace: home, name: master, labels: {team: a, generate.kyverno.io/clone-source: ""}}
        stringData: {token: VALUE}
        ---
        apiVersion: v1
        kind: Secret
        metadata:
          namespace: web-1
          name: app
          labels: {MARKS, P/rule-name: secret, P/clone-source: "", P/source-group: "", P/source-kind: Secret,
            P/source-namespace: home, P/source-uid: uid, P/source-version: v1}
        stringData: {token: VALUE}
        ---
        apiVersion: v1
        kind: ConfigMap
        metadata: {namespace: web-1, name: app, labels: {MARKS, P/rule-name: config}}
        data: {token: VALUE}
        ---
        apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: share}
        spec:
          rules:
          - {name: check, match: {resources: {kinds: [Pod]}}, validate: {message: stays}}
          - name: secret
            match: {any: [{resources: {kinds: [Namespace], names: ["web-*"]}}]}
            exclude: {any: [{resources: {selector: {matchLabels: {sandbox: "true"}}}}]}
            generate: {apiVersion: v1, kind: Secret, name: app, namespace: "{{request.object.metadata.name}}",
              synchronize: true, clone: {namespace: home, name: master}}
          - name: config
            match: {any: [{resources: {kinds: [Namespace], names: [web-1]}}]}
            generate: {apiVersion: v1, kind: ConfigMap, name: app, namespace: "{{request.object.metadata.name}}",
              synchronize: true, data: {metadata: {labels: {team: a}}, data: {token: VALUE}}}
        """
            .replace(
                "MARKS",
                "team: a, app.kubernetes.io/managed-by: kyverno, P/policy-name: share, P/policy-namespace: '', P/trigger-group: '', P/trigger-kind: Namespace, P/trigger-namespace: '', P/trigger-uid: uid, P/trigger-version: v1")
            .replace("P/", "generate.kyverno.io/")
            .replace("VALUE", value(1)));
  }

  private static String crd(String kind, String plural, String scope, String version) {
    return """
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: %2$s.kyverno.io}
        spec:
          group: kyverno.io
          names: {kind: %1$s, plural: %2$s}
          scope: %3$s
          versions:
          - {name: %4$s, served: true, storage: true,
            schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
        """
        .formatted(kind, plural, scope, version);
  }

  private void create(String yaml) {
    cluster.kubectlWithInput("---\n" + yaml, "create", "-f", "-").orThrow();
  }

  private void setSynchronize(boolean on) {
    String patch =
        "[{\"op\":\"add\",\"path\":\"/spec/rules/1/generate/synchronize\",\"value\":" + on + "}]";
    cluster.kubectl("patch", POLICY, "--type=json", "-p", patch).orThrow();
  }

  private List<ObjectMeta> clones() {
    return Stream.of(Kind.values())
        .map(kind -> cluster.store(kind).get("web-1", "app").getMetadata())
        .toList();
  }

  /** Each rule's name, and whether it synchronizes. */
  private String rules() {
    return cluster
        .kubectl(
            "get",
            POLICY,
            "-o",
            "jsonpath={range .spec.rules[*]}{.name}:{.generate.synchronize} {end}")
        .orThrow()
        .out();
  }
}
