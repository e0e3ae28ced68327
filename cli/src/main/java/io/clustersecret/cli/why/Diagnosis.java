package io.clustersecret.cli.why;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What {@code why} prints.
 *
 * @param hasCopy null if the caller may not see that
 * @param reason one word, for scripts
 * @param remedy null if nothing needs to change
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record Diagnosis(
    String clusterSecret,
    String namespace,
    @Nullable Boolean hasCopy,
    String reason,
    String why,
    @Nullable String remedy,
    List<String> notes) {
  /** The part of it that the deciding rule gives. */
  record Ruling(String reason, String why, @Nullable String remedy) {}

  static Diagnosis of(
      String clusterSecret,
      String namespace,
      @Nullable Boolean hasCopy,
      Ruling ruling,
      List<String> notes) {
    return new Diagnosis(
        clusterSecret, namespace, hasCopy, ruling.reason(), ruling.why(), ruling.remedy(), notes);
  }

  List<String> lines() {
    List<String> lines = new ArrayList<>();
    String verb = hasCopy == null ? " may or may not have a" : hasCopy ? " has a" : " has no";
    lines.add("The namespace " + namespace + verb + " copy of " + clusterSecret + ".");
    lines.add("Why:  " + why + ".");
    if (remedy != null) {
      lines.add("Do:   " + remedy + ".");
    }
    notes.forEach(note -> lines.add("Note: " + note + "."));
    return lines;
  }
}
