package io.clustersecret.e2e.upgrade;

import io.clustersecret.e2e.sandbox.Command;
import io.clustersecret.e2e.sandbox.Disk;
import io.clustersecret.e2e.sandbox.Project;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A released version of the product, built from the repository's history. */
public final class ReleasedCommit {
  /** The release of format 1: {@code clustersecret.io/v1}, and the marks in docs/api.md. */
  public static final String FORMAT_1 = "241a225";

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

  /**
   * As {@link #build}, with an image in each MODULE/target/jib-image.tar. Its repository is
   * "released-" and the usual one.
   */
  public static Path buildImages(String commit) {
    Path dir = build(commit);
    Command maven =
        Command.of(
                List.of(
                    "mvn", "--batch-mode", "--quiet", "--file", dir.resolve("pom.xml").toString()))
            .with(
                "package",
                "jib:buildTar",
                "-Dquick",
                "-Dmaven.test.skip",
                "--projects=controller,webhook",
                "--also-make")
            .with("-Dimage.name=released-${project.artifactId}");
    String base = System.getProperty("image.base");
    (base == null ? maven : maven.with("-Dimage.base=" + base)).run().orThrow();
    return dir;
  }
}
