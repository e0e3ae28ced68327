package io.clustersecret.common.stage;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.clustersecret.common.model.Stage;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far one revision has come. It is stored as JSON beside the revision's data, so every release
 * must go on reading it.
 *
 * @param previous the older revision; 0 if there is none
 * @param passed the names of the stages that have passed
 * @param healthy since when the present stage has been healthy
 * @param finished whether every stage has opened
 * @param undone why it was undone; null if it was not
 * @param excused the namespaces and workloads that were failing before it, and so halt nothing
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Progress(
    long number,
    long previous,
    List<String> passed,
    @Nullable Healthy healthy,
    boolean finished,
    @Nullable String undone,
    List<String> excused) {
  /** {@code since} is in seconds of the API server's clock. */
  public record Healthy(String stage, long since) {}

  /** A revision that goes everywhere at once. */
  public static Progress unstaged(long number) {
    return new Progress(number, 0, List.of(), null, true, null, List.of());
  }

  public static Progress staged(long number, long previous, List<String> excused) {
    return new Progress(number, previous, List.of(), null, false, null, excused);
  }

  /** The first named stage that has not passed; null if the revision is finished or undone. */
  public @Nullable Stage presentStage(List<Stage> stages) {
    return finished || undone != null
        ? null
        : stages.stream().filter(stage -> !passed.contains(stage.name())).findFirst().orElse(null);
  }

  /** How many stages are open, counting the last one. */
  public int openStages(List<Stage> stages) {
    if (undone != null) {
      return 0;
    }
    Stage present = presentStage(stages);
    return 1 + (present == null ? stages.size() : stages.indexOf(present));
  }

  /**
   * Whether every stage opened and nobody undid it. Only such a revision can serve as the older
   * revision of a later one.
   */
  public boolean reachedEveryone() {
    return finished && undone == null;
  }

  /** When the stage's {@code wait} is over; null if it has not begun. */
  public @Nullable Instant endOfWait(Stage stage) {
    return healthy != null && healthy.stage().equals(stage.name())
        ? Instant.ofEpochSecond(healthy.since()).plus(stage.pause())
        : null;
  }

  Progress passing(String stage) {
    return passed.contains(stage)
        ? this
        : new Progress(
            number,
            previous,
            Stream.concat(passed.stream(), Stream.of(stage)).toList(),
            healthy,
            finished,
            undone,
            excused);
  }

  Progress withHealthy(@Nullable Healthy next) {
    return new Progress(number, previous, passed, next, finished, undone, excused);
  }

  Progress finishing() {
    return new Progress(number, previous, passed, null, true, undone, List.of());
  }

  public Progress undoing(String why) {
    return new Progress(number, previous, passed, healthy, finished, why, excused);
  }
}
