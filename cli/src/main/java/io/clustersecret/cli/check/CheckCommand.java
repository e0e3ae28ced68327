package io.clustersecret.cli.check;

import io.clustersecret.cli.kubectl.CommandFailure;
import io.clustersecret.cli.kubectl.Kubectl;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code kubectl clustersecret check}. */
@Command(
    name = "check",
    description = {
      "Say whether admission's rules would accept these ClusterSecrets.",
      "With files it needs no cluster. Without, it checks those that are stored."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  kubectl clustersecret check -f registry.yaml",
      "  kubectl clustersecret check -R .",
      "  helm template platform ./chart | kubectl clustersecret check -f -"
    })
public final class CheckCommand implements Callable<Integer> {
  private static final String STANDARD_INPUT = "(standard input)";

  /** {@code found} says that a directory held it, so that it need not be a manifest at all. */
  private record Input(String name, boolean found) {}

  @Option(
      names = {"-f", "--filename"},
      paramLabel = "FILE",
      description =
          "A file, a directory of .yaml, .yml and .json files, or - for standard input. Can be repeated.")
  private List<String> files = new ArrayList<>();

  @Parameters(paramLabel = "FILE", description = "The same as -f.")
  private List<String> arguments = new ArrayList<>();

  @Option(
      names = {"-R", "--recursive"},
      description = "Go into subdirectories too.")
  private boolean recursive;

  private final Kubectl kubectl;
  private final CheckReport report = new CheckReport();
  private final Patches patches = new Patches();
  private final Checker checker = new Checker(report, patches);
  private final Set<Path> seen = new HashSet<>();

  public CheckCommand(Kubectl kubectl) {
    this.kubectl = kubectl;
  }

  @Override
  public Integer call() throws IOException, CommandFailure {
    Kubectl.Format format = kubectl.format();
    if (files.isEmpty() && arguments.isEmpty()) {
      kubectl.forEach(Request.get(Paths.CLUSTER_SECRETS), "ClusterSecrets", checker::checkStored);
    }
    // List everything first, because an overlay's patch may come after its base.
    List<Input> inputs =
        Stream.concat(files.stream(), arguments.stream()).flatMap(this::list).toList();
    inputs.forEach(this::check);

    if (format == Kubectl.Format.json) {
      report.printJson(kubectl.console());
    } else {
      report.print(kubectl.console());
    }
    return report.errors() == 0 ? 0 : 1;
  }

  private Stream<Input> list(String name) {
    try {
      if (name.equals("-") || !Files.isDirectory(Path.of(name))) {
        return Stream.of(new Input(name, false));
      }
      List<Path> found = Directory.filesIn(Path.of(name), recursive);
      if (found.isEmpty()) {
        unreadable(
            name,
            "has no .yaml, .yml or .json file" + (recursive ? "" : "; for subdirectories, add -R"));
      }
      found.stream().filter(Patches::isKustomization).forEach(patches::addFrom);
      return found.stream().map(path -> new Input(path.toString(), true));
    } catch (IOException | InvalidPathException e) {
      // Opening it reports the cause.
      return Stream.of(new Input(name, false));
    }
  }

  private void check(Input input) {
    String name = input.name();
    try {
      if (name.equals("-")) {
        // An empty file is harmless, but empty standard input usually means that the command before
        // the pipe failed.
        if (!read(new Input(STANDARD_INPUT, false), kubectl.console().in()).hasText()) {
          unreadable(STANDARD_INPUT, "is empty");
        }
        return;
      }
      Path path = Path.of(name);
      // A link, or a second argument, may lead to a file again. A pipe has no real path.
      if (Files.isRegularFile(path) && !seen.add(path.toRealPath())) {
        return;
      }
      if (input.found() && patches.contains(path)) {
        report.skipFile(name, "a kustomize patch; pipe kustomize build to check -f -");
        return;
      }
      try (InputStream file = Files.newInputStream(path)) {
        read(input, file);
      }
    } catch (NoSuchFileException | InvalidPathException e) {
      unreadable(name, "does not exist");
    } catch (CharConversionException e) {
      if (input.found()) {
        report.skipFile(name, "not text");
      } else {
        unreadable(name, "is not YAML or JSON text; save it as UTF-8");
      }
    } catch (IOException e) {
      unreadable(name, "cannot be read; check its permissions");
    }
  }

  private Documents read(Input input, InputStream file) throws IOException {
    String name = input.name();
    Documents documents = Documents.read(file, document -> checker.check(name, document));
    if (documents.hidesAKind()) {
      report.skipFile(
          name, "SOPS has encrypted even the kind; decrypt it, and pipe it to check -f -");
    }
    Optional<String> excuse =
        input.found() ? documents.excuse(Directory.isInChart(Path.of(name))) : Optional.empty();
    if (excuse.isPresent()) {
      report.skipFile(name, excuse.get());
    } else {
      for (UnreadableDocument fault : documents.faults()) {
        report.unreadable(new Location(name, fault.line), String.valueOf(fault.getMessage()));
      }
    }
    return documents;
  }

  private void unreadable(String file, String message) {
    report.unreadable(new Location(file, null), message);
  }
}
