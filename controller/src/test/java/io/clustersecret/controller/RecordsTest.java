package io.clustersecret.controller;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.model.Marks;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The record of what was sound, through changes of leader and failed requests. */
class RecordsTest extends TermRig {
  private static final String RECORDS = "/api/v1/namespaces/home/secrets";

  @BeforeEach
  void deliver() {
    namespaces("a", "b");
    putSecret("home", "src", "one");
    apply("db", Manifests.source("home", "src"));
    settle();
    caches.records().put(record().deepCopy());
    sent("");
  }

  @Test
  void theStoredFormOfARecord() {
    String uid = record().at("/metadata/labels").path(Marks.RECORD_OF).asText();
    ObjectNode record = record().deepCopy();
    record
        .withObjectProperty("metadata")
        .remove(List.of("uid", "creationTimestamp", "resourceVersion"));

    assertThat(record.toString().replace(uid, "UID").replace("\\\"", "`").replace('"', '\''))
        .isEqualTo(
            "{'apiVersion':'v1','kind':'Secret','metadata':{'name':'clustersecret-record-UID','labels':{'clustersecret.io/record-of':'UID'},"
                + "'annotations':{'clustersecret.io/record-of':'db','clustersecret.io/sound':'{`grades`:{`token`:`Value`}}'},"
                + "'ownerReferences':[{'apiVersion':'clustersecret.io/v1','kind':'ClusterSecret','name':'db','uid':'UID','controller':true}],"
                + "'namespace':'home'},'type':'clustersecret.io/record'}");
  }

  @Test
  void aSoundRotationSendsNoRequestForTheRecord() {
    putSecret("home", "src", "two");
    settle();

    assertThat(token("a", "db")).isEqualTo("two");
    assertThat(sent("clustersecret-record")).isEmpty();
  }

  @Test
  void aNewLeaderHoldsBackWhatWentBadMeanwhileAndWritesNothing() {
    putSecret("home", "src", "");
    changeLeader();
    settle();

    assertThat(ready("db"))
        .startsWith(
            "DataRejected: sources[0]: the key \"token\" from the Secret home/src is empty");
    assertThat(sent("/secrets")).allMatch(request -> request.startsWith("GET"));
    putSecret("home", "src", "two");
    settle();
    assertThat(token("b", "db")).isEqualTo("two");
  }

  @Test
  void aRecordThatCannotBeFetchedLetsNothingThrough() {
    api.always("GET " + RECORDS + "/clustersecret-record", ApiFailure.Reason.ServerError);
    putSecret("home", "src", "");
    settle();

    assertThat(ready("db")).startsWith("Syncing: cannot read or write its record");
    assertThat(token("a", "db")).isEqualTo("one");
  }

  @Test
  void aRecordThatCannotBeWrittenHoldsUpNoDataAndStillGuardsIt() {
    api.always("POST " + RECORDS, ApiFailure.Reason.Quota);
    apply("new", TOKEN);
    settle();
    assertThat(ready("new"))
        .startsWith("Synced")
        .contains("warning: safeguards: cannot write its record");

    apply("new", "stringData: {token: ''}");
    settle();
    assertThat(ready("new")).startsWith("DataRejected");

    apply("new", TOKEN);
    settle();
    api.endFaults();
    runFor(Duration.ofSeconds(12));
    assertThat(ready("new")).isEqualTo("Synced: 2 of 2 namespaces synced");
  }

  @Test
  void anUnreadableRecordIsKeptAndReportedUntilSomeoneDeletesIt() {
    ObjectNode record = record();
    record.withObject("/metadata/annotations").put(Marks.SOUND, "{");
    caches.records().put(api.store(path(), record).deepCopy());
    putSecret("home", "src", "two");
    settle();
    assertThat(ready("db"))
        .startsWith("DataRejected: cannot read the annotation")
        .endsWith("delete that Secret to accept it");
    assertThat(token("a", "db")).isEqualTo("one");

    caches.records().remove(api.objects.remove(path()));
    settle();

    assertThat(token("a", "db")).isEqualTo("two");
    assertThat(record().at("/metadata/annotations").path(Marks.SOUND).asText()).contains("token");
  }

  @Test
  void whatASuspendedClusterSecretNeverDeliveredIsNoMeasure() {
    String fields = Manifests.source("home", "src");
    apply("db", fields + ", suspend: true, safeguards: {allowEmpty: ['*']}");
    putSecret("home", "src", "");
    settle();
    apply("db", fields);
    settle();

    assertThat(ready("db")).startsWith("DataRejected");
  }

  @Test
  void aClusterSecretThatIsSuspendedFromTheStartGetsARecordToo() {
    String fields = Manifests.source("home", "src");
    apply("new", fields + ", suspend: true");
    settle();
    putSecret("home", "src", "");
    apply("new", fields);
    settle();

    assertThat(ready("new")).startsWith("DataRejected");
  }

  @ParameterizedTest
  @CsvSource({"true, RollingOut", "false, DataRejected"})
  void theOlderRevisionMayComeBackWhileAStageStillHasIt(boolean waits, String reason) {
    String fields =
        Manifests.source("home", "staged")
            + ", rollout: {stages: [{name: 'first', matchNamespace: ['a'], wait: '0s', approval:  "
            + waits
            + "}]}";
    putSecret("home", "staged", "");
    apply("staged", fields);
    settle();
    putSecret("home", "staged", "wrong");
    runFor(Duration.ofSeconds(3));

    putSecret("home", "staged", "");
    settle();

    assertThat(ready("staged")).startsWith(reason);
    assertThat(token("a", "staged")).isEqualTo(waits ? "" : "wrong");
  }

  @Test
  void theRecordGoesWithItsClusterSecretAndBindsNoSuccessor() {
    String path = path();
    deleteClusterSecret("db");
    apply("db", "stringData: {token: ''}");
    settle();

    assertThat(api.objects).doesNotContainKey(path);
    assertThat(ready("db")).startsWith("Synced");
  }

  @Test
  void aRecordThatWentWithItsOwnerIsNotMadeAgainWhileTheWatchLags() {
    String path = path();
    api.objects.remove(Paths.clusterSecret("db"));
    caches.records().remove(api.objects.remove(path));
    run();

    assertThat(api.objects).doesNotContainKey(path);
  }

  private ObjectNode record() {
    return api.objects.get(path());
  }

  private String path() {
    return RECORDS
        + "/clustersecret-record-"
        + api.objects.get(Paths.clusterSecret("db")).at("/metadata/uid").asText();
  }
}
