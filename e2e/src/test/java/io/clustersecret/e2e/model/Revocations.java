package io.clustersecret.e2e.model;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Optional;
import java.util.Set;

/** Holds the webhook's answers to the safeguard {@code revocationLimit}, and to its default. */
final class Revocations {
  private static final String REFUSAL = "Check the selection for a typo";

  private Revocations() {}

  /** {@code past} ends with the edit, and {@code refusal} is empty if that was accepted. */
  static void check(String name, Past past, Optional<String> refusal) {
    Spec before = past.states().get(past.states().size() - 2).specs().get(name);
    Spec after = past.now().specs().get(name);
    if (!before.isValid() || before.selection().equals(after.selection())) {
      return;
    }
    if (refusal.isEmpty()) {
      // The webhook's cache of namespaces may lag.
      assertThat(past.always(state -> exceedsLimit(before, after, state)))
          .as("an edit that was accepted revokes too many copies")
          .isFalse();
    } else if (refusal.get().contains(REFUSAL)) {
      assertThat(exceedsLimit(before, after, past.now())).as(refusal.get()).isTrue();
    }
  }

  private static boolean exceedsLimit(Spec before, Spec after, State state) {
    Set<String> had = selectedBy(before, state);
    Set<String> has = selectedBy(after, state);
    long lost = had.stream().filter(namespace -> !has.contains(namespace)).count();
    JsonNode limit = after.fields().at("/safeguards/revocationLimit");
    if (limit.isMissingNode()) {
      return lost > 0
          && !after.fields().path("matchNamespace").isEmpty()
          && (has.isEmpty() || (lost > 2 && 2 * lost > had.size()));
    }
    return lost
        > (limit.isNumber()
            ? limit.asInt()
            : had.size() * Integer.parseInt(limit.asText().replace("%", "")) / 100);
  }

  private static Set<String> selectedBy(Spec spec, State state) {
    return state.namespaces().keySet().stream()
        .filter(namespace -> spec.selects(namespace, state.namespaces().get(namespace)))
        .collect(toSet());
  }
}
