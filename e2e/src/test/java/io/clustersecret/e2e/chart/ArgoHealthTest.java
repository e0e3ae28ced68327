package io.clustersecret.e2e.chart;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.model.ReadyReason;
import io.clustersecret.common.text.Json;
import io.clustersecret.e2e.harness.ArgoHealth;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The manual's health check for Argo CD, on a ClusterSecret whose generation is 2. */
class ArgoHealthTest {
  @Test
  void withoutAReportItIsProgressing() {
    assertThat(ArgoHealth.of(clusterSecret()).status()).isEqualTo("Progressing");
  }

  @ParameterizedTest
  @CsvSource({
    "Synced,     2, 2, Healthy",
    "Synced,     2, 1, Progressing",
    "Synced,     1, 1, Progressing",
    "Invalid,    1, 1, Progressing",
    "Syncing,    2, 2, Progressing",
    "RollingOut, 2, 2, Progressing",
    "WaitingForTrust, 2, 2, Progressing",
    "Suspended,  2, 2, Suspended"
  })
  void readyCountsOnlyForThePresentGeneration(
      ReadyReason reason, int ofReady, int ofStatus, String expected) {
    assertThat(ArgoHealth.of(reported(reason, ofReady, ofStatus)).status()).isEqualTo(expected);
  }

  @ParameterizedTest
  @EnumSource(
      mode = EnumSource.Mode.EXCLUDE,
      names = {"Synced", "Syncing", "RollingOut", "WaitingForTrust", "Suspended"})
  void aFailureShowsEvenBeforeDeletionPolicyHasReachedTheCopies(ReadyReason reason) {
    assertThat(ArgoHealth.of(reported(reason, 2, 1))).isEqualTo(new ArgoHealth("Degraded", "why"));
  }

  private static ObjectNode clusterSecret() {
    ObjectNode object = Json.object();
    object.putObject("metadata").put("generation", 2);
    return object;
  }

  private static ObjectNode reported(ReadyReason reason, int ofReady, int ofStatus) {
    ObjectNode object = clusterSecret();
    object
        .putObject("status")
        .put("observedGeneration", ofStatus)
        .putArray("conditions")
        .addObject()
        .put("type", "Ready")
        .put("reason", reason.name())
        .put("message", "why")
        .put("observedGeneration", ofReady);
    return object;
  }
}
