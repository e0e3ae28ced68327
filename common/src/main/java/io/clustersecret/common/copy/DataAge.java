package io.clustersecret.common.copy;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.model.ChangeTime;
import io.clustersecret.common.model.Marks;
import java.util.Comparator;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Since when an object has held its data. It keeps plain numbers, because there is one for each
 * copy.
 *
 * @param exact whether the data changed at that time. Otherwise it changed then or earlier
 * @param frozen whether a kubelet may still serve the older data of an immutable object of this
 *     name
 */
public record DataAge(long sinceMicros, boolean exact, long createdSecond, boolean frozen) {
  public static DataAge ofCopy(JsonNode metadata) {
    ChangeTime changed = mark(metadata, Marks.CHANGED_AT);
    ChangeTime since = changed != null ? changed : mark(metadata, Marks.SEEN_AT);
    if (since == null) {
      since = lastWrite(metadata, entry -> isOurs(entry) || ownsData(entry));
    }
    ChangeTime frozenAt = mark(metadata, Marks.FROZEN_AT);
    return new DataAge(
        since.epochMicros(),
        changed != null,
        creation(metadata).instant().getEpochSecond(),
        frozenAt != null && !frozenAt.equals(since));
  }

  /** A source has no mark of ours, so this goes by the last write of a manager of its data. */
  public static DataAge ofSource(JsonNode metadata) {
    return new DataAge(
        lastWrite(metadata, DataAge::ownsData).epochMicros(),
        false,
        creation(metadata).instant().getEpochSecond(),
        false);
  }

  public ChangeTime since() {
    return new ChangeTime(sinceMicros);
  }

  public DataAge withExact(boolean isExact) {
    return new DataAge(sinceMicros, isExact, createdSecond, frozen);
  }

  private static ChangeTime lastWrite(JsonNode metadata, Predicate<JsonNode> counts) {
    return metadata
        .path("managedFields")
        .valueStream()
        .filter(counts)
        .flatMap(entry -> Stream.ofNullable(ChangeTime.parse(entry.path("time").asText())))
        .max(Comparator.comparingLong(ChangeTime::epochMicros))
        .orElseGet(() -> creation(metadata));
  }

  private static boolean isOurs(JsonNode entry) {
    return entry.path("manager").asText().equals(Marks.MANAGER);
  }

  private static boolean ownsData(JsonNode entry) {
    return Stream.of("f:data", "f:stringData", "f:binaryData")
        .anyMatch(entry.path("fieldsV1")::has);
  }

  private static ChangeTime creation(JsonNode metadata) {
    return Objects.requireNonNullElse(
        ChangeTime.parse(metadata.path("creationTimestamp").asText()), new ChangeTime(0));
  }

  private static @Nullable ChangeTime mark(JsonNode metadata, String annotation) {
    return ChangeTime.parse(metadata.path("annotations").path(annotation).asText());
  }
}
