package io.clustersecret.common.consumer;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.model.Marks;
import java.util.Locale;

/** What the annotation {@link Marks#RESTART} says. */
public enum RestartChoice {
  YES,
  NO,
  /** Restart it by evicting its Pods. */
  EVICT,
  /** The program rereads its files. */
  RELOADS,
  NONE;

  static RestartChoice of(JsonNode metadata) {
    String value = metadata.path("annotations").path(Marks.RESTART).asText();
    return switch (value.strip().toLowerCase(Locale.ROOT)) {
      case "true" -> YES;
      case "false" -> NO;
      case "evict" -> EVICT;
      case "reloads" -> RELOADS;
      default -> NONE;
    };
  }
}
