package io.clustersecret.e2e.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.e2e.sandbox.Command;
import io.clustersecret.e2e.sandbox.Disk;
import io.clustersecret.e2e.sandbox.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** hack/check-version, in a repository of its own. */
@Tag("long")
class CheckVersionIT {
  @TempDir Path dir;
  private Path script;

  @BeforeEach
  void startWorkOnAVersion() throws IOException {
    script = Disk.createDirectory(dir.resolve("hack")).resolve("check-version");
    Files.copy(
        Project.root().resolve("hack/check-version"), script, StandardCopyOption.COPY_ATTRIBUTES);
    Disk.createDirectory(dir.resolve("charts/clustersecret"));
    git("init");
    commit("1.1.0", "## 1.1.0 (unreleased)\n## 1.0.0\n");
  }

  @Test
  void onlyTheReleasesOwnCommitMayHaveItsVersion() {
    check().orThrow();

    commit("1.1.0", "## 1.1.0\n## 1.0.0\n");
    check().orThrow();
    git("tag", "v1.1.0");
    check().orThrow();

    git("tag", "--delete", "v1.1.0");
    git("commit", "--allow-empty", "--message=Later");
    assertRefused("1.1.0 is released");

    commit("1.2.0", "## 1.2.0 (unreleased)\n## 1.1.0\n## 1.0.0\n");
    check().orThrow();
  }

  @Test
  void anEarlierReleasesVersionIsRefused() {
    commit("1.0.0", "## 1.1.0 (unreleased)\n## 1.0.0\n");

    assertRefused("1.0.0 is released");
  }

  @Test
  void aTagOnAnotherCommitCountsThoughTheChangelogMissedIt() {
    git("tag", "v1.1.0");
    git("commit", "--allow-empty", "--message=Later");

    assertRefused("1.1.0 is released");
  }

  @Test
  void aVersionNeedsASectionInTheChangelog() {
    commit("1.2.0", "## 1.1.0 (unreleased)\n");

    assertRefused("no heading \"## 1.2.0 (unreleased)\"");
  }

  private void assertRefused(String message) {
    Command.Result result = check();
    assertThat(result.exitCode()).isEqualTo(1);
    assertThat(result.err()).contains(message);
  }

  private Command.Result check() {
    return Command.of(script).run();
  }

  private void commit(String version, String changelog) {
    Disk.write(
        dir.resolve("charts/clustersecret/Chart.yaml"),
        "version: " + version + "\nappVersion: " + version + "\n");
    Disk.write(dir.resolve("CHANGELOG.md"), changelog);
    git("add", "--all");
    git("commit", "--message=Change");
  }

  private void git(String... arguments) {
    Command.of(List.of("git", "-C", dir.toString()))
        .with("-c", "user.name=Test", "-c", "user.email=test@example.com")
        .withEnvironment("GIT_CONFIG_GLOBAL", "/dev/null")
        .run(arguments)
        .orThrow();
  }
}
