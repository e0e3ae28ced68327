package io.clustersecret.e2e.upgrade;

import io.clustersecret.e2e.harness.Checkout;
import io.clustersecret.e2e.sandbox.Command;
import io.clustersecret.e2e.sandbox.Disk;
import io.clustersecret.e2e.sandbox.Project;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A released version of the product, built from the repository's history. */
public final class ReleasedCommit {
  /** The release of format 1: {@code clustersecret.io/v1}, and the marks in docs/api.md. */
  public static final String FORMAT_1 = "241a225";

  /** Version 0.2.0, which calls itself 0.1.0. It added stored revisions. */
  public static final String STAGES = "48a4adc";

  private ReleasedCommit() {}

  /**
   * Returns a checkout with its jars. It needs git, tar and mvn, and a clone that is not shallow.
   */
  static Path build(String commit) {
    return build(commit, commit, List.of());
  }

  /** A checkout with an image in each MODULE/target/jib-image.tar, under the name that it gave. */
  public static Path buildImages(String commit) {
    List<String> arguments = new ArrayList<>(List.of("jib:buildTar"));
    arguments.addAll(Checkout.baseImageOption());
    return build(commit, commit + "-images", arguments);
  }

  private static Path build(String commit, String name, List<String> mavenArguments) {
    Path dir = Project.root().resolve("e2e/target/releases").resolve(name);
    Path built = dir.resolve("built");
    if (!Files.exists(built)) {
      Disk.deleteTree(dir);
      Disk.createDirectory(dir);
      String script =
          """
          git -C "$0" archive "$1" | tar -x -C "$2"
          cd "$2"
          mvn --batch-mode --quiet package "${@:3}" -Dquick -Dmaven.test.skip --projects controller,webhook --also-make
          """;
      Command.of(List.of("bash", "-euo", "pipefail", "-c", script))
          .with(Project.root().toString(), commit, dir.toString())
          .run(mavenArguments.toArray(String[]::new))
          .orThrow();
      Disk.write(built, "");
    }
    return dir;
  }
}
