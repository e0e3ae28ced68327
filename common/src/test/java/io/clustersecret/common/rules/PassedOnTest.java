package io.clustersecret.common.rules;

import static io.clustersecret.common.rules.Fixtures.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.model.Scope;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PassedOnTest {
  private static final Settings NOTHING_BLOCKED =
      new Settings(false, List.of(), true, true, true, Scope.CLUSTER);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "kubectl.kubernetes.io/last-applied-configuration",
        "applyset.kubernetes.io/part-of",
        "kopf.zalando.org/last-handled-configuration",
        "meta.helm.sh/release-name",
        "helm.sh/resource-policy",
        "kustomize.toolkit.fluxcd.io/name",
        "objectset.rio.cattle.io/applied",
        "kapp.k14s.io/original",
        "argocd.argoproj.io/tracking-id",
        "app.kubernetes.io/instance",
        "app.kubernetes.io/managed-by",
        "clustersecret.io",
        "clustersecret.io/owner"
      })
  void bookkeepingNeverPasses(String key) {
    assertThat(passedOn(key, NOTHING_BLOCKED)).isEqualTo(new PassedOn(Map.of(), Map.of()));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "team",
        "helm.sh",
        "overwhelm.sh/a",
        "example.com/helm.sh",
        "argocd.argoproj.io/secret-type"
      })
  void everythingElseDoes(String key) {
    assertThat(passedOn(key, Settings.DEFAULT))
        .isEqualTo(new PassedOn(Map.of(key, "v"), Map.of(key, "v")));
  }

  @Test
  void aBlockedPrefixStopsLabelsAlone() {
    String key = "app.kubernetes.io/name";

    assertThat(passedOn(key, Settings.DEFAULT)).isEqualTo(new PassedOn(Map.of(), Map.of(key, "v")));
    assertThat(passedOn(key, NOTHING_BLOCKED).labels()).containsKey(key);
  }

  @Test
  void theTargetsOwnLabelsWinAndAreNotFiltered() {
    JsonNode manifest =
        json(
            "metadata: {labels: {a: '1', b: '1'}}, data: {}, target: {labels: {b: '2', 'app.kubernetes.io/instance': 'x'}}");

    assertThat(ClusterSecretParser.parse(manifest, Settings.DEFAULT).valid().target().labels())
        .isEqualTo(Map.of("a", "1", "b", "2", "app.kubernetes.io/instance", "x"));
  }

  private static PassedOn passedOn(String key, Settings settings) {
    return PassedOn.of(
        json("metadata: {labels: {'%1$s': 'v'}, annotations: {'%1$s': 'v'}}".formatted(key)),
        settings);
  }
}
