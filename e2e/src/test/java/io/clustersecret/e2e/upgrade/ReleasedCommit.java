package io.clustersecret.e2e.upgrade;

import io.clustersecret.e2e.sandbox.Command;
import io.clustersecret.e2e.sandbox.Disk;
import io.clustersecret.e2e.sandbox.Project;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A released version of the product, built from the repository's history. */
final class ReleasedCommit {
  /** The release of format 1: {@code clustersecret.io/v1}, and the marks in docs/api.md. */
  static final String FORMAT_1 = "241a225";

  private ReleasedCommit() {}

  /**
   * Returns a checkout with its jars. It needs git, tar and mvn, and a clone that is not shallow.
   */
  static Path build(String commit) {
    Path dir = Project.root().resolve("e2e/target/releases").resolve(commit);
    Path built = dir.resolve("built");
    if (!Files.exists(built)) {
      Disk.deleteTree(dir);
      Disk.createDirectory(dir);
      String script =
          """
          git -C "$0" archive "$1" | tar -x -C "$2"
          cd "$2"
          mvn --batch-mode --quiet package -Dquick -Dmaven.test.skip --projects controller,webhook --also-make
          """;
      Command.of(List.of("bash", "-euo", "pipefail", "-c", script))
          .run(Project.root().toString(), commit, dir.toString())
          .orThrow();
      Disk.write(built, "");
    }
    return dir;
  }
}
