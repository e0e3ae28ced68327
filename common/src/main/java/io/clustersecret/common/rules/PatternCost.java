package io.clustersecret.common.rules;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.pattern.InvalidPatternException;
import io.clustersecret.common.pattern.Match;
import io.clustersecret.common.pattern.PythonPattern;
import io.clustersecret.common.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Refuses patterns that backtrack without end, before they meet a namespace that sets them off. */
public final class PatternCost {
  /**
   * Names of the greatest length, in shapes that make nested repeats backtrack most. With more
   * hyphens, a reasonable pattern such as {@code .*-.*-.*-prod} would be refused.
   */
  private static final List<String> PROBES =
      List.of("a".repeat(61) + "-0", "0".repeat(61) + "-a", "aaa-".repeat(15) + "aa0");

  /**
   * Each costly pattern takes some milliseconds to find, so a long list is not searched to its end.
   */
  private static final int MOST_REPORTED = 10;

  private PatternCost() {}

  /**
   * Tries each pattern on the probes, and on these names. It reads the manifest itself, so that a
   * costly pattern is reported together with whatever else is wrong.
   *
   * @param known the manifest's other problems; their fields are left out
   */
  public static List<Problem> check(JsonNode manifest, List<Problem> known, List<String> names)
      throws InterruptedException {
    List<String> subjects = Stream.concat(names.stream(), PROBES.stream()).toList();
    Set<String> refused = known.stream().map(Problem::field).collect(Collectors.toSet());
    List<Problem> problems = new ArrayList<>();
    for (var named : patternLists(manifest, refused).entrySet()) {
      String list = named.getKey();
      int size = refused.contains(list) ? 0 : named.getValue().size();
      for (int i = 0; i < size && problems.size() < MOST_REPORTED; i++) {
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
        String field = list + "[" + i + "]";
        String source = named.getValue().path(i).asText();
        if (!refused.contains(field) && isCostly(source, subjects)) {
          problems.add(
              new Problem(
                  field,
                  Text.quote(source)
                      + " takes too many steps on a long name; avoid a repeat inside a repeat, and many \".*\" in a row"));
        }
      }
    }
    return problems;
  }

  /** Each list of patterns in the manifest, by its field's path. */
  private static Map<String, JsonNode> patternLists(JsonNode manifest, Set<String> refused) {
    Map<String, JsonNode> lists = new LinkedHashMap<>();
    List.of("matchNamespace", "avoidNamespaces")
        .forEach(list -> lists.put(list, manifest.path(list)));
    for (String list : List.of("anyOf", "rollout.stages")) {
      JsonNode items = manifest.at("/" + list.replace('.', '/'));
      for (int i = 0; i < items.size() && !refused.contains(list); i++) {
        lists.put(list + "[" + i + "].matchNamespace", items.path(i).path("matchNamespace"));
      }
    }
    return lists;
  }

  private static boolean isCostly(String source, List<String> names) {
    try {
      PythonPattern pattern = PythonPattern.compile(source);
      return names.stream().anyMatch(name -> pattern.match(name) == Match.TOO_COSTLY);
    } catch (InvalidPatternException refusedByTheRules) {
      return false;
    }
  }
}
