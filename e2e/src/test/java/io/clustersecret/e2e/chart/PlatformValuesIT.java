package io.clustersecret.e2e.chart;

import static io.clustersecret.e2e.chart.RenderIT.all;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.openshift.api.model.monitoring.v1.ServiceMonitor;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The values by which a platform team fits the chart into its own tooling. */
class PlatformValuesIT {
  @Test
  void aDigestTakesThePlaceOfTheTagInTheHooksToo() {
    String digest = "sha256:" + "a".repeat(64);

    String rendered =
        Helm.V4
            .template(
                "{controller: {image: {digest: '%s'}}, webhook: {image: {tag: old, digest: '%1$s'}}}"
                    .formatted(digest))
            .orThrow()
            .out();

    assertThat(rendered.lines().filter(line -> line.strip().startsWith("image:")))
        .hasSize(4)
        .allMatch(line -> line.matches(" *image: \"clustersecret-\\w+@" + digest + "\""));
  }

  @Test
  void commonLabelsReachEveryObjectAndPodButChangeNoneOfOurs() {
    List<HasMetadata> objects =
        Helm.V4.render(
            "{commonLabels: {team: '42', app.kubernetes.io/component: theirs}, serviceMonitor: {enabled: true}, prometheusRule: {enabled: true}, dashboard: {enabled: true}, networkPolicy: {enabled: true}, webhook: {certificate: {mode: certManager}}}");
    Stream<ObjectMeta> pods =
        Stream.concat(
            all(Deployment.class, objects).stream()
                .map(each -> each.getSpec().getTemplate().getMetadata()),
            all(Job.class, objects).stream()
                .map(each -> each.getSpec().getTemplate().getMetadata()));

    assertThat(Stream.concat(objects.stream().map(HasMetadata::getMetadata), pods))
        .allSatisfy(
            metadata ->
                assertThat(metadata.getLabels())
                    .as(metadata.getName())
                    .containsEntry("team", "42")
                    .doesNotContainValue("theirs"));
  }

  @Test
  void eachServiceAccountGetsItsOwnAnnotations() {
    List<HasMetadata> objects =
        Helm.V4.render(
            "{controller: {serviceAccount: {annotations: {role: a}}}, webhook: {serviceAccount: {annotations: {role: b}}}}");

    assertThat(all(ServiceAccount.class, objects))
        .map(
            account ->
                account.getMetadata().getName()
                    + " "
                    + account.getMetadata().getAnnotations().get("role"))
        .contains("vault-clustersecret-controller a", "vault-clustersecret-webhook b");
  }

  @Test
  void rolesAndTheUninstallHookCanBeLeftOut() {
    assertThat(Helm.V4.template("{}").out()).contains("kind: ClusterRole", "Pre-Delete");

    assertThat(Helm.V4.template("rbac: {create: false}").orThrow().out())
        .contains("kind: ServiceAccount")
        .doesNotContain("rbac.authorization.k8s.io");
    assertThat(Helm.V4.template("uninstallHook: false").orThrow().out())
        .contains("pre-install")
        .doesNotContainIgnoringCase("pre-delete");
  }

  @Test
  void relabelingsReachTheServiceMonitor() {
    List<HasMetadata> objects =
        Helm.V4.render(
            "serviceMonitor: {enabled: true, relabelings: [{targetLabel: cluster, replacement: prod}], metricRelabelings: [{action: labeldrop, regex: pod}]}");

    assertThat(all(ServiceMonitor.class, objects).get(0).getSpec().getEndpoints())
        .singleElement()
        .extracting(
            endpoint -> endpoint.getRelabelings().get(0).getReplacement(),
            endpoint -> endpoint.getMetricRelabelings().get(0).getRegex())
        .containsExactly("prod", "pod");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --namespace=default                               | vault-clustersecret-webhook.default.svc
          --set=webhook.certificate.commonName=hook.example | hook.example
          --namespace=a-name-so-long-that-it-will-not-fit   | vault-clustersecret-webhook
          """)
  void theServingCertificateHasACommonName(String flag, String expected) {
    String rendered =
        Helm.V4
            .template("webhook: {certificate: {mode: certManager, issuerRef: {name: corp}}}", flag)
            .orThrow()
            .out();

    assertThat(rendered).contains("commonName: \"" + expected + "\"");
  }
}
