package io.clustersecret.cli.migrate;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.model.LabelRequirement;
import io.clustersecret.common.rules.Syntax;
import io.clustersecret.common.text.Json;
import io.clustersecret.common.text.Text;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Reads the fields of a Kyverno policy. */
final class PolicyFields {
  private PolicyFields() {}

  /**
   * Whether the field says anything. Kyverno stores unused fields as empty objects, such as {@code
   * generate: {clone: {}, cloneList: {}}}.
   */
  static boolean isSet(JsonNode field) {
    if (field.isContainerNode()) {
      return field.isArray()
          ? !field.isEmpty()
          : field.propertyStream().anyMatch(PolicyFields::isSet);
    }
    return !Json.isAbsent(field) && !field.asText().isEmpty();
  }

  /** An annotation narrows a match even if its value is empty. */
  private static boolean isSet(Map.Entry<String, JsonNode> field) {
    return isSet(field.getValue())
        || (field.getKey().equals("annotations") && !field.getValue().isEmpty());
  }

  /** Refuses any other field, since it might narrow who gets a clone. */
  static void allowOnly(JsonNode object, String path, String... known) throws Untranslatable {
    for (Map.Entry<String, JsonNode> field : object.properties()) {
      if (isSet(field) && !List.of(known).contains(field.getKey())) {
        throw new Untranslatable(
            "a ClusterSecret has no equivalent of its " + path + Text.brief(field.getKey()));
      }
    }
  }

  /** The kind in {@code Secret} or {@code v1/Secret}. Another form comes back whole. */
  static String coreKind(String written) {
    return written.replaceFirst("^/?v1/", "");
  }

  /** The pattern for the whole names that a glob matches. */
  static String pattern(String glob) throws Untranslatable {
    if (!glob.matches("[-a-z0-9*?]+")) {
      throw new Untranslatable(Text.quote(glob) + " is neither a namespace's name nor a glob");
    }
    return glob.replace('?', '.').replaceAll("\\*+", ".*") + "$";
  }

  /** Whether a glob might match the name. It errs towards yes. */
  static boolean mayMatch(String glob, String name) {
    String[] literals = glob.split("[*?]", -1);
    return literals.length == 1
        ? glob.equals(name)
        : name.startsWith(literals[0]) && name.endsWith(literals[literals.length - 1]);
  }

  /** Reads a label selector. Kyverno allows globs in {@code matchLabels}. */
  static List<LabelRequirement> selector(JsonNode selector, String path) throws Untranslatable {
    allowOnly(selector, path + ".", "matchLabels", "matchExpressions");
    List<LabelRequirement> labels = new ArrayList<>();
    for (Map.Entry<String, JsonNode> label : selector.path("matchLabels").properties()) {
      String key = checked(Syntax.METADATA_KEY, label.getKey(), path);
      String value = label.getValue().asText();
      if (value.equals("*") || value.equals("?*")) {
        labels.add(new LabelRequirement(key, Set.of(), false));
        if (value.equals("?*")) {
          labels.add(new LabelRequirement(key, Set.of(""), true));
        }
      } else {
        labels.add(
            new LabelRequirement(key, Set.of(checked(Syntax.LABEL_VALUE, value, path)), false));
      }
    }
    for (JsonNode expression : selector.path("matchExpressions")) {
      String operator = expression.path("operator").asText();
      Set<String> values = new HashSet<>();
      for (JsonNode value : expression.path("values")) {
        values.add(checked(Syntax.LABEL_VALUE, value.asText(), path));
      }
      if (!operator.matches(values.isEmpty() ? "Exists|DoesNotExist" : "In|NotIn")) {
        throw new Untranslatable("its " + path + " has an expression that is not valid");
      }
      labels.add(
          new LabelRequirement(
              checked(Syntax.METADATA_KEY, expression.path("key").asText(), path),
              values,
              operator.contains("Not")));
    }
    return labels;
  }

  /** The text, if it is a plain name or value: no variable and no glob. */
  static String checked(Syntax syntax, String text, String path) throws Untranslatable {
    if (text.contains("{{")) {
      throw new Untranslatable("its " + path + " has a variable");
    }
    Optional<String> objection = syntax.objection(Text.quote(text), text);
    if (objection.isPresent()) {
      throw new Untranslatable("in its " + path + ", " + objection.get());
    }
    return text;
  }
}
