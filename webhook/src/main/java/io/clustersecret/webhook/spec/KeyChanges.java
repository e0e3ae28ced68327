package io.clustersecret.webhook.spec;

import io.clustersecret.common.text.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/** The preview of the keys that the copies gain and lose. No I/O. */
final class KeyChanges {
  /** Enough that a private key is not hidden among "and 3 more". */
  private static final int MOST_NAMED = 30;

  private KeyChanges() {}

  /** As with namespaces, a real write mentions only a loss. */
  static List<String> between(Set<String> before, Set<String> after, boolean dryRun) {
    List<String> gained = after.stream().filter(key -> !before.contains(key)).toList();
    List<String> lost = before.stream().filter(key -> !after.contains(key)).toList();
    List<String> warnings = new ArrayList<>();
    if (dryRun && !gained.isEmpty()) {
      warnings.add("the copies would gain " + named(gained));
    }
    if (!lost.isEmpty()) {
      warnings.add("the copies " + (dryRun ? "would" : "will") + " lose " + named(lost));
    }
    return warnings;
  }

  /** For a dry run that makes new copies, or whose present keys are unknown. */
  static List<String> ofAll(Set<String> keys) {
    return keys.isEmpty() ? List.of() : List.of("the copies would hold " + named(keys));
  }

  private static String named(Collection<String> keys) {
    return Text.count(keys.size(), "key") + ": " + Text.some(keys, MOST_NAMED);
  }
}
