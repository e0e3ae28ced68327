package io.clustersecret.common.rules;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.computed.Computed;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.ConflictPolicy;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Policies;
import io.clustersecret.common.model.Selection;
import io.clustersecret.common.model.Source;
import io.clustersecret.common.model.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Turns a manifest into a {@link ClusterSecret}, or into every problem that it has. */
public final class ClusterSecretParser {
  static final List<String> FIELDS =
      List.of(
          "matchNamespace",
          "avoidNamespaces",
          "namespaceSelector",
          "anyOf",
          "type",
          "data",
          "stringData",
          "sources",
          "computed",
          "target",
          "serviceAccounts",
          "conflictPolicy",
          "deletionPolicy",
          "missingSourcePolicy",
          "suspend",
          "safeguards",
          "rollout");

  /** The fields that Kubernetes and the controller fill in. */
  public static final List<String> ENVELOPE = List.of("apiVersion", "kind", "metadata", "status");

  private static final int MAX_SERVICE_ACCOUNTS = 500;

  private ClusterSecretParser() {}

  public static ParseResult parse(JsonNode manifest, Settings settings) {
    List<Problem> problems = new ArrayList<>();
    Field root = new Field("", manifest, problems);
    root.isObjectOf(Stream.concat(FIELDS.stream(), ENVELOPE.stream()).toArray(String[]::new));
    String name = manifest.at("/metadata/name").asText("");
    Selection selection = SelectionRules.read(root);
    Kind kind = TargetRules.kind(root.get("target").get("kind"));
    String type = kind == Kind.SECRET ? type(root.get("type")) : "";
    DataRules data = new DataRules(root, kind, settings, problems);
    Map<String, Computed> computed = ComputedRules.read(root.get("computed"));
    data.checkAgainst(type, computed.keySet());
    Target target =
        TargetRules.read(root.get("target"), kind, name, PassedOn.of(manifest, settings));
    if (kind == Kind.CONFIG_MAP) {
      ConfigMapRules.checkManifest(root, data.sources(), settings);
    }
    if (target.keys() != null) {
      SecretRules.checkTargetKeys(type, target.keys(), root.get("target").get("keys"));
    }
    Set<String> inputs = computed.isEmpty() && target.keys() == null ? null : data.keys();
    if (inputs != null) {
      problems.addAll(MissingKeys.find(inputs, computed, target.keys()));
    }
    ClusterSecret clusterSecret =
        new ClusterSecret(
            name,
            selection,
            type,
            !root.get("type").node().asText("").isEmpty(),
            data.inline(),
            data.sources(),
            computed,
            target,
            serviceAccounts(root.get("serviceAccounts"), settings),
            new Policies(
                root.get("conflictPolicy")
                    .policy(
                        settings.replaceExisting() ? ConflictPolicy.Replace : ConflictPolicy.Skip),
                root.get("deletionPolicy").choice("Delete", "Orphan"),
                root.get("missingSourcePolicy").choice("Keep", "Delete"),
                root.get("suspend").flag()),
            SafeguardRules.read(root.get("safeguards"), name, target),
            RolloutRules.read(root, settings),
            settings.scope());
    return new ParseResult(clusterSecret, List.copyOf(problems));
  }

  /** The problem with a source that the ClusterSecret itself wrote. */
  public static Problem ownCopy(Source source) {
    return new Problem(
        source.field(),
        source.place().inWords()
            + " is this ClusterSecret's own copy; name the "
            + source.place().kind()
            + " that the data comes from");
  }

  private static String type(Field field) {
    String type = field.text().filter(text -> !text.isEmpty()).orElse(SecretRules.OPAQUE);
    if (SecretRules.REFUSED_TYPES.contains(type)) {
      field.reject(
          type
              + " is refused, because copying it would mint credentials; to share the bytes, use Opaque");
    }
    return type;
  }

  private static List<String> serviceAccounts(Field field, Settings settings) {
    List<Field> items = field.items(MAX_SERVICE_ACCOUNTS);
    if (!items.isEmpty() && !settings.pullSecrets()) {
      field.reject(
          "this installation has pull secrets switched off; remove the field, or set the chart's"
              + " pullSecrets to true");
    }
    return items.stream()
        .flatMap(
            item ->
                item.node().asText().equals("*") ? Stream.of("*") : Syntax.NAME.read(item).stream())
        .toList();
  }
}
