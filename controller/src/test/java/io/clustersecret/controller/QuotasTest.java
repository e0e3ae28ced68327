package io.clustersecret.controller;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Store;
import io.clustersecret.common.model.Scope;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A refused copy is tried again at once when its quota has room, and not for other changes. The
 * clock hardly moves, so that no ordinary retry comes due.
 */
class QuotasTest extends TermRig {
  private static final String CREATE = "POST /api/v1/namespaces/team/secrets";

  private final Store quotas = caches.quotas().part(Scope.EVERYWHERE);

  @BeforeEach
  void refuseTheCopy() {
    namespaces("team");
    api.always(CREATE, ApiFailure.Reason.Quota);
    apply("db", "stringData: {token: 'one'}");
    runFor(Duration.ofMinutes(1));
    api.endFaults();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          secrets: '1'         | secrets: '1'          | secrets: '2'         | secrets: '1'         | true
          secrets: '1'         | secrets: '1'          | secrets: '1'         | secrets: '0'         | true
          secrets: '1'         | pods: '0'             | secrets: '1'         | secrets: '0'         | true
          secrets: '1'         | secrets: '1'          | pods: '1'            | pods: '1'            | true
          'count/secrets': '9' | 'count/secrets': '10' | 'count/secrets': '1k' | 'count/secrets': '10' | true
          secrets: '1'         | secrets: '3'          | secrets: '2'         | secrets: '3'         | false
          secrets: '1k'        | secrets: '999'        | secrets: '1k'        | secrets: '1k'        | false
          secrets: '0', pods: '1' | secrets: '0', pods: '1' | secrets: '0', pods: '1' | secrets: '0', pods: '0' | false
          """)
  void onlyRoomForACopyEndsTheBackoff(
      String hard, String used, String newHard, String newUsed, boolean retried) {
    quotas.put(quota("team", hard, used));
    quotas.put(quota("team", newHard, newUsed));
    runFor(Duration.ZERO);

    assertThat(token("team", "db")).isEqualTo(retried ? "one" : null);
  }

  @Test
  void aDeletedQuotaEndsTheBackoffInItsOwnNamespace() {
    for (String namespace : new String[] {"other", "team"}) {
      assertThat(token("team", "db")).isNull();
      ObjectNode quota = quota(namespace, "secrets: '0'", "secrets: '0'");
      quotas.put(quota);
      quotas.remove(quota);
      runFor(Duration.ZERO);
    }

    assertThat(token("team", "db")).isEqualTo("one");
  }

  /** The API server's quota admission has a cache of its own, which may be behind ours. */
  @Test
  void aRefusalJustAfterThereIsRoomIsTriedAgainSoon() {
    api.once(CREATE, () -> ScriptedApi.fail(ApiFailure.Reason.Quota));
    makeRoom();
    runFor(Duration.ofMillis(200));

    assertThat(token("team", "db")).isEqualTo("one");
  }

  @Test
  void refusalsThatGoOnDespiteTheRoomReturnToTheLongBackoff() {
    api.always(CREATE, ApiFailure.Reason.Quota);
    sent("");
    makeRoom();
    runFor(Duration.ofSeconds(15));

    assertThat(sent(CREATE)).hasSize(7);
  }

  @Test
  void roomInAQuotaLeavesTheStatusOfSyncedCopiesAlone() {
    List<String> others = IntStream.range(0, 20).mapToObj(i -> "other-" + i).toList();
    others.forEach(this::namespaces);
    apply("well", TOKEN + ", matchNamespace: ['other-']");
    settle();
    settle();
    assertThat(ready("well")).isEqualTo("Synced: 20 of 20 namespaces synced");
    api.requests.clear();

    for (String namespace : others) {
      quotas.put(quota(namespace, "secrets: '2'", "secrets: '2'"));
      quotas.put(quota(namespace, "secrets: '3'", "secrets: '2'"));
    }
    // The workers are busy elsewhere until status is due.
    clock.pass(Duration.ofSeconds(1));
    settle();

    assertThat(sent("well")).isEmpty();
  }

  private void makeRoom() {
    quotas.put(quota("team", "secrets: '0'", "secrets: '0'"));
    quotas.put(quota("team", "secrets: '1'", "secrets: '0'"));
  }

  private static ObjectNode quota(String namespace, String hard, String used) {
    return Manifests.json(
        "metadata: {namespace: '%s', name: 'tight'}, status: {hard: {%s}, used: {%s}}"
            .formatted(namespace, hard, used));
  }
}
