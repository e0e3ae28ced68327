package io.clustersecret.e2e.chart;

import static io.clustersecret.e2e.chart.RenderIT.all;
import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.e2e.sandbox.Command;
import io.clustersecret.e2e.sandbox.Disk;
import io.clustersecret.e2e.sandbox.Project;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What the chart makes of values, the Python operator's too. */
class ValuesIT {

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          replaceExisting: true                                   | replaceExisting
          controller: {replica: 2}                                | replica
          webhook: {certificate: {mode: certmanager}}             | certManager
          webhook: {resources: {limit: {memory: 1Gi}}}            | limit
          replace_existing: maybe                                 | replace_existing
          image: {repository: mirror/clustersecret/clustersecret} | name the Python operator's image
          image: {tag: 0.0.14}                                    | name the Python operator's image
          controller: {image: {repository: clustersecret/clustersecret}} | names the Python operator's image
          env: [{name: REPLACE_EXISTING, value: "true"}]          | Set the value replace_existing instead
          webhook: {certificate: {mode: existingSecret}}          | secretName must name a Secret
          webhook: {certificate: {mode: existingSecret, secretName: tls}} | the API server needs its CA
          webhook: {certificate: {secretName: tls}}               | would be ignored
          webhook: {certificate: {issuerRef: {name: corp}}}       | would be ignored
          controller: {env: [{name: BLOCKED_LABELS, value: a}]}   | Set it in the top-level env
          webhook: {certificate: {commonName: hook}}              | would be ignored
          controller: {image: {digest: 0123abc}}                  | digest
          prometheusRule: {enabled: true, durations: {NoLeader: 1m}} | but the alerts are ClusterSecret
          webhook: {port: 8080}                                   | must differ
          extraObjects: [{a: b}]                                  | extraObjects[0] does not render
          """)
  void aMistakeIsRefusedWithItsCause(String values, String cause) {
    for (Helm helm : Helm.values()) {
      Command.Result result = helm.template(values);

      assertThat(result.exitCode()).isEqualTo(1);
      assertThat(result.err()).contains(cause);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {}                                                          | false
          replace_existing: "false"                                   | false
          replace_existing: "True"                                    | true
          replace_existing: true                                      | true
          image: {replace_existing: "true"}                           | true
          {replace_existing: false, image: {replace_existing: "true"}} | false
          """)
  void bothProcessesLearnOfReplaceExisting(String values, String expected) {
    for (Helm helm : Helm.values()) {
      assertThat(all(Deployment.class, helm.render(values)))
          .map(deployment -> valuesOf("REPLACE_EXISTING", deployment))
          .containsExactly(List.of(expected), List.of(expected));
    }
  }

  @ParameterizedTest
  @EnumSource
  void thePythonChartsValuesKeepTheirMeaning(Helm helm) {
    List<HasMetadata> objects =
        helm.render(
            """
            imagePullSecrets: [{name: pull}]
            env: [{name: BLOCKED_LABELS, value: "a.example,b.example"}]
            kubernetesClusterDomain: corp.example
            nodeSelector: {pool: system}
            tolerations: [{key: dedicated, operator: Exists}]
            affinity: {nodeAffinity: {}}
            podAnnotations: {release: "{{ .Release.Name }}"}
            resources: {limits: {memory: 134Mi}, requests: {cpu: 40m, memory: 134Mi}}
            """);
    List<Deployment> deployments = all(Deployment.class, objects);
    Stream<PodSpec> pods =
        Stream.concat(
            deployments.stream().map(deployment -> deployment.getSpec().getTemplate().getSpec()),
            all(Job.class, objects).stream().map(job -> job.getSpec().getTemplate().getSpec()));

    assertThat(pods)
        .hasSize(4)
        .allSatisfy(
            pod -> {
              assertThat(pod.getImagePullSecrets().get(0).getName()).isEqualTo("pull");
              assertThat(pod.getNodeSelector()).isEqualTo(Map.of("pool", "system"));
              assertThat(pod.getTolerations().get(0).getKey()).isEqualTo("dedicated");
              assertThat(pod.getAffinity().getNodeAffinity()).isNotNull();
            });
    assertThat(deployments)
        .allSatisfy(
            deployment -> {
              assertThat(valuesOf("BLOCKED_LABELS", deployment))
                  .containsExactly("a.example,b.example");
              assertThat(deployment.getSpec().getTemplate().getMetadata().getAnnotations())
                  .isEqualTo(Map.of("release", "vault"));
            })
        .map(deployment -> deployment.getSpec().getTemplate().getSpec().getContainers().get(0))
        .map(container -> container.getResources().getLimits().get("memory"))
        .containsExactly(new Quantity("134Mi"), new Quantity("256Mi"));
    assertThat(valuesOf("TLS_HOSTS", deployments.get(1)).get(0)).endsWith(".svc.corp.example");
  }

  @Test
  void thePythonChartsResourcesAreNotMixedWithOurRequests() {
    Deployment controller =
        all(Deployment.class, Helm.V4.render("resources: {limits: {memory: 100Mi}}")).get(0);

    assertThat(
            controller
                .getSpec()
                .getTemplate()
                .getSpec()
                .getContainers()
                .get(0)
                .getResources()
                .getRequests())
        .isEmpty();
  }

  @Test
  void theMostSpecificEnvironmentVariableWinsAndAppearsOnce() {
    List<HasMetadata> objects =
        Helm.V4.render(
            """
            logLevel: warn
            env: [{name: LOG_LEVEL, value: debug}]
            webhook: {env: [{name: LOG_LEVEL, value: trace}]}
            """);

    assertThat(all(Deployment.class, objects))
        .map(deployment -> valuesOf("LOG_LEVEL", deployment))
        .containsExactly(List.of("debug"), List.of("trace"));
  }

  @ParameterizedTest
  @EnumSource
  void extraObjectsAreTemplatesAndOnlyTheirClusterSecretsAreKept(Helm helm) {
    List<HasMetadata> extra =
        helm
            .render(
                """
                extraObjects:
                  - apiVersion: clustersecret.io/v1
                    kind: ClusterSecret
                    metadata: {name: "extra-{{ .Release.Name }}", annotations: {team: a}}
                    matchNamespace: []
                    stringData: {pin: "007", pem: "a\\n---\\nb\\n"}
                  - |
                    apiVersion: v1
                    kind: ConfigMap
                    metadata: {name: extra-{{ .Release.Namespace }}}
                """)
            .stream()
            .filter(object -> object.getMetadata().getName().startsWith("extra-"))
            .toList();

    assertThat(extra)
        .map(object -> object.getMetadata().getName() + " " + object.getMetadata().getAnnotations())
        .containsExactly(
            "extra-default {}",
            "extra-vault {argocd.argoproj.io/sync-options=Delete=false,Prune=false, helm.sh/resource-policy=keep, team=a}");
    assertThat(((GenericKubernetesResource) extra.get(1)).getAdditionalProperties())
        .isEqualTo(
            Map.of(
                "matchNamespace",
                List.of(),
                "stringData",
                Map.of("pin", "007", "pem", "a\n---\nb\n")));
  }

  @Test
  void everyValueIsExplainedWhereItOrItsParentIsSet() {
    List<String> lines = Disk.read(Project.chart().resolve("values.yaml")).lines().toList();
    int explainedDepth = Integer.MAX_VALUE;
    for (int i = 0; i < lines.size(); i++) {
      String line = lines.get(i);
      if (line.matches(" *\\w+:.*")) {
        int depth = line.length() - line.stripLeading().length();
        if (depth <= explainedDepth) {
          explainedDepth =
              i > 0 && lines.get(i - 1).strip().startsWith("#") ? depth : Integer.MAX_VALUE;
        }
        assertThat(explainedDepth <= depth || line.endsWith(":"))
            .as("line %d: %s", i + 1, line)
            .isTrue();
      }
    }
  }

  private static List<String> valuesOf(String variable, Deployment deployment) {
    return deployment.getSpec().getTemplate().getSpec().getContainers().get(0).getEnv().stream()
        .filter(entry -> entry.getName().equals(variable))
        .map(EnvVar::getValue)
        .toList();
  }
}
