package io.clustersecret.controller;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.controller.finalizer.NamespaceFinalizers;
import io.clustersecret.controller.metrics.Metrics;
import io.clustersecret.controller.outcome.Outcomes;
import io.clustersecret.controller.queue.Job;
import io.clustersecret.controller.queue.Pacing;
import io.clustersecret.controller.status.NamespaceEvents;
import io.clustersecret.controller.status.StuckNamespaces;
import io.prometheus.client.CollectorRegistry;
import java.time.Duration;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * The bytes of each request that stores something. Released versions and their users' scripts read
 * these marks, so a change here needs a migration.
 */
class StoredFormTest extends TermRig {
  private static final String FIELDS =
      "stringData: {b: '2', a: '1'}, target: {labels: {z: 'l', y: 'k'}, annotations: {note: 'n'}}";
  private static final String OWNER =
      "{'apiVersion':'clustersecret.io/v1','kind':'ClusterSecret','name':'db','uid':'UID','controller':true,'blockOwnerDeletion':false}";

  @BeforeEach
  void deliver() {
    namespaces("team");
    apply("db", FIELDS);
    settle();
  }

  @Test
  void aNewCopy() {
    assertThat(last("POST /api/v1/namespaces/team/secrets"))
        .isEqualTo(
            "application/json {'apiVersion':'v1','kind':'Secret','metadata':{'name':'db',"
                + "'labels':{'clustersecret.io':'true','y':'k','z':'l'},"
                + "'annotations':{'clustersecret.io/annotations':'note','clustersecret.io/created-by':'ClusterSecrets',"
                + "'clustersecret.io/labels':'y,z','clustersecret.io/owner':'db','note':'n','clustersecret.io/place':'team/db',"
                + "'clustersecret.io/changed-at':'2030-01-01T12:00:00.000000Z'},"
                + "'ownerReferences':["
                + OWNER
                + "]},'type':'Opaque','data':{'a':'MQ==','b':'Mg=='}}");
  }

  @Test
  void anUpdateThatDropsOurKeysAndFreezesTheCopy() {
    apply("db", "stringData: {a: '3'}, target: {immutable: true}");
    run();

    assertThat(last("PATCH /api/v1/namespaces/team/secrets/db"))
        .isEqualTo(
            "application/strategic-merge-patch+json {'metadata':{'resourceVersion':'N',"
                + "'labels':{'clustersecret.io':'true','y':null,'z':null},"
                + "'annotations':{'clustersecret.io/annotations':null,'clustersecret.io/created-by':'ClusterSecrets',"
                + "'clustersecret.io/labels':null,'clustersecret.io/owner':'db','note':null,'clustersecret.io/place':'team/db',"
                + "'clustersecret.io/changed-at':'2030-01-01T12:00:01.200000Z'}},"
                + "'immutable':true,'data':{'$patch':'replace','a':'Mw=='}}");
  }

  @Test
  void aChangeOfOwnerAlone() {
    apply("db", FIELDS + ", suspend: true, deletionPolicy: 'Orphan'");
    run();

    assertThat(last("PATCH /api/v1/namespaces/team/secrets/db"))
        .isEqualTo(
            "application/strategic-merge-patch+json {'metadata':{'resourceVersion':'N','ownerReferences':[{'$patch':'delete','uid':'UID'}]}}");
  }

  @Test
  void aDeletion() {
    apply("db", FIELDS + ", matchNamespace: []");
    run();

    assertThat(last("DELETE /api/v1/namespaces/team/secrets/db"))
        .isEqualTo("application/json {'preconditions':{'resourceVersion':'N'}}");
  }

