package io.clustersecret.common.consumer;

import static io.clustersecret.common.rules.Fixtures.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.common.copy.DataAge;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.ObjectName;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FreshnessTest {
  private static final ObjectName COPY = new ObjectName(Kind.SECRET, "db");
  private static final String ENV =
      "containers: [{name: 'app', envFrom: [{secretRef: {name: 'db'}}]}, {name: 'sidecar'}]";
  private static final String VOLUME =
      "volumes: [{name: 'v', secret: {secretName: 'db'}}], containers: [{name: 'app', volumeMounts: [{name: 'v' %s}]}]";
  private static final String RELOADS = "annotations: {'clustersecret.io/restart': 'reloads'},";
  private static final String CHANGED =
      "'clustersecret.io/changed-at': '2030-01-01T12:00:10.500000Z'";

  private String copy = "creationTimestamp: '2030-01-01T11:00:00Z', annotations: {" + CHANGED + "}";
  private Instant now = Instant.parse("2030-01-01T12:01:00Z");

  @ParameterizedTest
  @CsvSource({
    "09, 09, STALE",
    "09, 15, STALE",
    "10, 10, STALE",
    "10, 11, CURRENT",
    "11, 11, CURRENT"
  })
  void aPodFromTheSecondOfTheChangeIsCurrentIfItsContainersStartedLater(
      String created, String started, Freshness expected) {
    assertThat(freshness(created, started, "", ENV)).isEqualTo(expected);
  }

  @Test
  void aPodThatOurRestartForThatChangeMadeIsCurrent() {
    String mark =
        "annotations: {'clustersecret.io/restarted': '2030-01-01T12:00:10.900000Z for 2030-01-01T12:00:%s00000Z'},";

    assertThat(freshness("10", "10", mark.formatted("10.5"), ENV)).isEqualTo(Freshness.CURRENT);
    assertThat(freshness("10", "10", mark.formatted("10.1"), ENV)).isEqualTo(Freshness.STALE);
  }

  @Test
  void aPodOnlyWaitedIfTheCopyIsNewerThanItAndNoReaderStartedBeforeTheChange() {
    copy = copy.replace("11:00:00", "12:00:10");

    assertThat(freshness("00", "15", "", ENV)).isEqualTo(Freshness.CURRENT);
    assertThat(freshness("00", "05", "", ENV)).isEqualTo(Freshness.STALE);
  }

  @Test
  void withoutATimeOfChangeOurOwnLastWriteIsTheFirstSight() {
    copy =
        "managedFields: [{manager: 'clustersecret-controller', time: '2030-01-01T12:00:10Z'}, {manager: 'labeller', time: '2030-01-01T12:00:30Z'}]";

    assertThat(freshness("09", "09", "", ENV)).isEqualTo(Freshness.UNDATED);
    assertThat(freshness("11", "11", "", ENV)).isEqualTo(Freshness.CURRENT);
  }

  @Test
  void reloadingCountsAfterTwoMinutesAndOnlyForVolumesWithoutSubPath() {
    assertThat(freshness("00", "00", RELOADS, VOLUME.formatted(""))).isEqualTo(Freshness.RELOADING);

    now = Instant.parse("2030-01-01T12:02:11Z");
    assertThat(freshness("00", "00", RELOADS, VOLUME.formatted(""))).isEqualTo(Freshness.CURRENT);
    assertThat(freshness("00", "00", RELOADS, VOLUME.formatted(", subPath: 'token'")))
        .isEqualTo(Freshness.STALE);
    assertThat(freshness("00", "00", RELOADS, ENV)).isEqualTo(Freshness.STALE);
    assertThat(freshness("00", "00", "", VOLUME.formatted(""))).isEqualTo(Freshness.STALE);
  }

  @Test
  void noPodIsCurrentOnceTheDataOfAnImmutableCopyHasChanged() {
    copy = "annotations: {" + CHANGED + ", 'clustersecret.io/frozen-at': '2030-01-01T11:00:00Z'}";

    assertThat(freshness("30", "30", "", ENV)).isEqualTo(Freshness.FROZEN);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ephemeralContainers: [{env: [{valueFrom: {secretKeyRef: {name: 'db'}}}]}]",
        "initContainers: [{envFrom: [{secretRef: {name: 'db'}}]}]",
        "volumes: [{projected: {sources: [{secret: {name: 'db'}}]}}]",
        "volumes: [{azureFile: {secretName: 'db'}}]",
        "volumes: [{csi: {nodePublishSecretRef: {name: 'db'}}}]",
        "volumes: [{cephfs: {secretRef: {name: 'db'}}}]",
        "volumes: [{cinder: {secretRef: {name: 'db'}}}]",
        "volumes: [{flexVolume: {secretRef: {name: 'db'}}}]",
        "volumes: [{iscsi: {secretRef: {name: 'db'}}}]",
        "volumes: [{rbd: {secretRef: {name: 'db'}}}]",
        "volumes: [{scaleIO: {secretRef: {name: 'db'}}}]",
        "volumes: [{storageos: {secretRef: {name: 'db'}}}]"
      })
  void everyReferenceThatKubernetesKnowsIsAUseUntilThePodEnds(String spec) {
    assertThat(PodView.usesOf(json("spec: {" + spec + "}"), name -> true)).containsExactly(COPY);
    assertThat(
            PodView.usesOf(json("spec: {" + spec + "}, status: {phase: 'Failed'}"), name -> true))
        .isEmpty();
  }

  private Freshness freshness(String created, String started, String metadata, String spec) {
    String pod =
        "metadata: {%s creationTimestamp: '2030-01-01T12:00:%sZ'}, spec: {%s}, status: {containerStatuses: ["
            + "{name: 'sidecar', state: {running: {startedAt: '2030-01-01T12:00:01Z'}}}, {name: 'app', state: {running: {startedAt: '2030-01-01T12:00:%sZ'}}}]}";
    PodView view =
        PodView.of(json(pod.formatted(metadata, created, spec, started)), List.of(COPY), null, now);
    return Freshness.of(view, null, COPY, DataAge.ofCopy(json(copy)), now);
  }
}
