package io.clustersecret.common.consumer;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.model.ChangeTime;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.text.Text;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The Pod-template annotation that restarts a workload: {@code TIME for CHANGE,CHANGE}.
 *
 * @param at when we restarted it, by the API server's clock
 * @param changes the latest change, at that time, of each copy that the workload used
 */
public record RestartMark(ChangeTime at, Set<ChangeTime> changes) {
  private static final String FOR = " for ";

  /** Null if the object with this metadata has none, or something else in its place. */
  static @Nullable RestartMark of(JsonNode metadata) {
    String[] parts = metadata.path("annotations").path(Marks.RESTARTED).asText().split(FOR, 2);
    ChangeTime at = ChangeTime.parse(parts[0]);
    if (at == null || parts.length < 2) {
      return null;
    }
    return new RestartMark(
        at,
        Text.commaSeparated(parts[1]).stream()
            .flatMap(change -> Stream.ofNullable(ChangeTime.parse(change)))
            .collect(Collectors.toUnmodifiableSet()));
  }

  public boolean covers(ChangeTime change) {
    return changes.contains(change);
  }

  /** The stored form. */
  @Override
  public String toString() {
    return at
        + FOR
        + changes.stream().map(ChangeTime::toString).sorted().collect(Collectors.joining(","));
  }
}
