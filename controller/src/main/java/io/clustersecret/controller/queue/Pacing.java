package io.clustersecret.controller.queue;

import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Request;
import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The two limits on requests that all queues share: the user's rate limit, and the budget for
 * retries. A job pays for one request before it starts, so it waits in its queue and never on a
 * worker. When it ends, it is charged for the requests that it really sent.
 *
 * <p>A retry that succeeds is free. So a failure that lasts costs a few requests a second however
 * many keys have it, and once it is over they all recover at full speed.
 */
public final class Pacing implements Api.Gate {
  private static final int RETRIES_A_SECOND = 8;
  private static final int RETRY_BURST = 40;

  private final @Nullable RequestBudget rateLimit;
  private final RequestBudget retries;

  private final @Nullable RequestBudget queueLimit;
  private final ThreadLocal<AtomicInteger> sent;

  /** {@code perSecond} is 0 for no rate limit. */
  public Pacing(double perSecond, InstantSource clock) {
    this(
        perSecond > 0 ? new RequestBudget(perSecond, 1, clock) : null,
        new RequestBudget(RETRIES_A_SECOND, RETRY_BURST, clock),
        null,
        ThreadLocal.withInitial(AtomicInteger::new));
  }

  private Pacing(
      @Nullable RequestBudget rateLimit,
      RequestBudget retries,
      @Nullable RequestBudget queueLimit,
      ThreadLocal<AtomicInteger> sent) {
    this.rateLimit = rateLimit;
    this.retries = retries;
    this.queueLimit = queueLimit;
    this.sent = sent;
  }

  /** Adds a lower limit for one queue, which still shares the other two. */
  public Pacing limitedTo(double perSecond, int burst, InstantSource clock) {
    return new Pacing(rateLimit, retries, new RequestBudget(perSecond, burst, clock), sent);
  }

  /** Counts the request against the job that this thread is running. */
  @Override
  public void admit(Request request) {
    sent.get().incrementAndGet();
  }

  /** The gate for a thread that is no worker, and so may sleep until its turn. */
  public Api.Gate sleeping() {
    return request -> {
      try {
        for (Duration wait = tryStart(Lane.BULK); !wait.isZero(); wait = tryStart(Lane.BULK)) {
          TimeUnit.NANOSECONDS.sleep(wait.toNanos());
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new ApiFailure(ApiFailure.Reason.NotLeader, "this replica is stopping");
      }
    };
  }

  /** Zero if a job may start, and {@link #finish} must then follow; otherwise the time to wait. */
  Duration tryStart(Lane lane) {
    RequestBudget first = lane == Lane.RETRY ? retries : queueLimit;
    Duration wait = first == null ? Duration.ZERO : first.tryTake();
    if (wait.isZero() && rateLimit != null) {
      wait = rateLimit.tryTake();
      if (!wait.isZero() && first != null) {
        first.charge(-1);
      }
    }
    return wait;
  }

  /** Call on the thread that ran the job. */
  void finish(Lane lane, boolean failed) {
    int requests = sent.get().getAndSet(0);
    if (rateLimit != null) {
      rateLimit.charge(requests - 1);
    }
    if (lane == Lane.RETRY) {
      retries.charge((failed ? requests : 0) - 1);
    } else if (queueLimit != null) {
      queueLimit.charge(requests - 1);
    }
  }
}
