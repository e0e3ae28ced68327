package io.clustersecret.common.model;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import io.clustersecret.common.text.Json;
import io.clustersecret.common.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A ServiceAccount's {@code imagePullSecrets}, and our record of those that we added.
 *
 * @param added for each Secret that we named there, the ClusterSecret that asked for it
 */
public record PullSecretEntries(List<String> names, Map<String, String> added) {

  /**
   * The annotation by which the controller asks the webhook for exactly these entries. The webhook
   * takes it out. Its second slash makes it invalid, so if the webhook is down, Kubernetes refuses
   * the request and nothing is stored.
   */
  public static final String WANTED = Marks.PULL_SECRETS + "/wanted";

  public static PullSecretEntries of(JsonNode serviceAccount) {
    List<String> names = new ArrayList<>();
    serviceAccount.path("imagePullSecrets").forEach(e -> names.add(e.path("name").asText("")));
    JsonNode mark = serviceAccount.at("/metadata/annotations").path(Marks.PULL_SECRETS);
    return new PullSecretEntries(List.copyOf(names), parse(mark));
  }

  /** What {@link #WANTED} asks for; null if the ServiceAccount does not have it. */
  public static @Nullable Map<String, String> askedFor(JsonNode serviceAccount) {
    JsonNode wanted = serviceAccount.at("/metadata/annotations").get(WANTED);
    return wanted == null ? null : parse(wanted);
  }

  private static Map<String, String> parse(JsonNode mark) {
    Map<String, String> added = new HashMap<>();
    for (String item : Text.commaSeparated(mark.asText(""))) {
      int equals = item.indexOf('=');
      if (equals > 0 && Marks.isName(item.substring(equals + 1))) {
        added.put(item.substring(0, equals), item.substring(equals + 1));
      }
    }
    return Map.copyOf(added);
  }

  /**
   * Adds the wanted entries, and removes those that we added and no longer want. Other entries keep
   * their order. We do not record an entry that was there already, so we never remove it.
   *
   * @param wanted for each Secret, the ClusterSecret that asks for it
   */
  public PullSecretEntries with(Map<String, String> wanted) {
    List<String> next = new ArrayList<>(names);
    next.removeIf(name -> added.containsKey(name) && !wanted.containsKey(name));
    Map<String, String> ours = new HashMap<>();
    new TreeMap<>(wanted)
        .forEach(
            (name, owner) -> {
              boolean missing = !next.contains(name);
              if (missing) {
                next.add(name);
              }
              if (missing || added.containsKey(name)) {
                ours.put(name, owner);
              }
            });
    return new PullSecretEntries(List.copyOf(next), Map.copyOf(ours));
  }

  /** The value of the annotation; null when there is to be none. */
  public @Nullable String mark() {
    if (added.isEmpty()) {
      return null;
    }
    return added.entrySet().stream()
        .map(entry -> entry.getKey() + "=" + entry.getValue())
        .sorted()
        .collect(Collectors.joining(","));
  }

  /** The value of {@code imagePullSecrets}. */
  public ArrayNode references() {
    ArrayNode references = Json.array();
    names.forEach(name -> references.addObject().put("name", name));
    return references;
  }
}
