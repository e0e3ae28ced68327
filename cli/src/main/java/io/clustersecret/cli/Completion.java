package io.clustersecret.cli;

import io.clustersecret.cli.kubectl.CommandFailure;
import io.clustersecret.cli.kubectl.Kubectl;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Completes the last word of a command line, in the form that kubectl asks of its plugins. */
final class Completion {
  static final String COMMAND = "__complete";

  /** The last line of an answer tells the shell whether to offer files. */
  private static final String FILES = ":0";

  private static final String NO_FILES = ":4";

  private Completion() {}

  static List<String> of(CommandLine root, Kubectl kubectl, List<String> words) {
    List<String> before = words.subList(0, Math.max(0, words.size() - 1));
    String start = words.isEmpty() ? "" : words.get(words.size() - 1);
    CommandLine command = root;
    for (String word : before) {
      command = command.getSubcommands().getOrDefault(word, command);
    }
    CommandSpec spec = command.getCommandSpec();
    OptionSpec open =
        before.isEmpty() ? null : spec.optionsMap().get(before.get(before.size() - 1));
    if (open != null && open.paramLabel().equals("FILE")) {
      return List.of(FILES);
    }
    // Parse the unfinished line and ignore its errors, so that flags such as --context apply.
    root.getCommandSpec().parser().collectErrors(true);
    command.getCommandSpec().parser().collectErrors(true);
    root.parseArgs(before.toArray(String[]::new));

    List<String> candidates = new ArrayList<>();
    if (open != null && open.arity().min() > 0) {
      if (open.longestName().equals("--namespace")) {
        candidates.addAll(names(kubectl, Paths.NAMESPACES));
      } else if (open.completionCandidates() != null) {
        open.completionCandidates()
            .forEach(value -> candidates.add(value.toLowerCase(Locale.ROOT)));
      }
    } else if (start.startsWith("-")) {
      spec.options().forEach(option -> candidates.add(option.longestName()));
    } else if (spec.positionalParameters().isEmpty()) {
      candidates.addAll(spec.subcommands().keySet());
    } else {
      candidates.addAll(names(kubectl, Paths.CLUSTER_SECRETS));
    }
    return Stream.concat(
            candidates.stream().filter(word -> word.startsWith(start)).sorted(),
            Stream.of(NO_FILES))
        .toList();
  }

  private static List<String> names(Kubectl kubectl, String path) {
    List<String> names = new ArrayList<>();
    try {
      kubectl.forEach(
          Request.get(path).metadataList(),
          "names",
          item -> names.add(item.at("/metadata/name").asText()));
      return names;
    } catch (CommandFailure | ApiFailure unreadable) {
      // An error would garble the user's prompt.
      return List.of();
    }
  }
}
