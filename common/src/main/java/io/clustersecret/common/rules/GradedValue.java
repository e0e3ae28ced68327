package io.clustersecret.common.rules;

import io.clustersecret.common.model.Source;
import io.clustersecret.common.rules.Soundness.Grade;
import io.clustersecret.common.text.Text;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The grade of one key or source, with what a message needs if that is worse than before.
 *
 * @param key the name by which {@code allowEmpty} waives it
 * @param origin the source that the value is from; null if it is from the manifest
 * @param flaws why it does not have a higher grade, for those that were tried. Under {@code
 *     Certificates}, readable certificates have the flaw of their dates. Under {@code Absent}, a
 *     computed key has why it is left out
 * @param end of its certificates' validity, if it has any
 */
record GradedValue(
    String key,
    @Nullable Source origin,
    Grade grade,
    Map<Grade, String> flaws,
    @Nullable Instant end) {

  GradedValue(String key, @Nullable Source origin, Grade grade) {
    this(key, origin, grade, Map.of(), null);
  }

  boolean isInDate() {
    return end != null && !flaws.containsKey(Grade.Certificates);
  }

  /** {@code flaw} continues a sentence that names the key. */
  Problem problem(String flaw) {
    return new Problem(
        origin == null ? "data" : origin.field(),
        "the key "
            + Text.quote(key)
            + (origin == null ? "" : " from " + origin.place().inWords())
            + " "
            + flaw);
  }
}