  @Test
  void aPullSecret() {
    String path = Paths.namespace("team") + "/serviceaccounts/default";
    String account =
        "metadata: {namespace: 'team', name: 'default'}, imagePullSecrets: [{name: 'own'}]";
    caches.accounts().put(api.store(path, Manifests.json(account)).deepCopy());
    apply("db", FIELDS + ", serviceAccounts: ['default']");
    api.once(
        "PATCH " + path,
        () -> {
          assertThat(last("PATCH " + path))
              .as("the request for our webhook")
              .isEqualTo(
                  "application/merge-patch+json {'metadata':{'resourceVersion':'N','annotations':{'clustersecret.io/image-pull-secrets/wanted':'db=db'}}}");
          ScriptedApi.fail(ApiFailure.Reason.Invalid);
        });
    run();

    assertThat(last("PATCH " + path))
        .as("the request while the webhook is down")
        .isEqualTo(
            "application/merge-patch+json {'metadata':{'resourceVersion':'N','annotations':{'clustersecret.io/image-pull-secrets':'db=db'}},"
                + "'imagePullSecrets':[{'name':'own'},{'name':'db'}]}");
  }

  @Test
  void theFinalizer() throws Exception {
    Api client = Api.over(api, Duration.ZERO);
    Metrics metrics = new Metrics(new CollectorRegistry());
    StuckNamespaces stuck =
        new StuckNamespaces(
            new NamespaceEvents(client, new Pacing(0, clock), metrics, clock, clock));
    Job<String> job = new Job<>("team", 0, Duration.ZERO);
    String start = "application/strategic-merge-patch+json {'metadata':{'resourceVersion':'N',";

    new NamespaceFinalizers(client, caches, new Outcomes(), stuck, metrics, name -> true, clock)
        .reconcile(job);
    assertThat(last("PATCH /api/v1/namespaces/team"))
        .isEqualTo(start + "'finalizers':['clustersecret.io/copies']}}");

    namespace("team", ", finalizers: ['clustersecret.io/copies']");
    new NamespaceFinalizers(client, caches, new Outcomes(), stuck, metrics, name -> false, clock)
        .reconcile(job);
    assertThat(last("PATCH /api/v1/namespaces/team"))
        .isEqualTo(start + "'$deleteFromPrimitiveList/finalizers':['clustersecret.io/copies']}}");
  }

  @Test
  void statusAndItsEvent() {
    assertThat(last("PATCH " + Paths.clusterSecret("db") + "/status"))
        .isEqualTo(
            "application/json-patch+json [{'op':'test','path':'/metadata/uid','value':'UID'},{'op':'add','path':'/status','value':"
                + "{'observedGeneration':1,'conditions':[{'lastTransitionTime':'2030-01-01T12:00:00Z','message':'1 of 1 namespace synced',"
                + "'observedGeneration':1,'reason':'Synced','status':'True','type':'Ready'}],"
                + "'matched':1,'synced':1,'failed':0,'lastSyncTime':'2030-01-01T12:00:00Z','lastDataChangeTime':'2030-01-01T12:00:00Z','lease':'home/lease'}}]");
    assertThat(last("POST /api/v1/namespaces/default/events"))
        .isEqualTo(
            "application/json {'apiVersion':'v1','kind':'Event','metadata':{'generateName':'clustersecret-'},'count':1,"
                + "'firstTimestamp':'2030-01-01T12:00:00Z',"
                + "'involvedObject':{'apiVersion':'clustersecret.io/v1','kind':'ClusterSecret','name':'db','uid':'UID'},"
                + "'lastTimestamp':'2030-01-01T12:00:00Z','message':'1 of 1 namespace synced (1 created, 0 updated, 0 deleted)',"
                + "'reason':'Synced','source':{'component':'clustersecret-controller'},'type':'Normal'}");
  }

  /** The content type and body of the last such request, with single quotes for double. */
  private String last(String methodAndPath) {
    Request request =
        api.requests.stream()
            .filter(each -> each.toString().equals(methodAndPath))
            .reduce((earlier, later) -> later)
            .orElseThrow();
    String body =
        request.body().stream().map(part -> new String(part, UTF_8)).collect(Collectors.joining());
    return request.contentType()
        + " "
        + body.replace('"', '\'')
            .replace(caches.clusterSecrets().get("db").edition().uid(), "UID")
            .replaceAll("'resourceVersion':'\\d+'", "'resourceVersion':'N'");
  }
}
