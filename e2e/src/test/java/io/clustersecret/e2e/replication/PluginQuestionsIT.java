package io.clustersecret.e2e.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.text.Json;
import io.clustersecret.e2e.sandbox.Command;
import java.io.IOException;
import java.time.Instant;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The built plugin's answers about a source or a namespace, which span ClusterSecrets. */
@Tag("long")
class PluginQuestionsIT extends RolloutScenario {
  @Test
  void holdersFollowsASourceDownAChainAndJudgesItsOwnReaders() throws IOException {
    String home = cluster.createNamespace("home");
    String relay = cluster.createNamespace("a");
    String end = cluster.createNamespace("b");
    String chained = cluster.name("chained");
    cluster.putSecret(home, name(), token(1));
    applyReady(match("a") + valueFrom(home, name()));
    cluster.apply(manifest(chained, match("b") + valueFrom(relay, name())));
    cluster.awaitReady(chained);
    awaitTheNextSecond(relay);
    deploy(deployment(home, "web"));

    JsonNode holders = holders(home);

    assertThat(holders.findValuesAsText("namespace")).containsExactly(relay, end, home);
    assertThat(holders.findValuesAsText("clusterSecret")).containsExactly(name(), chained);
    assertThat(holders.at("/2/users/Deployment~1web/pods")).hasSize(1);
    assertThat(holders.at("/2/users/Deployment~1web/stalePods")).isEmpty();

    // The time of a source's write is stored in whole seconds.
    long deployed = Instant.now().getEpochSecond();
    await().until(() -> Instant.now().getEpochSecond() > deployed);
    cluster.putSecret(home, name(), token(2));

    assertThat(holders(home).at("/2/users/Deployment~1web/stalePods")).hasSize(1);
  }

  @Test
  void whyNeedsNoNameFromAnAdministratorOrATenant() {
    String team = cluster.createNamespace("a");
    String blocked = cluster.name("blocked");
    String sourceless = cluster.name("sourceless");
    cluster.putSecret(team, blocked, token(0));
    applyReady(match("a") + data(1));
    cluster.apply(manifest(blocked, match("a") + data(1)));
    cluster.apply(manifest(sourceless, match("a") + valueFrom(team, "missing")));
    cluster.awaitReason(sourceless, "SourceNotFound");
    String resources = "--resource=secrets,configmaps,events,namespaces";
    cluster.kubectl("-n", team, "create", "role", "own", "--verb=get,list", resources).orThrow();
    cluster
        .kubectl("-n", team, "create", "rolebinding", "own", "--role=own", "--user=alice")
        .orThrow();

    assertThat(ask("why", "-n", team).orThrow().out())
        .contains("a foreign Secret is in the way", "holds the wanted data", "no data to write");
    await()
        .untilAsserted(
            () -> {
              Command.Result tenant = ask("why", "-n", team, "--as=alice");
              assertThat(tenant.out())
                  .contains("has a copy of " + name(), "has no copy of " + blocked);
              assertThat(tenant.err()).contains("this is incomplete");
              assertThat(tenant.exitCode()).isEqualTo(1);
            });
    assertThat(ask("why", sourceless, "-n", team, "--as=alice").orThrow().out())
        .contains("whether a source is missing")
        .doesNotContain("may not be selected");
  }

  private JsonNode holders(String home) throws IOException {
    String out = ask("holders", "--source", home + "/" + name(), "-o", "json").orThrow().out();
    return Json.MAPPER.readTree(out).path("holders");
  }

  private Command.Result ask(String... arguments) {
    Command.Result result = cluster.plugin().run(arguments);
    assertNoValueIn(result.out() + result.err());
    return result;
  }
}
