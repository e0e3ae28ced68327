package io.clustersecret.webhook.server;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * A memory budget for the bodies of large requests. A request that does not fit waits in line, with
 * the rest of its body unread.
 */
final class BodyBudget {
  /** A reservation. It waits in the line until it is granted, and then holds its bytes. */
  final class Ticket implements AutoCloseable {
    private final int bytes;
    private final Runnable onGranted;
    private boolean granted;

    private Ticket(int bytes, Runnable onGranted) {
      this.bytes = bytes;
      this.onGranted = onGranted;
    }

    boolean isGranted() {
      synchronized (BodyBudget.this) {
        return granted;
      }
    }

    /** Leaves the line, or gives the bytes back. */
    @Override
    public void close() {
      List<Ticket> next;
      synchronized (BodyBudget.this) {
        line.remove(this);
        free += granted ? bytes : 0;
        granted = false;
        next = grant();
      }
      next.forEach(ticket -> ticket.onGranted.run());
    }
  }

  private final Deque<Ticket> line = new ArrayDeque<>();
  private int free;

  BodyBudget(int bytes) {
    free = bytes;
  }

  /** {@code onGranted} runs later, on another request's thread, unless it is granted at once. */
  synchronized Ticket ask(int bytes, Runnable onGranted) {
    Ticket ticket = new Ticket(bytes, onGranted);
    line.add(ticket);
    // Whoever is ahead in the line did not fit before, so only this ticket can be granted now.
    grant();
    return ticket;
  }

  private List<Ticket> grant() {
    List<Ticket> granted = new ArrayList<>();
    while (!line.isEmpty() && line.element().bytes <= free) {
      Ticket ticket = line.remove();
      free -= ticket.bytes;
      ticket.granted = true;
      granted.add(ticket);
    }
    return granted;
  }
}
