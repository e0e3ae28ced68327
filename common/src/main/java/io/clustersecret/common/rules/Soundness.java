package io.clustersecret.common.rules;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.text.Json;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What was sound in some data, so that later data can be held against it. It has the names of keys
 * and the end dates of certificates, and nothing else of any value. The controller stores it, so
 * every release must go on reading it.
 *
 * @param grades by key, and for a source among several, by "source:" and its place
 * @param others the grade of the keys that {@code grades} has no room for; null if it lists all
 * @param validUntil for each key whose certificates were in date
 */
public record Soundness(
    SortedMap<String, Grade> grades,
    @Nullable Grade others,
    SortedMap<String, Instant> validUntil) {
  /** An object's annotations may come to 256 KiB. */
  private static final int MOST_CHARACTERS = 200_000;

  /** The longest grade or date, with the JSON around an entry. */
  private static final int ENTRY_CHARACTERS = 28;

  /** What a key holds, spelt as it is stored. */
  public enum Grade {
    /** {@code secretKeyRef.keys} names it, and the source lacks it. */
    Absent,
    Blank,
    Value,
    /** A Docker config with a credential. */
    Credential,
    /** PEM certificates, all of which can be read. */
    Certificates,
    /** The private key of the certificate beside it. */
    MatchingKey
  }

  /**
   * Empty if the text is not what {@link #toJson} writes. Unknown fields and grades are ignored.
   */
  public static Optional<Soundness> parse(String json) {
    try {
      JsonNode stored = Json.MAPPER.readTree(json);
      SortedMap<String, Grade> grades = new TreeMap<>();
      stored
          .path("grades")
          .forEachEntry((key, grade) -> grade(grade).ifPresent(known -> grades.put(key, known)));
      SortedMap<String, Instant> validUntil = new TreeMap<>();
      stored
          .path("validUntil")
          .forEachEntry((key, time) -> validUntil.put(key, Instant.parse(time.asText())));
      return stored.path("grades").isObject()
          ? Optional.of(
              new Soundness(grades, grade(stored.path("others")).orElse(null), validUntil))
          : Optional.empty();
    } catch (JsonProcessingException | DateTimeParseException e) {
      return Optional.empty();
    }
  }

  /**
   * The same text for the same soundness. With thousands of keys, those of the most common grade
   * are not listed. If that is not enough, the keys that sort last go unguarded.
   */
  public String toJson() {
    Grade unlisted = null;
    if (charactersWithout(null) > MOST_CHARACTERS) {
      Grade common =
          Collections.min(
              List.of(Grade.Value, Grade.Blank), Comparator.comparingLong(this::charactersWithout));
      unlisted = charactersWithout(common) <= MOST_CHARACTERS ? common : null;
    }
    ObjectNode stored = Json.object();
    ObjectNode listed = stored.putObject("grades");
    long room = MOST_CHARACTERS;
    for (var entry : grades.entrySet()) {
      String key = entry.getKey();
      if (entry.getValue() != unlisted && room >= characters(key)) {
        room -= characters(key);
        listed.put(key, entry.getValue().name());
        if (validUntil.containsKey(key)) {
          stored.withObjectProperty("validUntil").put(key, validUntil.get(key).toString());
        }
      }
    }
    return (unlisted == null ? stored : stored.put("others", unlisted.name())).toString();
  }

  /** Null for a key that the data did not have. */
  @Nullable Grade gradeOf(String key) {
    return grades.getOrDefault(key, others);
  }

  private long charactersWithout(@Nullable Grade unlisted) {
    return grades.entrySet().stream()
        .filter(entry -> entry.getValue() != unlisted)
        .mapToLong(entry -> characters(entry.getKey()))
        .sum();
  }

  private long characters(String key) {
    return (key.length() + ENTRY_CHARACTERS) * (validUntil.containsKey(key) ? 2L : 1L);
  }

  private static Optional<Grade> grade(JsonNode name) {
    return Stream.of(Grade.values()).filter(grade -> grade.name().equals(name.asText())).findAny();
  }
}
