package io.clustersecret.webhook.spec;

import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Selection;
import io.clustersecret.common.model.Target;
import io.clustersecret.common.pattern.Match;
import io.clustersecret.common.pattern.PythonPattern;
import io.clustersecret.common.rules.Globs;
import io.clustersecret.common.rules.SecretRules;
import io.clustersecret.common.text.Spelling;
import io.clustersecret.common.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.SortedSet;
import java.util.regex.Pattern;

/** Warnings about what is legal and probably a mistake, and the preview. No I/O. */
final class Advice {
  private static final int MOST_PATTERNS = 5;

  /** Ends as a name would, where {@code team-} and {@code team.*} are plainly meant as prefixes. */
  private static final Pattern LOOKS_WHOLE = Pattern.compile("(?s).*(?<!\\\\)[a-z0-9]\\)?");

  /** Legal, but {@code team-*-qa} does not match team-a-qa. A star at the end does no such harm. */
  private static final Pattern INNER_STAR = Pattern.compile(".*\\*[-a-z0-9].*");

  /** Plain text with a character that no namespace's name has, such as {@code dev, prod}. */
  private static final Pattern NO_NAME = Pattern.compile("(?=.*[A-Z_, ])[-a-zA-Z0-9_, .*^$]+");

  private Advice() {}

  static List<String> onManifest(ClusterSecret clusterSecret) {
    List<String> warnings = new ArrayList<>();
    String type = clusterSecret.type();
    if (type.equalsIgnoreCase(Kind.CONFIG_MAP.toString())) {
      warnings.add(
          "type: the copies will be Secrets of the type "
              + Text.quote(type)
              + "; for ConfigMaps, remove type and write target.kind: ConfigMap");
    } else if (!SecretRules.BUILT_IN_TYPES.contains(type)) {
      SecretRules.BUILT_IN_TYPES.stream()
          .filter(known -> known.endsWith("/" + type))
          .findFirst()
          .or(() -> Spelling.nearest(type, SecretRules.BUILT_IN_TYPES))
          .ifPresent(
              near ->
                  warnings.add(
                      "type: "
                          + Text.quote(type)
                          + " is not one of Kubernetes' own; did you mean \""
                          + near
                          + "\"?"));
    }
    boolean docker =
        type.equals(SecretRules.DOCKER_CONFIG) || type.equals(SecretRules.LEGACY_DOCKER_CONFIG);
    if (!docker && !clusterSecret.serviceAccounts().isEmpty()) {
      warnings.add(
          "serviceAccounts: the kubelet ignores a pull secret of this type; set type: "
              + SecretRules.DOCKER_CONFIG);
    }
    boolean takesNothing =
        clusterSecret.sources().stream().allMatch(source -> List.of().equals(source.keys()));
    if (takesNothing
        && clusterSecret.inline().keys().isEmpty()
        && clusterSecret.computed().isEmpty()) {
      warnings.add("data: there are no keys, so the copies will be empty");
    }
    Selection selection = clusterSecret.selection();
    warnings.addAll(
        onPatterns("matchNamespace", Objects.requireNonNullElse(selection.match(), List.of())));
    warnings.addAll(onPatterns("avoidNamespaces", selection.avoid()));
    return warnings;
  }

  /** Patterns that match less than they seem to. In avoidNamespaces, nothing else would show it. */
  private static List<String> onPatterns(String field, List<PythonPattern> patterns) {
    List<String> warnings = new ArrayList<>();
    for (int i = 0; i < patterns.size() && warnings.size() < MOST_PATTERNS; i++) {
      String source = patterns.get(i).source();
      String subject = field + "[" + i + "]: " + Text.quote(source);
      if (Globs.isGlob(source) && INNER_STAR.matcher(source).matches()) {
        warnings.add(
            subject
                + " is read as a regular expression, where \"*\" repeats the character before it; for any text, write "
                + Text.quote(Globs.toRegex(source)));
      } else if (NO_NAME.matcher(source).matches()) {
        warnings.add(
            subject
                + " has a capital, \"_\", a comma or a space, which no namespace's name has; give each name as an item of its own, in lower case");
      }
    }
    return warnings;
  }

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
    List<PythonPattern> patterns = Objects.requireNonNullElse(selection.match(), List.of());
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
            "matchNamespace["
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
