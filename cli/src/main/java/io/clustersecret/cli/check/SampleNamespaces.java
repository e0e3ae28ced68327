package io.clustersecret.cli.check;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.model.LabelRequirement;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.Outline;
import io.clustersecret.common.model.Selection;
import io.clustersecret.common.text.Json;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Makes up namespaces that a ClusterSecret selects, from its own patterns and labels. A guess may
 * be rough, because the real selection judges it before it is used.
 */
final class SampleNamespaces {
  static final String NAME_LABEL = "kubernetes.io/metadata.name";
  private static final int MOST_FOR_A_PATTERN = 16;
  private static final int MOST_GROUPS = 30;
  private static final Pattern INNERMOST_GROUP = Pattern.compile("\\((?:\\?[:>])?([^()]*)\\)");
  private static final Pattern COUNTED = Pattern.compile("(.)\\{(\\d{1,2})(,\\d*)?}");
  private static final Pattern NAME = Pattern.compile("[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?");

  private SampleNamespaces() {}

  static List<NamespaceView> of(Outline outline) {
    Selection selection = outline.selection();
    List<NamespaceView> samples = new ArrayList<>();
    for (Selection term : selection.anyOf().isEmpty() ? List.of(selection) : selection.anyOf()) {
      List<LabelRequirement> labels =
          Stream.concat(selection.labels().stream(), term.labels().stream())
              .filter(label -> !label.negated())
              .toList();
      Stream.of(
              Stream.of(selection.match(), term.match())
                  .filter(Objects::nonNull)
                  .flatMap(List::stream)
                  .distinct()
                  .flatMap(pattern -> namesLike(pattern.source())),
              labels.stream()
                  .filter(label -> label.key().equals(NAME_LABEL))
                  .flatMap(label -> label.values().stream().sorted()),
              Stream.of("default", "example"))
          .flatMap(names -> names)
          .filter(NAME.asMatchPredicate())
          .map(name -> namespace(name, labels))
          .filter(namespace -> outline.objection(namespace) == null)
          .forEach(samples::add);
    }
    return samples;
  }

  private static Stream<String> namesLike(String pattern) {
    String plain =
        pattern
            .replaceAll("\\[(\\\\?[^]])[^]]*]", "$1")
            .replace("\\d", "0")
            .replace("\\w", "a")
            .replace('.', 'a')
            .replaceAll("\\\\[AZb]|[\\\\^$*+]", "");
    List<String> texts =
        List.of(
            "("
                + COUNTED
                    .matcher(plain)
                    .replaceAll(
                        counted ->
                            Matcher.quoteReplacement(
                                counted.group(1).repeat(Integer.parseInt(counted.group(2)))))
                + ")");
    for (int i = 0; i < MOST_GROUPS && texts.stream().anyMatch(text -> text.contains("(")); i++) {
      texts =
          texts.stream()
              .flatMap(SampleNamespaces::alternatives)
              .distinct()
              .limit(MOST_FOR_A_PATTERN)
              .toList();
    }
    // A pattern is anchored at the start only, so one that ends in a hyphen is a prefix.
    return texts.stream().map(text -> text.replace("?", "").replaceFirst("-$", "-a"));
  }

  private static Stream<String> alternatives(String text) {
    Matcher group = INNERMOST_GROUP.matcher(text);
    return group.find()
        ? Arrays.stream(group.group(1).split("\\|", -1))
            .map(each -> text.substring(0, group.start()) + each + text.substring(group.end()))
        : Stream.of(text);
  }

  private static NamespaceView namespace(String name, List<LabelRequirement> requirements) {
    ObjectNode namespace = Json.object();
    ObjectNode labels = namespace.putObject("metadata").put("name", name).putObject("labels");
    requirements.forEach(
        label -> labels.put(label.key(), label.values().stream().sorted().findFirst().orElse("")));
    labels.put(NAME_LABEL, name);
    return NamespaceView.of(namespace);
  }
}
