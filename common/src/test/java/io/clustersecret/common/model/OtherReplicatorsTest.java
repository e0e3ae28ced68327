package io.clustersecret.common.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.common.text.Json;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OtherReplicatorsTest {
  private static final String MANAGED_BY = "app.kubernetes.io/managed-by";
  private static final String POLICY = "generate.kyverno.io/policy-name";
  private static final String SOURCE = "generate.kyverno.io/clone-source";

  @Test
  void managedByIsAMarkOnlyIfItNamesKyverno() {
    assertThat(marksAmong(Map.of(POLICY, "a", SOURCE, "", MANAGED_BY, "kyverno")))
        .containsExactlyInAnyOrder(POLICY, SOURCE, MANAGED_BY);
    assertThat(marksAmong(Map.of(POLICY, "a", MANAGED_BY, "Helm"))).containsExactly(POLICY);
  }

  @Test
  void aCopyThatKyvernoClonesFromKeepsThatLabel() {
    assertThat(marksAmong(Map.of(SOURCE, ""))).isEmpty();
  }

  private static List<String> marksAmong(Map<String, String> labels) {
    return OtherReplicators.of(Json.MAPPER.valueToTree(Map.of("labels", labels))).labels();
  }
}
