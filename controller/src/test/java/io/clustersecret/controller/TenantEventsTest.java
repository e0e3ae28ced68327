package io.clustersecret.controller;

import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The Events that tell a namespace of its own failures. */
class TenantEventsTest extends TermRig {
  @Test
  void afterABurstTheyComeOnceASecondUntilAllAreTold() {
    block(60);
    settle();
    assertThat(tenantEvents()).hasSizeBetween(25, 27);

    runFor(Duration.ofSeconds(10));
    assertThat(tenantEvents()).hasSizeBetween(9, 11);

    runFor(Duration.ofMinutes(1));
    assertThat(api.objects.keySet())
        .filteredOn(path -> path.matches(".*/team-\\d+/events/.*"))
        .hasSize(60);
  }

  @Test
  void oneIsRenewedEveryHalfHourWhileItsFailureLasts() {
    block(1);
    settle();
    assertThat(tenantEvents()).containsExactly("POST");

    skip(Duration.ofMinutes(29));
    assertThat(tenantEvents()).isEmpty();
    skip(Duration.ofMinutes(2));
    assertThat(tenantEvents()).containsExactly("PATCH");

    deleteSecret("team-0", "db");
    settle();
    skip(Duration.ofHours(1));
    assertThat(tenantEvents()).isEmpty();
  }

  @Test
  void aFailureThatComesAndGoesIsNotToldEachTime() {
    block(1);
    settle();
    for (int round = 0; round < 5; round++) {
      deleteSecret("team-0", "db");
      settle();
      putSecret("team-0", "db", "foreign");
      settle();
    }

    assertThat(tenantEvents()).containsExactly("POST");
  }

  @Test
  void aFailureOfTheWholeClusterIsNoTenantsBusiness() {
    namespaces("team-0");
    api.always("POST /api/v1/namespaces/team-0/secrets", ApiFailure.Reason.Unreachable);
    apply("db", TOKEN);
    runFor(Duration.ofMinutes(1));

    assertThat(ready("db")).startsWith("WriteFailed");
    assertThat(tenantEvents()).isEmpty();
  }

  @Test
  void aNewLeaderRepeatsNoneThoughItFindsTheFailureOnlyAfterItsFirstStatus() {
    namespaces("team-0");
    String create = "POST /api/v1/namespaces/team-0/secrets";
    api.always(create, ApiFailure.Reason.Quota);
    apply("db", TOKEN);
    runFor(Duration.ofSeconds(5));
    assertThat(tenantEvents()).containsExactly("POST");
    caches.clusterSecrets().put(api.objects.get(Paths.clusterSecret("db")).deepCopy());
    api.endFaults();
    api.always(create, ApiFailure.Reason.NotLeader);

    changeLeader();
    runFor(Duration.ofSeconds(2));
    api.endFaults();
    api.always(create, ApiFailure.Reason.Quota);
    runFor(Duration.ofMinutes(1));

    assertThat(ready("db")).startsWith("WriteFailed");
    assertThat(tenantEvents()).isEmpty();
  }

  private void block(int count) {
    for (int i = 0; i < count; i++) {
      namespaces("team-" + i);
      putSecret("team-" + i, "db", "foreign");
    }
    apply("db", TOKEN);
  }

  private void skip(Duration time) {
    clock.pass(time);
    settle();
  }

  /** The method of each request since the last call. */
  private List<String> tenantEvents() {
    return sent("/events").stream()
        .filter(request -> request.contains("team-"))
        .map(request -> request.substring(0, request.indexOf(' ')))
        .toList();
  }
}
