package io.clustersecret.cli.migrate;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.LabelRequirement;
import io.clustersecret.common.model.ObjectName;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.rules.Syntax;
import io.clustersecret.common.text.Json;
import io.clustersecret.common.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A generate rule of a ClusterPolicy, which puts Secrets or ConfigMaps into the namespaces that
 * trigger it. No I/O.
 */
record KyvernoRule(
    String policy, String name, ReplicatedNamespaces reach, boolean synchronize, Generated output) {
  private static final Pattern TRIGGERS_NAME =
      Pattern.compile("\\{\\{\\s*request\\.object\\.metadata\\.name\\s*}}");

  /** Kyverno's variables and references, escaped or not. */
  private static final Pattern SUBSTITUTED = Pattern.compile("\\{\\{|\\$\\(.[^ ]*\\)");

  /** What the rule generates. */
  sealed interface Generated {}

  /** From {@code clone} or {@code data}. */
  record One(ObjectName target, Replication.Origin origin) implements Generated {}

  /** From {@code cloneList}. */
  record Many(List<Kind> kinds, String namespace, List<LabelRequirement> labels)
      implements Generated {}

  static KyvernoRule of(JsonNode policy, JsonNode rule) throws Untranslatable {
    JsonNode generate = rule.path("generate");
    PolicyFields.allowOnly(
        generate,
        "generate.",
        "apiVersion",
        "kind",
        "name",
        "namespace",
        "clone",
        "cloneList",
        "data",
        "synchronize",
        "generateExisting",
        "orphanDownstreamOnPolicyDelete");
    Generated output = output(generate);
    ReplicatedNamespaces reach = KyvernoMatch.of(rule);
    if (!TRIGGERS_NAME.matcher(generate.path("namespace").asText()).matches()) {
      throw new Untranslatable("its generate.namespace is not {{request.object.metadata.name}}");
    }
    PolicyFields.allowOnly(
        rule,
        "",
        "name",
        "match",
        "exclude",
        "generate",
        "skipBackgroundRequests",
        "reportProperties");
    checkSettings(policy.path("spec"), rule);
    // Kyverno puts both names into labels, so with any other name it can make no clone.
    return new KyvernoRule(
        PolicyFields.checked(
            Syntax.LABEL_VALUE, policy.at("/metadata/name").asText(), "policy's name"),
        PolicyFields.checked(Syntax.LABEL_VALUE, rule.path("name").asText(), "name"),
        reach,
        generate.path("synchronize").asBoolean(),
        output);
  }

  /** Refuses the settings of a policy that keep a matching namespace from getting a clone. */
  private static void checkSettings(JsonNode spec, JsonNode rule) throws Untranslatable {
    if (!spec.path("admission").asBoolean(true)) {
      throw new Untranslatable("its policy has admission: false, so new namespaces get no clone");
    }
    if (spec.path("applyRules").asText().equals("One") && !spec.at("/rules/0").equals(rule)) {
      throw new Untranslatable(
          "its policy has applyRules: One, so an earlier rule may stand in for it");
    }
    PolicyFields.allowOnly(
        spec.path("webhookConfiguration"),
        "policy's webhookConfiguration.",
        "failurePolicy",
        "timeoutSeconds");
  }

  private static Generated output(JsonNode generate) throws Untranslatable {
    JsonNode clone = generate.path("clone");
    JsonNode list = generate.path("cloneList");
    JsonNode data = generate.path("data");
    if (Stream.of(clone, list, data).filter(PolicyFields::isSet).count() != 1) {
      throw new Untranslatable("it does not have exactly one of clone, cloneList and data");
    }
    if (PolicyFields.isSet(list)) {
      return many(list);
    }
    String version = generate.path("apiVersion").asText("");
    Kind kind = kind((version.isEmpty() ? "" : version + "/") + generate.path("kind").asText());
    ObjectName target =
        new ObjectName(
            kind,
            PolicyFields.checked(Syntax.NAME, generate.path("name").asText(), "generate.name"));
    if (PolicyFields.isSet(data)) {
      return new One(target, inline(kind, data));
    }
    PolicyFields.allowOnly(clone, "generate.clone.", "namespace", "name");
    Place source =
        new Place(
            kind,
            PolicyFields.checked(
                Syntax.NAMESPACE, clone.path("namespace").asText(), "generate.clone.namespace"),
            PolicyFields.checked(Syntax.NAME, clone.path("name").asText(), "generate.clone.name"));
    return new One(target, new Replication.Origin.Stored(source));
  }

  private static Many many(JsonNode list) throws Untranslatable {
    String path = "generate.cloneList.";
    PolicyFields.allowOnly(list, path, "namespace", "kinds", "selector");
    List<Kind> kinds = new ArrayList<>();
    for (String kind : Json.strings(list.path("kinds"))) {
      kinds.add(kind(kind));
    }
    // Kyverno sends this selector to the API server, which knows no globs.
    for (JsonNode value : list.at("/selector/matchLabels")) {
      PolicyFields.checked(Syntax.LABEL_VALUE, value.asText(), path + "selector");
    }
    return new Many(
        kinds.stream().distinct().toList(),
        PolicyFields.checked(Syntax.NAMESPACE, list.path("namespace").asText(), path + "namespace"),
        PolicyFields.selector(list.path("selector"), path + "selector"));
  }

  private static Replication.Origin inline(Kind kind, JsonNode data) throws Untranslatable {
    if (isSubstituted(data)) {
      throw new Untranslatable("its generate.data has a variable or a reference");
    }
    if (!data.isObject() || !data.path("kind").asText(kind.toString()).equals(kind.toString())) {
      throw new Untranslatable("its generate.data is not a " + kind);
    }
    String path = "generate.data.";
    if (kind == Kind.SECRET) {
      PolicyFields.allowOnly(
          data, path, "apiVersion", "kind", "metadata", "immutable", "type", "data", "stringData");
    } else {
      PolicyFields.allowOnly(
          data, path, "apiVersion", "kind", "metadata", "immutable", "data", "binaryData");
    }
    // Kyverno overwrites the name and the namespace.
    PolicyFields.allowOnly(
        data.path("metadata"), path + "metadata.", "name", "namespace", "labels", "annotations");
    return new Replication.Origin.Inline(data);
  }

  private static boolean isSubstituted(JsonNode node) {
    return SUBSTITUTED.matcher(node.asText()).find()
        || node.propertyStream().anyMatch(field -> SUBSTITUTED.matcher(field.getKey()).find())
        || node.valueStream().anyMatch(KyvernoRule::isSubstituted);
  }

  private static Kind kind(String written) throws Untranslatable {
    return Kind.named(PolicyFields.coreKind(written))
        .orElseThrow(
            () ->
                new Untranslatable(
                    "it generates "
                        + Text.quote(written)
                        + ", and a ClusterSecret only Secrets and ConfigMaps"));
  }
}
