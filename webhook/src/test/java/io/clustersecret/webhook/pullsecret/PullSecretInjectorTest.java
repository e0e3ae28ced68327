package io.clustersecret.webhook.pullsecret;

import static io.clustersecret.webhook.review.Fixtures.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.kube.Cache;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.PullSecretEntries;
import io.clustersecret.common.rules.Settings;
import io.clustersecret.webhook.known.KnownClusterSecret;
import io.clustersecret.webhook.review.Fixtures;
import io.clustersecret.webhook.review.Review;
import io.clustersecret.webhook.review.ScriptedApiServer;
import io.clustersecret.webhook.review.Verdict;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PullSecretInjectorTest {
  private static final JsonNode UNCHANGED = json("uid: '7', allowed: true");
  private static final String MARK = "'clustersecret.io/image-pull-secrets': 'registry=registry'";

  private final ScriptedApiServer server = new ScriptedApiServer();
  private final Cache<NamespaceView> namespaces =
      new Cache<>((object, last) -> NamespaceView.of(object), (name, before, after) -> {});
  private final Cache<KnownClusterSecret> clusterSecrets =
      new Cache<>(
          (object, last) -> KnownClusterSecret.of(object, Settings.DEFAULT),
          (name, before, after) -> {});
  private final PullSecretInjector injector =
      new PullSecretInjector(server.api(), namespaces, clusterSecrets);

  @BeforeEach
  void fillTheCaches() {
    namespaces.put(json("metadata: {name: 'team-a'}"));
    namespaces.put(json("metadata: {name: 'other'}"));
    clusterSecrets.put(
        json(
            "metadata: {name: 'registry'}, matchNamespace: ['team-'], serviceAccounts: ['default'], type: 'kubernetes.io/dockerconfigjson', stringData: {'.dockerconfigjson': '{}'}"));
  }

  @Test
  void aNewAccountGetsTheEntryAfterItsOwnWithoutARequest() throws Exception {
    assertThat(entries(create("team-a", "default"))).containsExactly("own", "registry");
    assertThat(server.requests).isEmpty();
  }

  @Test
  void otherAccountsAndNamespacesAreLeftAlone() {
    assertThat(Fixtures.response(create("team-a", "builder"))).isEqualTo(UNCHANGED);
    assertThat(Fixtures.response(create("other", "default"))).isEqualTo(UNCHANGED);
  }

  @Test
  void aNamespaceThatTheWatchHasYetToShowIsReadAndAFailureBlocksNothing() throws Exception {
    server.objects.put(Paths.namespace("team-new"), json("metadata: {name: 'team-new'}"));
    assertThat(entries(create("team-new", "default"))).contains("registry");

    server.failing = request -> true;
    assertThat(Fixtures.response(create("team-new", "default"))).isEqualTo(UNCHANGED);
  }

  @Test
  void anUpdateThatDropsOurEntryGetsItBack() throws Exception {
    assertThat(entries(update("metadata: {annotations: {" + MARK + "}}")))
        .containsExactly("registry");
  }

  @Test
  void theControllersRequestRemovesOnlyOurEntryAndIsNotStored() throws Exception {
    Verdict verdict =
        update(
            "metadata: {annotations: {"
                + MARK
                + ", '"
                + PullSecretEntries.WANTED
                + "': ''}}, imagePullSecrets: [{name: 'registry'}, {name: 'own'}]");

    assertThat(entries(verdict)).containsExactly("own");
    assertThat(Fixtures.patch(verdict).at("/1/value")).isEqualTo(json(""));
  }

  private Verdict create(String namespace, String account) {
    return injector.review(
        new Review(
            json(
                "namespace: '%s', object: {metadata: {name: '%s'}, imagePullSecrets: [{name: 'own'}]}"
                    .formatted(namespace, account))));
  }

  private Verdict update(String fields) {
    return injector.review(
        new Review(json("namespace: 'team-a', oldObject: {}, object: {" + fields + "}")));
  }

  private static List<String> entries(Verdict verdict) throws IOException {
    return Fixtures.patch(verdict).at("/0/value").findValuesAsText("name");
  }
}
