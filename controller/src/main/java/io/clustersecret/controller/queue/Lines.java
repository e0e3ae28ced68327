package io.clustersecret.controller.queue;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The keys that wait in one lane: a line for each group, and the groups take turns. */
final class Lines<E> {
  private final Map<String, Deque<E>> turns = new LinkedHashMap<>();
  private final Map<String, Deque<E>> paused = new HashMap<>();

  /** The group's line, for the caller to add a key to. A paused line is resumed. */
  Deque<E> of(String group) {
    resume(group);
    return turns.computeIfAbsent(group, name -> new ArrayDeque<>(2));
  }

  void pause(String group) {
    Deque<E> line = turns.remove(group);
    if (line != null) {
      paused.put(group, line);
    }
  }

  void resume(String group) {
    Deque<E> line = paused.remove(group);
    if (line != null) {
      turns.put(group, line);
    }
  }

  boolean isIdle() {
    return turns.isEmpty();
  }

  /**
   * Takes the first key of the next line.
   *
   * @param blocked a line is skipped if this is true of its first key
   * @param usable a key is dropped from its line if this is false of it
   */
  @Nullable E next(Predicate<E> blocked, Predicate<E> usable) {
    for (var lines = turns.entrySet().iterator(); lines.hasNext(); ) {
      var turn = lines.next();
      Deque<E> line = turn.getValue();
      if (blocked.test(line.element())) {
        continue;
      }
      lines.remove();
      for (E first = line.poll(); first != null; first = line.poll()) {
        if (usable.test(first)) {
          if (!line.isEmpty()) {
            turns.put(turn.getKey(), line);
          }
          return first;
        }
      }
    }
    return null;
  }
}
