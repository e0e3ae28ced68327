package io.clustersecret.common.consumer;

import static io.clustersecret.common.rules.Fixtures.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.common.model.ChangeTime;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.ObjectName;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class PodAgeTest {
  private static final ObjectName COPY = new ObjectName(Kind.SECRET, "db");
  private static final ChangeTime CHANGE = ChangeTime.parse("2030-01-01T12:00:10.500000Z");
  private static final String SPEC =
      "containers: [{name: 'app', envFrom: [{secretRef: {name: 'db'}}]}, {name: 'sidecar'}]";
  private static final Workload WEB =
      Workload.of(
          WorkloadKind.Deployment,
          json("metadata: {name: 'web'}, spec: {template: {spec: {" + SPEC + "}}}"));
  private static final String RUNNING = "phase: 'Running'";

  @Test
  void withinTheSecondOfTheChangeAPodIsStaleUnlessOurRestartForThatChangeMadeIt() {
    String mark =
        "annotations: {'clustersecret.io/restarted': '2030-01-01T12:00:10.900000Z for %s'},";

    assertThat(age("09", "", RUNNING)).isNotNull();
    assertThat(age("10", "", RUNNING)).isNotNull();
    assertThat(age("11", "", RUNNING)).isNull();
    assertThat(age("10", mark.formatted(CHANGE), RUNNING)).isNull();
    assertThat(age("10", mark.formatted("2030-01-01T12:00:10.100000Z"), RUNNING)).isNotNull();
  }

  @Test
  void aPodThatHasEndedOrIsAnotherWorkloadsDoesNotCount() {
    assertThat(age("00", "", "phase: 'Failed'")).isNull();
    assertThat(age("00", "labels: {'pod-template-hash': 'other'},", RUNNING)).isNull();
  }

  @Test
  void aPodOnlyWaitedIfTheCopyIsNewerThanItAndNoReaderStartedBeforeTheChange() {
    String statuses =
        "containerStatuses: [{name: 'sidecar', state: {running: {startedAt: '2030-01-01T12:00:01Z'}}}, {name: 'app', state: {%s}}]";
    String started = statuses.formatted("running: {startedAt: '2030-01-01T12:00:%sZ'}");
    Instant created = Instant.parse("2030-01-01T12:00:10Z");

    assertThat(age("00", "", statuses.formatted("waiting: {}")).onlyWaitedFor(created)).isTrue();
    assertThat(age("00", "", started.formatted("15")).onlyWaitedFor(created)).isTrue();
    assertThat(age("00", "", started.formatted("05")).onlyWaitedFor(created)).isFalse();
    assertThat(age("00", "", started.formatted("15")).onlyWaitedFor(created.minusSeconds(60)))
        .isFalse();
  }

  private static PodAge age(String second, String metadata, String status) {
    String pod =
        "metadata: {labels: {'pod-template-hash': 'h'}, %s creationTimestamp: '2030-01-01T12:00:%sZ', ownerReferences: [{kind: 'ReplicaSet', name: 'web-h'}]}, spec: {%s}, status: {%s}";
    return PodAge.of(json(pod.formatted(metadata, second, SPEC, status)), WEB, COPY, CHANGE);
  }
}
