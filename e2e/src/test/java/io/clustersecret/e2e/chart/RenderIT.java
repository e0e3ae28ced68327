package io.clustersecret.e2e.chart;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import io.clustersecret.common.process.Version;
import io.clustersecret.e2e.sandbox.Disk;
import io.clustersecret.e2e.sandbox.Project;
import io.clustersecret.e2e.sandbox.Tool;
import io.fabric8.certmanager.api.model.v1.Certificate;
import io.fabric8.certmanager.api.model.v1.Issuer;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.rbac.ClusterRole;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.fabric8.openshift.api.model.monitoring.v1.PrometheusRule;
import io.fabric8.openshift.api.model.monitoring.v1.ServiceMonitor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the chart renders. These tests need Helm, and no cluster. */
class RenderIT {
  private static final KubernetesSerialization YAML = new KubernetesSerialization();

  @ParameterizedTest
  @EnumSource
  void strictLintPasses(Helm helm) {
    for (String values : List.of("{}", Helm.EVERYTHING)) {
      var lint =
          helm.tool()
              .command()
              .withInput(values)
              .with("lint", "--strict", Project.chart().toString(), "--values=-")
              .run("--kube-version=" + Tool.KUBERNETES);

      assertThat(lint.out()).contains("0 chart(s) failed").doesNotContain("[WARNING]");
    }
  }

  @ParameterizedTest
  @EnumSource
  void twoRendersGiveTheSameBytes(Helm helm) {
    for (String values : List.of("{}", Helm.EVERYTHING)) {
      assertThat(helm.template(values).orThrow().out()).isEqualTo(helm.template(values).out());
    }
  }

  @Test
  void theChartHasTheVersionOfTheImages() {
    JsonNode chart = read("Chart.yaml");

    assertThat(chart.get("appVersion").asText()).isEqualTo(Version.NUMBER);
    assertThat(chart.get("version")).isEqualTo(chart.get("appVersion"));
  }

  @ParameterizedTest
  @EnumSource
  void aBuildOfAnotherVersionIsRefused(Helm helm) {
    String values = "webhook: {image: {tag: %s-build.20260101000000.0123abcd}}";

    assertThat(helm.template(values.formatted("0.0.1")).err())
        .contains("webhook.image.tag is 0.0.1-build.", "-f target/images.yaml");
    helm.template(values.formatted(Version.NUMBER)).orThrow();
    helm.template("webhook: {image: {tag: 0.0.1-patched}}").orThrow();
  }

  @Test
  void everyFieldOfTheCrdHasADescription() {
    JsonNode schema =
        read("crds/clustersecrets.yaml").at("/spec/versions/0/schema/openAPIV3Schema");
    List<JsonNode> fields = new ArrayList<>(List.of(schema));
    for (int i = 0; i < fields.size(); i++) {
      JsonNode field = fields.get(i);
      assertThat(field.path("description").asText()).as(field.toString()).endsWith(".");
      field.path("properties").forEach(fields::add);
      if (field.has("items")) {
        fields.add(field.get("items"));
      }
    }
    assertThat(fields).hasSizeGreaterThan(50);
  }

  @Test
  void whereTheSchemaHasNoTypeTheDescriptionBeginsWithTheTypeAndTheDefault() {
    List<JsonNode> untyped =
        propertiesUnder(
                read("crds/clustersecrets.yaml").at("/spec/versions/0/schema/openAPIV3Schema"))
            .filter(field -> !field.has("type"))
            .toList();

    assertThat(untyped)
        .hasSizeGreaterThan(60)
        .allSatisfy(
            field ->
                assertThat(field.path("description").asText())
                    .matches(
                        "(String|Boolean|Integer|Integer or string|Object|(List|Map) of (strings|objects)); (required|default: ).+"));
  }

  private static Stream<JsonNode> propertiesUnder(JsonNode schema) {
    return Stream.concat(
        schema
            .path("properties")
            .valueStream()
            .flatMap(field -> Stream.concat(Stream.of(field), propertiesUnder(field))),
        Stream.of("items", "additionalProperties")
            .filter(schema::has)
            .flatMap(inner -> propertiesUnder(schema.get(inner))));
  }

