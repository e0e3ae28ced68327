package io.clustersecret.common.rules;

import io.clustersecret.common.computed.Computed;
import io.clustersecret.common.computed.KeyUse;
import io.clustersecret.common.computed.Template;
import io.clustersecret.common.model.SecretData;
import io.clustersecret.common.text.Spelling;
import io.clustersecret.common.text.Text;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the keys that {@code computed} and {@code target.keys} name, and that nothing gives. */
final class MissingKeys {
  private static final int MOST_PROBLEMS = 100;

  /** A guess compares the key with every other, so these bound what a large manifest can cost. */
  private static final int MOST_GUESSES = 10;

  private static final int MOST_CANDIDATES = 1000;
  private static final int LONGEST_GUESSED = 64;

  private final List<Problem> problems = new ArrayList<>();

  private MissingKeys() {}

  /** {@code inputs} are the keys of the sources and the inline data. */
  static List<Problem> find(
      Set<String> inputs, Map<String, Computed> computed, @Nullable Set<String> targetKeys) {
    MissingKeys missing = new MissingKeys();
    for (Computed recipe : computed.values()) {
      for (KeyUse use : recipe.uses()) {
        if (inputs.contains(use.key())) {
          continue;
        }
        if (computed.containsKey(use.key())) {
          missing.add(
              new Problem(
                  use.field(),
                  use.inWords()
                      + " is computed, and computed values read only sources, data and stringData"));
        } else {
          missing.add(use, "is in none of sources, data and stringData", inputs);
        }
      }
    }
    if (targetKeys != null) {
      Set<String> all = new HashSet<>(inputs);
      all.addAll(computed.keySet());
      targetKeys.stream()
          .filter(key -> !all.contains(key))
          .sorted()
          .forEach(
              key ->
                  missing.add(
                      new KeyUse(key, "target.keys", ""),
                      "is in none of sources, data, stringData and computed",
                      all));
    }
    return missing.problems;
  }

  /** Why a recipe that has an optional input gives no value. */
  static String ofOptionalInput(Computed recipe, SecretData inputs) {
    List<String> absent =
        recipe.uses().stream()
            .map(KeyUse::key)
            .filter(key -> inputs.get(key) == null)
            .distinct()
            .toList();
    return "no source gives "
        + Text.some(absent)
        + (recipe instanceof Template
            ? "; to join the certificates that are there, use bundle"
            : "");
  }

  private void add(Problem problem) {
    if (problems.size() < MOST_PROBLEMS) {
      problems.add(problem);
    }
  }

  private void add(KeyUse use, String what, Set<String> known) {
    Optional<String> meant =
        problems.size() < MOST_GUESSES && use.key().length() <= LONGEST_GUESSED
            ? Spelling.nearest(use.key(), known.stream().sorted().limit(MOST_CANDIDATES).toList())
            : Optional.empty();
    // Quote a word from a template only if it resembles a key. Otherwise it may be part of a
    // password.
    boolean mayQuote = use.position().isEmpty() || meant.isPresent();
    add(
        new Problem(
            use.field(),
            (mayQuote ? use.inWords() : "the key" + use.position())
                + " "
                + what
                + meant.map(key -> "; did you mean " + Text.quote(key) + "?").orElse("")));
  }
}
