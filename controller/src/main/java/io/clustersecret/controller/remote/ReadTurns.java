package io.clustersecret.controller.remote;

import io.clustersecret.common.time.Signal;
import io.clustersecret.controller.queue.NotYet;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Says whose turn it is to read from another cluster. Each cluster has one read at a time, and all
 * together have few, so clusters that have gone silent cannot take every planner.
 */
final class ReadTurns {
  static final int MOST_AT_ONCE = 4;

  /** Waits have a limit, because a woken reader may never take its turn and wake the next. */
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(5);

  private final Set<String> beingRead = new HashSet<>();

  /** By cluster, and then by reader. Both are in the order in which they came. */
  private final Map<String, Map<String, Signal>> waiting = new LinkedHashMap<>();

  /** Unless it throws, the caller must {@link #end} the turn. */
  synchronized void begin(String cluster, String reader) throws NotYet {
    Map<String, Signal> line = waiting.computeIfAbsent(cluster, unused -> new LinkedHashMap<>());
    if (beingRead.size() >= MOST_AT_ONCE || !beingRead.add(cluster)) {
      throw NotYet.before(line.computeIfAbsent(reader, unused -> new Signal()), LONGEST_WAIT)
          .forItsGroup();
    }
    line.remove(reader);
    if (line.isEmpty()) {
      waiting.remove(cluster);
    }
  }

  /** Call {@link #wakeNext} afterwards. */
  synchronized void end(String cluster) {
    beingRead.remove(cluster);
    // Move this cluster's line behind the other clusters' lines.
    Map<String, Signal> line = waiting.remove(cluster);
    if (line != null) {
      waiting.put(cluster, line);
    }
  }

  /** Wakes one reader of each free cluster. Waking all would cost the square of their number. */
  void wakeNext() {
    List<Signal> next = new ArrayList<>();
    synchronized (this) {
      waiting.forEach(
          (cluster, line) -> {
            if (beingRead.size() < MOST_AT_ONCE && !beingRead.contains(cluster)) {
              next.add(line.remove(line.keySet().iterator().next()));
            }
          });
      waiting.values().removeIf(Map::isEmpty);
    }
    next.forEach(Signal::fire);
  }
}
