package io.clustersecret.e2e.chart;

import io.clustersecret.e2e.harness.TlsPairs;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** ClusterSecrets that together reach the limits of docs/admission.md. It creates their sources. */
final class LargestManifests {
  private static final int MEBIBYTE = 1 << 20;

  private final PodCluster cluster;
  private final String team;
  private final String vault;

  /** Each ClusterSecret selects this one namespace. */
  LargestManifests(PodCluster cluster, String team) {
    this.cluster = cluster;
    this.team = team;
    vault = cluster.createNamespace("vault");
  }

  /** Their fields, by name. */
  Map<String, Map<String, Object>> all() {
    Map<String, Map<String, Object>> all = new TreeMap<>();
    all.put("data", Map.of("stringData", Map.of("blob", "x".repeat(MEBIBYTE))));
    all.put("keys", Map.of("stringData", entries(10_000, "x".repeat(104))));
    all.put("selection", selection());
    all.put(
        "large-sources",
        Map.of("sources", sources("large", Map.of("blob", "x".repeat(MEBIBYTE)), Map.of())));
    all.put("wide-sources", wideSources());
    all.put(
        "source-keys",
        Map.of("sources", heaviestSources(), "target", Map.of("keys", List.of(longKey(0)))));
    cluster.putSecret(vault, "widest", entries(50_000, "x"));
    all.put("copy-keys", Map.of("sources", List.of(source("widest", Map.of()))));
    all.put("templates", templates());
    all.put("bundles", bundles());
    all.put("stages", stages());
    all.put(
        "annotations",
        Map.of(
            "stringData",
            Map.of("a", "b"),
            "target",
            Map.of("annotations", entries(250, "x".repeat(1019)))));
    all.put(
        "accounts",
        Map.of(
            "type",
            "kubernetes.io/dockerconfigjson",
            "stringData",
            Map.of(".dockerconfigjson", "{}"),
            "serviceAccounts",
            names(500)));
    // A control character takes six bytes of JSON.
    cluster.putSecret(vault, "controls", Map.of("text", "\1".repeat(5 * MEBIBYTE / 12 - 1000)));
    all.put(
        "config-map",
        Map.of(
            "sources",
            List.of(source("controls", Map.of())),
            "target",
            Map.of("kind", "ConfigMap", "keys", List.of("text"))));
    all.replaceAll((name, fields) -> with(Map.of("matchNamespace", List.of(team)), fields));
    return all;
  }

  private Map<String, Object> selection() {
    // Not plain text, so that each needs a matcher.
    List<String> patterns = IntStream.range(0, 500).mapToObj(i -> ".*%038d".formatted(i)).toList();
    List<Object> expressions = new ArrayList<>();
    // With more values, the review of an edit would be past its limit of tokens.
    for (String key : names(500)) {
      expressions.add(
          Map.of(
              "key",
              key,
              "operator",
              "NotIn",
              "values",
              names(expressions.size() < 170 ? 500 : 1)));
    }
    return Map.of(
        "stringData",
        Map.of("a", "b"),
        "avoidNamespaces",
        patterns,
        "namespaceSelector",
        Map.of("matchExpressions", expressions),
        "anyOf",
        Collections.nCopies(16, Map.of("matchNamespace", List.of(team, "x".repeat(1000)))));
  }

  private Map<String, Object> wideSources() {
    List<String> keys = names(1000);
    return Map.of(
        "sources",
        sources("wide", entries(1000, "x".repeat(1000)), Map.of("keys", keys)),
        "target",
        Map.of("keys", keys),
        "safeguards",
        Map.of("requiredKeys", keys, "allowEmpty", keys));
  }

  /** Nearly 50,000 distinct keys of the greatest length, and 32 MiB. */
  private List<Map<String, Object>> heaviestSources() {
    List<Map<String, Object>> sources = new ArrayList<>();
    for (int i = 0; i < 32; i++) {
      cluster.putSecret(
          vault,
          "heavy" + i,
          IntStream.range(1562 * i, 1562 * (i + 1))
              .boxed()
              .collect(Collectors.toMap(LargestManifests::longKey, key -> "x".repeat(671))));
      sources.add(source("heavy" + i, Map.of()));
    }
    return sources;
  }

  private static String longKey(int number) {
    return "%0253d".formatted(number);
  }

  /** 1,000 substitutions with 8 functions each, which process about 30 MiB. */
  private static Map<String, Object> templates() {
    String template = ("$(in" + " | trim".repeat(8) + ")").repeat(10);
    return Map.of(
        "stringData",
        Map.of("in", " ".repeat(20_000) + "x".repeat(1000)),
        "computed",
        entries(100, Map.of("template", template)));
  }

  private Map<String, Object> bundles() {
    Map<String, String> certificates = new HashMap<>();
    names(100)
        .forEach(key -> certificates.put(key, TlsPairs.issuedAt(Instant.now()).get("tls.crt")));
    Map<String, Object> from = Map.of("from", names(100), "retain", "24h");
    return Map.of(
        "stringData",
        certificates,
        "computed",
        Map.of("bundle.pem", Map.of("bundle", from), "trust.p12", Map.of("truststore", from)));
  }

  /** Ten stages, and nearly 64 KiB of selection. */
  private Map<String, Object> stages() {
    List<Object> stages =
        names(10).stream()
            .<Object>map(
                name -> Map.of("name", name, "wait", "0s", "matchNamespace", List.of(name + "$")))
            .toList();
    List<String> values = IntStream.range(0, 480).mapToObj(i -> "%063d".formatted(i)).toList();
    return Map.of(
        "stringData",
        Map.of("blob", "x".repeat(MEBIBYTE)),
        "namespaceSelector",
        Map.of(
            "matchExpressions",
            Collections.nCopies(2, Map.of("key", "a", "operator", "NotIn", "values", values))),
        "rollout",
        Map.of("restart", "All", "maxRestarts", 1000, "stages", stages));
  }

  private List<Map<String, Object>> sources(
      String prefix, Map<String, String> values, Map<String, Object> more) {
    List<Map<String, Object>> sources = new ArrayList<>();
    for (int i = 0; i < 32; i++) {
      cluster.putSecret(vault, prefix + i, values);
      sources.add(source(prefix + i, more));
    }
    return sources;
  }

  private Map<String, Object> source(String name, Map<String, Object> more) {
    return with(Map.of("secretRef", Map.of("namespace", vault, "name", name)), more);
  }

  private static Map<String, Object> with(Map<String, Object> fields, Map<String, Object> more) {
    Map<String, Object> both = new HashMap<>(fields);
    both.putAll(more);
    return both;
  }

  private static List<String> names(int count) {
    return IntStream.range(0, count).mapToObj(i -> "k" + i).toList();
  }

  private static <T> Map<String, T> entries(int count, T value) {
    return names(count).stream().collect(Collectors.toMap(key -> key, key -> value));
  }
}