  @Test
  void otherProjectsObjectsHaveOnlyFieldsThatTheirModelsKnow() {
    ObjectMapper strict =
        new ObjectMapper()
            .setAnnotationIntrospector(
                new JacksonAnnotationIntrospector() {
                  @Override
                  public Boolean hasAnySetter(Annotated member) {
                    return false;
                  }
                });
    List<HasMetadata> theirs =
        Helm.V4.render(Helm.EVERYTHING).stream()
            .filter(object -> object.getApiVersion().matches("(cert-manager|monitoring).*"))
            .toList();

    assertThat(theirs)
        .<Class<?>>map(
            object ->
                strict
                    .convertValue(YAML.convertValue(object, JsonNode.class), object.getClass())
                    .getClass())
        .containsExactlyInAnyOrder(
            Issuer.class,
            Issuer.class,
            Certificate.class,
            Certificate.class,
            ServiceMonitor.class,
            PrometheusRule.class);
    assertThatThrownBy(
            () -> strict.convertValue(Map.of("spec", Map.of("dnsName", "a")), Certificate.class))
        .hasMessageContaining("dnsName");
  }

  @Test
  void theUsersIssuerTakesThePlaceOfOurs() {
    List<HasMetadata> objects =
        Helm.V4.render(
            "webhook: {certificate: {mode: certManager, issuerRef: {name: corp, kind: ClusterIssuer}}}");

    assertThat(all(Issuer.class, objects)).isEmpty();
    assertThat(all(Certificate.class, objects))
        .map(certificate -> certificate.getSpec().getIssuerRef())
        .map(issuer -> issuer.getKind() + "/" + issuer.getName())
        .containsExactly("ClusterIssuer/corp");
  }

  @Test
  void theServiceMonitorFindsAMetricsServiceForEachProcess() {
    List<HasMetadata> objects = Helm.V4.render(Helm.EVERYTHING);
    var selector = all(ServiceMonitor.class, objects).get(0).getSpec().getSelector();
    var component = selector.getMatchExpressions().get(0);

    assertThat(all(Service.class, objects))
        .filteredOn(
            service -> {
              Map<String, String> labels = service.getMetadata().getLabels();
              return labels.entrySet().containsAll(selector.getMatchLabels().entrySet())
                  && component.getValues().contains(labels.get(component.getKey()));
            })
        .map(service -> service.getSpec().getSelector().get("app.kubernetes.io/component"))
        .containsExactlyInAnyOrder("controller", "webhook");
  }

  @Test
  void aFeatureThatIsOffTakesItsPermissionsAndItsWebhookAlong() {
    List<HasMetadata> objects =
        Helm.V4.render(
            """
            configMaps: false
            restarts: false
            pullSecrets: false
            webhook: {secretLookups: false, copyGuard: false, certificate: {mode: certManager}}
            """);

    assertThat(resourcesOf("vault-clustersecret-webhook", objects))
        .containsExactly("namespaces", "subjectaccessreviews");
    assertThat(resourcesOf("vault-clustersecret-controller", objects))
        .containsExactly(
            "clustersecrets",
            "clustersecrets/status",
            "namespaces",
            "events",
            "secrets",
            "resourcequotas");
    assertThat(YAML.asJson(objects))
        .contains("/validate")
        .doesNotContain("/guard", "/pull-secrets");
  }

  private static List<String> resourcesOf(String clusterRole, List<HasMetadata> objects) {
    return all(ClusterRole.class, objects).stream()
        .filter(role -> role.getMetadata().getName().equals(clusterRole))
        .flatMap(role -> role.getRules().stream())
        .flatMap(rule -> rule.getResources().stream())
        .toList();
  }

  static <T> List<T> all(Class<T> type, List<HasMetadata> objects) {
    return objects.stream().filter(type::isInstance).map(type::cast).toList();
  }

  private static JsonNode read(String chartFile) {
    return YAML.unmarshal(Disk.read(Project.chart().resolve(chartFile)), JsonNode.class);
  }
}
