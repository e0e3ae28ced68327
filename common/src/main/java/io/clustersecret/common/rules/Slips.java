package io.clustersecret.common.rules;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.Selection;
import io.clustersecret.common.model.Stage;
import io.clustersecret.common.pattern.PythonPattern;
import io.clustersecret.common.text.Json;
import io.clustersecret.common.text.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Refuses what is legal, but almost surely a slip of the pen that would share or break a Secret.
 * Only admission and {@code check} apply these rules, and only to what an edit changes, so they
 * never make a stored ClusterSecret invalid.
 */
public final class Slips {
  private static final String LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

  private final ClusterSecret next;
  private final JsonNode manifest;
  private final JsonNode stored;

  /** {@code stored} is a missing node for a new ClusterSecret. It may be invalid. */
  public Slips(ClusterSecret next, JsonNode manifest, JsonNode stored) {
    this.next = next;
    this.manifest = manifest;
    this.stored = stored;
  }

  /** Those that the manifest alone shows. */
  public List<Problem> inManifest() {
    List<Problem> problems = new ArrayList<>();
    Selection selection = next.selection();
    Map<String, List<PythonPattern>> lists = new LinkedHashMap<>(selection.matchLists());
    lists.put(SelectionSlips.AVOID, selection.avoid());
    List<Stage> stages = next.outline().stages();
    for (int i = 0; i < stages.size(); i++) {
      lists.put(
          "rollout.stages[" + i + "].matchNamespace",
          Objects.requireNonNullElse(stages.get(i).selection().match(), List.of()));
    }
    lists.forEach(
        (field, patterns) -> {
          if (changes(field)) {
            problems.addAll(SelectionSlips.emptyPatterns(field, patterns));
          }
        });
    storedSelection()
        .flatMap(old -> SelectionSlips.lastFieldRemoved(old, selection))
        .ifPresent(problems::add);
    problems.addAll(withNamespaces(List.of()));
    problems.addAll(keysWithoutValue());
    if (next.target().immutable()
        && next.rollout() != null
        && (changes("target.immutable") || !stored.path("rollout").isObject())) {
      problems.add(
          new Problem(
              "target.immutable",
              "cannot go with rollout: a kubelet can give a restarted Pod the old data of a replaced immutable copy; remove one of the two"));
    }
    problems.addAll(withInputs(next.namedInputs(), true));
    if (!next.inheritsType()) {
      problems.addAll(withType(next.type()));
    }
    return problems;
  }

  /** {@code selected} are the namespaces that would get a copy now. */
  public List<Problem> withNamespaces(Collection<String> selected) {
    return changes(SelectionSlips.AVOID)
        ? SelectionSlips.futileExclusions(next.selection(), selected)
        : List.of();
  }

  /** Unless {@code all}, a source that was not read may give further keys than {@code inputs}. */
  public List<Problem> withInputs(Set<String> inputs, boolean all) {
    return next.computed().entrySet().stream()
        .filter(
            entry ->
                !manifest
                    .path("computed")
                    .path(entry.getKey())
                    .equals(stored.path("computed").path(entry.getKey())))
        .flatMap(entry -> entry.getValue().templates().stream())
        .filter(template -> template.substitutions().isEmpty())
        .flatMap(template -> OtherSyntax.in(template, inputs, all).limit(1))
        .map(
            slip ->
                new Problem(
                    slip.field(),
                    slip.message() + ". If the text is meant as it is, put it in stringData"))
        .toList();
  }

  /** {@code type} is that of a new copy. */
  public List<Problem> withType(String type) {
    boolean addsAccounts =
        !Json.strings(stored.path("serviceAccounts")).containsAll(next.serviceAccounts());
    return !next.serviceAccounts().isEmpty()
            && !SecretRules.isPullSecret(type)
            && (addsAccounts || changes("type"))
        ? List.of(
            new Problem(
                "serviceAccounts",
                "the kubelet ignores a pull secret of the type "
                    + Text.quote(type)
                    + "; set type: "
                    + SecretRules.DOCKER_CONFIG
                    + ", or remove serviceAccounts"))
        : List.of();
  }

  /** Empty for a new ClusterSecret, and if the stored selection is itself invalid. */
  public Optional<Selection> storedSelection() {
    return stored.isObject()
        ? RolloutRules.parseSelection(RolloutRules.selectionOf(stored))
        : Optional.empty();
  }

  /**
   * Client-side apply takes {@code password:} for an order to remove the key. Only the annotation
   * in which it repeats the author's file still shows the line.
   */
  private List<Problem> keysWithoutValue() {
    if (!stored.isObject()) {
      return List.of();
    }
    JsonNode applied;
    try {
      applied =
          Json.MAPPER.readTree(
              manifest.at("/metadata/annotations").path(LAST_APPLIED).asText("{}"));
    } catch (JsonProcessingException notFromKubectl) {
      return List.of();
    }
    List<Problem> problems = new ArrayList<>();
    for (String field : List.of("data", "stringData")) {
      for (String key : (Iterable<String>) stored.path(field)::fieldNames) {
        if (applied.path(field).path(key).isNull() && !manifest.path(field).has(key)) {
          problems.add(
              new Problem(
                  field + "[" + Text.brief(key) + "]",
                  "has no value, so the copies would lose the key; give one, or if that is meant, remove the line"));
        }
      }
    }
    return problems;
  }

  private boolean changes(String field) {
    String pointer = "/" + field.replace("]", "").replaceAll("[.\\[]", "/");
    return !manifest.at(pointer).equals(stored.at(pointer));
  }
}
