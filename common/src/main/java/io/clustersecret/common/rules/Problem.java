package io.clustersecret.common.rules;

import java.util.List;
import java.util.stream.Collectors;

/** Something wrong with one field. The message says how to mend it, and never quotes a value. */
public record Problem(String field, String message) {
  private static final int MOST_IN_A_SUMMARY = 10;

  /** The first few on one line, and how many more there are. */
  public static String summary(List<Problem> problems) {
    String text =
        problems.stream()
            .limit(MOST_IN_A_SUMMARY)
            .map(Problem::toString)
            .collect(Collectors.joining("; "));
    int more = problems.size() - MOST_IN_A_SUMMARY;
    return more > 0 ? text + "; and " + more + " more" : text;
  }

  @Override
  public String toString() {
    return field + ": " + message;
  }
}
