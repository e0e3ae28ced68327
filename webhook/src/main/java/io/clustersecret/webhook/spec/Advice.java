package io.clustersecret.webhook.spec;

import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.Scope;
import io.clustersecret.common.model.Selection;
import io.clustersecret.common.model.SkipReason;
import io.clustersecret.common.model.Target;
import io.clustersecret.common.pattern.Match;
import io.clustersecret.common.pattern.PythonPattern;
import io.clustersecret.common.text.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.SortedSet;
import java.util.regex.Pattern;

/** Warnings about the namespaces that a manifest selects, and the preview. No I/O. */
final class Advice {
  private static final int MOST_PATTERNS = 5;

  /**
   * Matches a pattern that ends like a whole name, such as {@code test}. Patterns such as {@code
   * team-} and {@code team.*} are plainly meant as prefixes, and do not match.
   */
  private static final Pattern LOOKS_WHOLE = Pattern.compile("(?s).*(?<!\\\\)[a-z0-9]\\)?");

  private Advice() {}

  static List<String> onRename(Target before, Target after, boolean dryRun) {
    if (before.kind() != after.kind()) {
      return List.of(
          "target.kind: the "
              + before.kind()
              + "s named "
              + before.name()
              + (dryRun ? " would" : " will")
              + " be deleted once the "
              + after.kind()
              + "s named "
              + after.name()
              + " exist");
    }
    if (before.name().equals(after.name())) {
      return List.of();
    }
    return List.of(
        "target.name: the copies named "
            + before.name()
            + (dryRun ? " would" : " will")
            + " be deleted once those named "
            + after.name()
            + " exist");
  }

  /**
   * Warns of matching namespaces that are outside a confined installation. A manifest that selects
   * every namespace means all that the installation can reach, so it gets this warning only in a
   * dry run.
   */
  static List<String> onScope(
      ClusterSecret clusterSecret, Collection<NamespaceView> namespaces, boolean dryRun) {
    Selection selection = clusterSecret.selection();
    Scope scope = clusterSecret.scope();
    boolean selectsAll =
        selection.match() == null && selection.labels().isEmpty() && selection.anyOf().isEmpty();
    if (!scope.isConfined() || (selectsAll && !dryRun)) {
      return List.of();
    }
    List<String> outside = new ArrayList<>();
    for (NamespaceView namespace : namespaces) {
      if (!scope.contains(namespace.name()) && !namespace.isTerminating()) {
        SkipReason objection = selection.objection(clusterSecret.name(), namespace);
        if (objection == SkipReason.PATTERN_TOO_COSTLY) {
          break;
        } else if (objection == null) {
          outside.add(namespace.name());
        }
      }
    }
    return outside.isEmpty()
        ? List.of()
        : List.of(
            "no copy goes to "
                + Text.count(outside.size(), "matching namespace")
                + " ("
                + Text.some(outside)
                + "), since "
                + scope.limitInWords());
  }

  static List<String> onSelection(Selection selection, SortedSet<String> selected) {
    if (List.of().equals(selection.match())) {
      return List.of("matchNamespace: an empty list selects no namespace, now or later");
    }
    if (selected.isEmpty()) {
      return List.of("no namespace is selected now; one that matches later will get a copy");
    }
    List<String> warnings = new ArrayList<>();
    List<String> system =
        selected.stream()
            .filter(name -> name.startsWith("kube-") || name.startsWith("openshift-"))
            .toList();
    if (!system.isEmpty()) {
      warnings.add(
          "system namespaces are selected ("
              + Text.some(system)
              + "); unless they need a copy, add them to avoidNamespaces");
    }
    selection
        .matchLists()
        .forEach((field, patterns) -> warnings.addAll(onLongerNames(field, patterns, selected)));
    return warnings.stream().limit(MOST_PATTERNS).toList();
  }

  private static List<String> onLongerNames(
      String field, List<PythonPattern> patterns, SortedSet<String> selected) {
    List<String> warnings = new ArrayList<>();
    List<String> partly =
        selected.stream()
            .filter(name -> patterns.stream().noneMatch(p -> isMeantFor(p, name)))
            .toList();
    for (int i = 0; i < patterns.size() && warnings.size() < MOST_PATTERNS; i++) {
      PythonPattern pattern = patterns.get(i);
      List<String> longer =
          partly.stream().filter(name -> pattern.match(name) == Match.YES).toList();
      if (!longer.isEmpty()) {
        String source = pattern.source();
        String anchored = (source.contains("|") ? "(?:" + source + ")" : source) + "$";
        warnings.add(
            field
                + "["
                + i
                + "]: "
                + Text.quote(source)
                + " also selects longer names ("
                + Text.some(longer)
                + "); for whole names only, write "
                + Text.quote(anchored));
      }
    }
    return warnings;
  }

  private static boolean isMeantFor(PythonPattern pattern, String name) {
    return pattern.match(name) == Match.YES
        && (pattern.matchesWhole(name) || !LOOKS_WHOLE.matcher(pattern.source()).matches());
  }

  /** Who gains and who loses a copy. A real write mentions only a loss. */
  static List<String> preview(
      SortedSet<String> before, SortedSet<String> after, boolean dryRun, boolean suspended) {
    List<String> gained = after.stream().filter(name -> !before.contains(name)).toList();
    List<String> lost = before.stream().filter(name -> !after.contains(name)).toList();
    String verb = (dryRun ? " would " : " will ");
    String when = suspended ? "once resumed, " : "";
    List<String> warnings = new ArrayList<>();
    if (dryRun && !gained.isEmpty()) {
      warnings.add(
          when
              + Text.count(gained.size(), "namespace")
              + verb
              + "gain a copy: "
              + Text.some(gained));
    }
    if (!lost.isEmpty()) {
      warnings.add(
          when
              + Text.count(lost.size(), "namespace")
              + verb
              + (lost.size() == 1 ? "lose its copy: " : "lose their copies: ")
              + Text.some(lost));
    }
    return warnings;
  }
}
