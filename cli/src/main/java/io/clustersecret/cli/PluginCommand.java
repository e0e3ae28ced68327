package io.clustersecret.cli;

import static java.util.Objects.requireNonNull;

import io.clustersecret.cli.check.CheckCommand;
import io.clustersecret.cli.holders.HoldersCommand;
import io.clustersecret.cli.kubectl.CommandFailure;
import io.clustersecret.cli.kubectl.Console;
import io.clustersecret.cli.kubectl.Kubectl;
import io.clustersecret.cli.migrate.ImportCommand;
import io.clustersecret.cli.rollout.RolloutCommand;
import io.clustersecret.cli.why.WhyCommand;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.process.Launcher;
import io.clustersecret.common.process.Logging;
import io.clustersecret.common.process.Version;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** What {@code kubectl clustersecret} runs. */
@Command(
    name = "kubectl clustersecret",
    description = "Checks, explains and follows ClusterSecrets. It never prints a value.",
    synopsisSubcommandLabel = "COMMAND",
    versionProvider = Version.class,
    footerHeading = "%nExamples:%n",
    footer = {
      "  kubectl clustersecret check -f manifests/",
      "  kubectl clustersecret why registry -n team-a",
      "  kubectl clustersecret rollout status registry",
      "",
      "It exits with 1 if a check or a command fails, and with 2 for wrong usage."
    })
public final class PluginCommand {
  @Mixin private final Kubectl kubectl;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(names = "--version", versionHelp = true, description = "Show the version.")
  boolean version;

  private PluginCommand(Kubectl kubectl) {
    this.kubectl = kubectl;
  }

  public static void main(String[] arguments) {
    Launcher.configureJdk();
    Logging.configure(Logging.Level.ERROR, Logging.Format.TEXT);
    System.exit(run(new Kubectl(Console.ofProcess()), arguments));
  }

  /** Returns the exit code. */
  public static int run(Kubectl kubectl, String... arguments) {
    CommandLine line =
        new PluginCommand(kubectl).commandLine(arguments.length == 0 ? "" : arguments[0]);
    if (arguments.length > 0 && arguments[0].equals(Completion.COMMAND)) {
      Completion.of(line, kubectl, List.of(arguments).subList(1, arguments.length))
          .forEach(kubectl.console()::print);
      return 0;
    }
    return arguments.length == 0 ? line.execute("--help") : line.execute(arguments);
  }

  /**
   * Only the one that is named, if one is, since reading every command's options slows the start.
   */
  private List<Object> subcommandsFor(String firstWord) {
    List<Object> all =
        List.of(
            new CheckCommand(kubectl),
            new WhyCommand(kubectl),
            new HoldersCommand(kubectl),
            new RolloutCommand(kubectl),
            new ImportCommand(kubectl));
    List<Object> named =
        all.stream()
            .filter(
                each ->
                    requireNonNull(each.getClass().getAnnotation(Command.class))
                        .name()
                        .equals(firstWord))
            .toList();
    return named.isEmpty() ? all : named;
  }

  private CommandLine commandLine(String firstWord) {
    Console console = kubectl.console();
    CommandLine line = new CommandLine(this);
    subcommandsFor(firstWord).forEach(line::addSubcommand);
    return line.setOut(console.out())
        .setErr(console.err())
        .setColorScheme(
            CommandLine.Help.defaultColorScheme(
                console.colour() ? CommandLine.Help.Ansi.ON : CommandLine.Help.Ansi.OFF))
        .setExpandAtFiles(false)
        .setOverwrittenOptionsAllowed(true)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .registerConverter(Duration.class, Launcher::duration)
        .setParameterExceptionHandler(
            (error, arguments) -> {
              console.note("error: " + error.getMessage());
              console.note(
                  "See '" + error.getCommandLine().getCommandSpec().qualifiedName() + " --help'.");
              return CommandLine.ExitCode.USAGE;
            })
        .setExecutionExceptionHandler(
            (error, command, parsed) -> {
              // Another exception's message could quote what was being read.
              console.note(
                  "error: "
                      + (error instanceof CommandFailure || error instanceof ApiFailure
                          ? error.getMessage()
                          : "unexpected "
                              + error.getClass().getName()
                              + " at "
                              + Stream.of(error.getStackTrace()).limit(3).toList()));
              return 1;
            });
  }
}
