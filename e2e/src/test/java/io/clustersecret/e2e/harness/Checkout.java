package io.clustersecret.e2e.harness;

import io.clustersecret.e2e.sandbox.Command;
import io.clustersecret.e2e.sandbox.Disk;
import io.clustersecret.e2e.sandbox.Project;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** This checkout, for tests that build it again. Its own jars are in use, so they build a copy. */
public final class Checkout {
  private Checkout() {}

  /** Copies the sources and the history. Every run of Maven in the copy gets these options. */
  public static Path copyTo(Path dir, List<String> mavenOptions) {
    String script =
        """
        tar -c -C "$0" --exclude=target . | tar -x -C "$1"
        printf '%s\\n' --batch-mode "${@:2}" >> "$1/.mvn/maven.config"
        """;
    Command.of(List.of("bash", "-euo", "pipefail", "-c", script))
        .with(Project.root().toString(), Disk.createDirectory(dir).toString())
        .run(mavenOptions.toArray(String[]::new))
        .orThrow();
    return dir;
  }

  /** The Maven option that gives another build this build's base image, if it was given one. */
  public static List<String> baseImageOption() {
    String base = System.getProperty("image.base");
    return base == null ? List.of() : List.of("-Dimage.base=" + base);
  }

  /** What the commit of a build of these sources starts with. */
  public static String commit() {
    if (!Files.exists(Project.root().resolve(".git"))) {
      return "unknown";
    }
    Command git = Command.of(List.of("git", "-C", Project.root().toString()));
    return git.run("rev-parse", "--short=12", "HEAD").orThrow().out().strip();
  }
}
