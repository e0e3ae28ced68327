package io.clustersecret.common.rules;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.SecretData;
import io.clustersecret.common.model.Section;
import io.clustersecret.common.model.Source;
import io.clustersecret.common.pki.PrivateKeyScan;
import io.clustersecret.common.text.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What a copy that is a ConfigMap may have. More people can read one than a Secret. */
final class ConfigMapRules {

  /**
   * 2.5 MiB. The API server accepts a request of 3 MiB, and the copy's metadata needs some of that.
   */
  private static final int MAX_ESCAPED_BYTES = 5 << 19;

  private ConfigMapRules() {}

  /** For a field that asks for a ConfigMap, as a source or as the copies. */
  static void requireEnabled(Field field, Settings settings) {
    if (!settings.configMaps()) {
      field.reject(
          "this installation has ConfigMaps switched off; use a Secret, or set the chart's configMaps to true");
    }
  }

  static void checkManifest(Field root, List<Source> sources, Settings settings) {
    Field target = root.get("target");
    requireEnabled(target.get("kind"), settings);
    if (root.get("type").isPresent()) {
      root.get("type").reject("a ConfigMap has no type; remove the field");
    }
    if (!root.get("serviceAccounts").node().isEmpty()) {
      root.get("serviceAccounts").reject("a ConfigMap cannot be a pull secret; remove the field");
    }
    if (!target.get("keys").isPresent()) {
      sources.stream()
          .map(Source::place)
          .filter(place -> place.kind() == Kind.SECRET)
          .findFirst()
          .ifPresent(
              secret ->
                  target
                      .get("keys")
                      .reject(
                          "is missing, so all of "
                              + secret.inWords()
                              + " would go into ConfigMaps, which more people may read; list the keys that may go"));
    }
  }

  /** The private keys that would reach the copies, as they are or through a template. */
  static List<Problem> privateKeys(
      ClusterSecret clusterSecret, SecretData inputs, SecretData output) {
    String never = " holds a private key, which is never written to a ConfigMap";
    Map<String, Boolean> scanned = new HashMap<>();
    Map<String, Problem> problems = new TreeMap<>();
    // Check the templates' inputs too, because a function such as base64 would hide a private key
    // in the result.
    Output.wanted(clusterSecret)
        .forEach(
            (key, recipe) ->
                recipe.templates().stream()
                    .flatMap(template -> template.uses().stream())
                    .filter(
                        use ->
                            scanned.computeIfAbsent(
                                use.key(), input -> isPrivateKey(inputs.get(input))))
                    .findFirst()
                    .ifPresent(
                        use -> problems.put(key, new Problem(use.field(), use.inWords() + never))));
    output.forEach(
        (key, value) -> {
          if (isPrivateKey(value)) {
            problems.putIfAbsent(
                key,
                new Problem(
                    clusterSecret.target().keys() == null ? "data" : "target.keys",
                    "the key "
                        + Text.quote(key)
                        + never
                        + "; leave it out, or make the copies Secrets"));
          }
        });
    return List.copyOf(problems.values());
  }

  /** Text is sent as JSON, in which a control character takes six bytes. */
  static List<Problem> checkEscapedSize(SecretData data) {
    SecretData text = Kind.CONFIG_MAP.split(data).getOrDefault(Section.TEXT_DATA, SecretData.EMPTY);
    long size = (data.size() - text.size()) * 4 / 3;
    for (String key : text.keys()) {
      for (byte each : requireNonNull(text.get(key))) {
        boolean twoBytes =
            each == '"' || each == '\\' || each == '\n' || each == '\r' || each == '\t';
        size += twoBytes ? 2 : Byte.toUnsignedInt(each) < ' ' ? 6 : 1;
      }
    }
    return size <= MAX_ESCAPED_BYTES
        ? List.of()
        : List.of(
            new Problem(
                "data",
                "has too many control characters for Kubernetes to take it as a ConfigMap; make the copies Secrets"));
  }

  private static boolean isPrivateKey(byte @Nullable [] value) {
    return value != null && PrivateKeyScan.findsKeyIn(value);
  }
}
