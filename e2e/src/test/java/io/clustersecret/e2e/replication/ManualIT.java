package io.clustersecret.e2e.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.clustersecret.certs.CertificateAuthority;
import io.clustersecret.certs.Pem;
import io.clustersecret.certs.ServingCertificate;
import io.clustersecret.common.model.Kind;
import io.clustersecret.e2e.harness.Guide;
import io.clustersecret.e2e.harness.OpensslCa;
import io.clustersecret.e2e.harness.TestCluster;
import io.clustersecret.e2e.sandbox.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands of Getting started and of the recipes, as they stand in the manual. */
@Tag("long")
class ManualIT extends Scenario {
  @TempDir Path dir;

  @Override
  TestCluster newCluster() {
    return TestCluster.isolated();
  }

  @Test
  void gettingStartedShowsTheRealOutput() throws IOException {
    new Guide("getting-started.md", cluster, dir).replay();

    cluster.awaitNoSecret("team-a", "registry");
    assertThat(cluster.secret("registry-source", "registry")).isNotNull();
  }

  @Test
  void eachRecipeDoesItsJob() throws IOException {
    Guide recipes = new Guide("recipes.md", cluster, dir);

    recipes.run("A rotating registry token", 0);
    for (int version : List.of(1, 2)) {
      Disk.write(dir.resolve("token"), value(version) + "\n");
      recipes.run("A rotating registry token", 1);
      assertThat(cluster.values("web-shop", "cloud-registry").get(".dockerconfigjson"))
          .contains("\"" + value(version) + "\"");
    }

    Disk.write(dir.resolve("token"), "\n");
    assertThatThrownBy(() -> recipes.run("A rotating registry token", 1))
        .hasMessageContaining("password: is empty");
    assertThat(cluster.values("web-shop", "cloud-registry").get(".dockerconfigjson"))
        .contains(value(2));
    Disk.write(dir.resolve("token"), value(3));
    recipes.run("A rotating registry token", 1);

    CertificateAuthority authority =
        CertificateAuthority.create("ca", Instant.now(), Duration.ofDays(1));
    ServingCertificate wildcard =
        authority.issue(List.of("www.example.com"), Instant.now(), Duration.ofDays(1));
    Disk.write(dir.resolve("ca.crt"), Pem.of(authority.certificate()));
    Disk.write(dir.resolve("tls.crt"), Pem.of(wildcard.chain()));
    Disk.write(dir.resolve("tls.key"), Pem.of(wildcard.key()));
    recipes.run("A wildcard certificate", 0);
    assertThat(cluster.values("web-shop", "wildcard-tls"))
        .containsEntry("tls.key", Pem.of(wildcard.key()));
    recipes.run("A CA for Java applications", 0);
    assertThat(cluster.store(Kind.CONFIG_MAP).values("web-shop", "trust"))
        .containsOnlyKeys("ca.crt", "truststore.p12");

    String staging = "A database password through staging";
    Disk.write(dir.resolve("password"), value("old"));
    recipes.run(staging, 0);
    Disk.write(dir.resolve("password"), value("new"));
    recipes.run(staging, 1);
    assertThat(cluster.values("orders-staging", "orders-db"))
        .containsEntry("password", value("new"));
    assertThat(cluster.values("orders-prod", "orders-db")).containsEntry("password", value("old"));
    recipes.run(staging, 2);
    assertThat(cluster.values("orders-prod", "orders-db")).containsEntry("password", value("new"));

    assertThat(recipes.run("Answers for tenants", 0))
        .contains("The namespace web-shop has no copy of orders-db.");
    String audit = recipes.run("Answers for auditors", 0);
    assertThat(audit).contains("orders-prod", "CHANGED");
    assertNoValueIn(audit);
  }

  @Test
  void theRecipeReplacesARoot() throws IOException {
    Guide recipes = new Guide("recipes.md", cluster, dir);
    String recipe = "Replacing a root CA";
    OpensslCa old = OpensslCa.root(dir);
    old.secretFor(old.leaf()).forEach((file, text) -> Disk.write(dir.resolve(file), text));
    recipes.run(recipe, 0);
    OpensslCa root = OpensslCa.root(dir);
    OpensslCa leaf = root.intermediate().leaf();
    root.secretFor(leaf).forEach((file, text) -> Disk.write(dir.resolve(file), text));
    Supplier<String> bundle =
        () -> cluster.store(Kind.CONFIG_MAP).values("shop-web", "shop-roots").get("bundle.pem");

    recipes.run(recipe, 1);
    assertThat(cluster.values("shop-api", "shop-tls")).containsEntry("tls.crt", leaf.chain());
    assertThat(bundle.get()).contains(old.certificate(), root.certificate());

    recipes.run(recipe, 2);
    assertThat(bundle.get()).isEqualTo(root.certificate());
  }
}
