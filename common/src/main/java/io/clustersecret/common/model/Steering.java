package io.clustersecret.common.model;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The annotations by which a person steers a staged rollout, as they are written. Empty if absent.
 */
public record Steering(String approve, String undo) {
  public static final Steering NONE = new Steering("", "");

  /** Longer than any valid value. */
  private static final int LONGEST = 100;

  private static final Pattern REVISION = Pattern.compile("(\\d{1,18})(?:/(.+))?");

  public static Steering of(JsonNode clusterSecret) {
    JsonNode annotations = clusterSecret.at("/metadata/annotations");
    Steering steering =
        new Steering(cut(annotations.path(Marks.APPROVE)), cut(annotations.path(Marks.UNDO)));
    return steering.equals(NONE) ? NONE : steering;
  }

  /** The revision that {@code approve} names; 0 if it names none. */
  public long approvedRevision() {
    Matcher value = REVISION.matcher(approve);
    return value.matches() ? Long.parseLong(value.group(1)) : 0;
  }

  /** The stage that {@code approve} names; null for all of them. */
  public @Nullable String approvedStage() {
    Matcher value = REVISION.matcher(approve);
    return value.matches() ? value.group(2) : null;
  }

  /** The revision that {@code undo} names; 0 if it names none. */
  public long undoneRevision() {
    Matcher value = REVISION.matcher(undo);
    return value.matches() && value.group(2) == null ? Long.parseLong(value.group(1)) : 0;
  }

  private static String cut(JsonNode value) {
    String text = value.asText("").strip();
    return text.substring(0, Math.min(LONGEST, text.length()));
  }
}
