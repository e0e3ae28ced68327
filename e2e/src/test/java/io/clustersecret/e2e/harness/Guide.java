package io.clustersecret.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.e2e.sandbox.Command;
import io.clustersecret.e2e.sandbox.Disk;
import io.clustersecret.e2e.sandbox.Project;
import io.clustersecret.e2e.sandbox.Tool;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs the shell blocks of a page of the manual as they stand, in a directory of its own. */
public final class Guide {
  private static final Pattern BLOCK = Pattern.compile("```sh\n(.*?)```", Pattern.DOTALL);

  private static final Pattern SESSION = Pattern.compile("```console\n(.*?)```", Pattern.DOTALL);

  private final String page;
  private final Path bin;
  private Command shell;

  public Guide(String page, ClusterAccess cluster, Path dir) throws IOException {
    this.page = Disk.read(Project.root().resolve("docs/" + page));
    bin = Disk.createDirectory(dir.resolve("bin"));
    Files.createSymbolicLink(bin.resolve("kubectl"), Tool.KUBECTL.path());
    Files.createSymbolicLink(bin.resolve("kubectl-clustersecret"), Project.plugin());
    for (String shared : List.of("charts", "examples")) {
      if (!Files.exists(dir.resolve(shared))) {
        Files.createSymbolicLink(dir.resolve(shared), Project.root().resolve(shared));
      }
    }
    shell =
        new Command(
                List.of("bash", "-euo", "pipefail", "-c"),
                cluster.kubeconfig().kubectl().environment(),
                "")
            .withEnvironment("PATH", bin + File.pathSeparator + System.getenv("PATH"))
            .withEnvironment("DIR", dir);
  }

  public Guide withHelm(Tool helm) throws IOException {
    Files.createSymbolicLink(bin.resolve("helm"), helm.path());
    return this;
  }

  /** Sets a variable that the page asks its reader to set. */
  public Guide set(String variable, Object value) {
    shell = shell.withEnvironment(variable, value);
    return this;
  }

  /** Runs the blocks at these positions under a heading, and returns the last one's output. */
  public String run(String heading, int... positions) {
    String section = page.split("\n#+ " + heading + "\n", 2)[1].split("\n## ", 2)[0];
    List<String> blocks = BLOCK.matcher(section).results().map(block -> block.group(1)).toList();
    String output = "";
    for (int position : positions) {
      output = shell.run("cd \"$DIR\"\n" + blocks.get(position)).orThrow().out();
    }
    return output;
  }

  /**
   * Runs each command of the page's console blocks, and asserts that it prints what the page shows.
   */
  public void replay() {
    List<String> steps =
        SESSION
            .matcher(page)
            .results()
            .flatMap(block -> Stream.of(block.group(1).split("(?m)^\\$ ", -1)).skip(1))
            .toList();
    assertThat(steps).isNotEmpty();
    for (String step : steps) {
      String[] commandAndOutput = step.split("\n", 2);
      String printed = shell.run("cd \"$DIR\"\nexec 2>&1\n" + commandAndOutput[0]).out();
      assertThat(withoutAges(printed))
          .as(commandAndOutput[0])
          .isEqualTo(withoutAges(commandAndOutput[1]));
    }
  }

  private static String withoutAges(String output) {
    return output.strip().replaceAll("(?m) \\d+s$", " AGE");
  }
}
