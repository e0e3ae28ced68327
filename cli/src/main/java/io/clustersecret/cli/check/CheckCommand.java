package io.clustersecret.cli.check;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.cli.kubectl.Console;
import io.clustersecret.cli.kubectl.Kubectl;
import io.clustersecret.cli.kubectl.Refusal;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.rules.Problem;
import io.clustersecret.common.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code kubectl clustersecret check}. */
@Command(
    name = "check",
    description = {
      "Say whether admission's rules would accept these ClusterSecrets.",
      "With -f it needs no cluster. Without, it checks those that are stored."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  kubectl clustersecret check -f registry.yaml",
      "  kubectl clustersecret check -R -f manifests/",
      "  helm template platform ./chart | kubectl clustersecret check -f -"
    })
public final class CheckCommand implements Callable<Integer> {
  private static final String STANDARD_INPUT = "(standard input)";
  private static final Pattern MANIFEST = Pattern.compile("(?is).*\\.(ya?ml|json)");

  /**
   * One error or warning. For a stored ClusterSecret, {@code file} and {@code line} are null. For a
   * finding about a whole file, {@code line} is null.
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Finding(
      @Nullable String file,
      @Nullable Integer line,
      @Nullable String clusterSecret,
      String severity,
      @Nullable String field,
      String message) {
    boolean fails() {
      return severity.equals("error");
    }

    String inWords() {
      return Stream.of(
              line == null ? file : file + ":" + line, severity, clusterSecret, field, message)
          .filter(part -> part != null && !part.isEmpty())
          .collect(Collectors.joining(": "));
    }
  }

  record Result(int checked, List<Finding> findings) {}

  @Option(
      names = {"-f", "--filename"},
      paramLabel = "FILE",
      description =
          "A file, a directory of .yaml, .yml and .json files, or - for standard input. Can be repeated. A file may have "
              + Documents.MOST_MEBIBYTES
              + " MiB.")
  private List<String> files = new ArrayList<>();

  @Option(
      names = {"-R", "--recursive"},
      description = "Go into subdirectories too.")
  private boolean recursive;

  private final Kubectl kubectl;
  private final List<Finding> findings = new ArrayList<>();
  private int checked;

  public CheckCommand(Kubectl kubectl) {
    this.kubectl = kubectl;
  }

  @Override
  public Integer call() throws IOException, Refusal {
    Kubectl.Format format = kubectl.format();
    if (files.isEmpty()) {
      kubectl.forEach(
          Request.get(Paths.CLUSTER_SECRETS),
          "ClusterSecrets",
          stored -> judge(stored, null, field -> null));
    }
    files.forEach(this::check);

    long errors = findings.stream().filter(Finding::fails).count();
    Console console = kubectl.console();
    if (format == Kubectl.Format.json) {
      console.printJson(new Result(checked, findings));
    } else {
      for (Finding finding : findings) {
        if (finding.fails()) {
          console.printFailure(finding.inWords());
        } else {
          console.print(finding.inWords());
        }
      }
      console.print(
          Text.count(checked, "ClusterSecret")
              + " checked: "
              + Text.count(errors, "error")
              + ", "
              + Text.count(findings.size() - errors, "warning"));
    }
    return errors == 0 ? 0 : 1;
  }

  private void check(String name) {
    try {
      if (name.equals("-")) {
        read(STANDARD_INPUT, kubectl.console().in());
      } else if (Files.isDirectory(Path.of(name))) {
        checkDirectory(Path.of(name));
      } else {
        try (InputStream file = Files.newInputStream(Path.of(name))) {
          read(name, file);
        }
      }
    } catch (NoSuchFileException | InvalidPathException e) {
      unreadable(name, 0, "does not exist");
    } catch (IOException | UncheckedIOException e) {
      unreadable(name, 0, "cannot be read; check its permissions");
    }
  }

  private void checkDirectory(Path directory) throws IOException {
    List<Path> manifests;
    try (Stream<Path> paths =
        Files.walk(directory, recursive ? Integer.MAX_VALUE : 1, FileVisitOption.FOLLOW_LINKS)) {
      manifests =
          paths
              .filter(
                  path -> Files.isRegularFile(path) && MANIFEST.matcher(path.toString()).matches())
              .sorted()
              .toList();
    }
    if (manifests.isEmpty()) {
      unreadable(
          directory.toString(),
          0,
          "has no .yaml, .yml or .json file" + (recursive ? "" : "; for subdirectories, add -R"));
    }
    manifests.forEach(path -> check(path.toString()));
  }

  private void read(String name, InputStream file) throws IOException {
    try {
      boolean hasText =
          Documents.read(file, document -> judge(document.manifest(), name, document::lineOf));
      // An empty file is harmless, but empty standard input usually means that the command before
      // the pipe failed.
      if (!hasText && name.equals(STANDARD_INPUT)) {
        unreadable(name, 0, "is empty");
      }
    } catch (Documents.Unreadable e) {
      unreadable(name, e.line, String.valueOf(e.getMessage()));
    }
  }

  private void judge(
      JsonNode manifest, @Nullable String file, Function<String, @Nullable Integer> lines) {
    checked++;
    String name = Text.brief(manifest.at("/metadata/name").asText(""));
    Judgement judgement = Judgement.of(manifest, Instant.now());
    boolean fails = !judgement.problems().isEmpty();
    for (Problem problem : fails ? judgement.problems() : judgement.warnings()) {
      findings.add(
          new Finding(
              file,
              lines.apply(problem.field()),
              name,
              fails ? "error" : "warning",
              problem.field(),
              problem.message()));
    }
  }

  private void unreadable(String file, int line, String message) {
    findings.add(new Finding(file, line == 0 ? null : line, null, "error", null, message));
  }
}
