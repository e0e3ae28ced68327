package io.clustersecret.controller.leader;

import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderCallbacks;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderElectionConfigBuilder;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderElector;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Competes for the Lease until it is stopped, and runs a term of work whenever it holds it. */
public final class Election {
  private static final Logger LOG = LoggerFactory.getLogger(Election.class);

  /** How long running jobs get to finish on a stop. A Pod's default grace period is far longer. */
  private static final Duration DRAIN = Duration.ofSeconds(5);

  /** The work of one term. */
  public interface Work {
    /** Begins on threads of its own, and returns at once. */
    void start();

    /** After this, nothing is written. */
    void stop(Duration grace) throws InterruptedException;
  }

  private enum Cue {
    ELECTED,
    DEPOSED,
    STOP
  }

  private final KubernetesClient client;
  private final FencedLease lease;
  private final Duration duration;
  private final Duration renewDeadline;
  private final ExecutorService executor = Executors.newSingleThreadExecutor();
  private final CountDownLatch ended = new CountDownLatch(1);
  private volatile BlockingQueue<Cue> cues = new LinkedBlockingQueue<>();
  private volatile boolean stopping;

  public Election(Api api, String namespace, String name, String identity, Duration duration) {
    this.duration = duration;
    this.renewDeadline = duration.multipliedBy(2).dividedBy(3);
    this.client = api.withTimeout(duration.dividedBy(5)).typed();
    this.lease = new FencedLease(namespace, name, identity, renewDeadline);
  }

  /** Lets a write through only while the Lease is safely ours. */
  public Api.Gate fence() {
    return request -> {
      if (request.isWrite() && !lease.isHeld()) {
        throw new ApiFailure(ApiFailure.Reason.NotLeader, "this replica does not hold the Lease");
      }
    };
  }

  /** Returns after {@link #stop}. */
  public void run(Supplier<Work> terms) throws InterruptedException {
    try {
      while (!stopping) {
        stand(terms);
      }
    } finally {
      ended.countDown();
    }
  }

  /** Ends the term, and then hands the Lease over without waiting for it to expire. */
  public void stop() throws InterruptedException {
    resign();
    if (!ended.await(DRAIN.plus(duration.dividedBy(2)).toMillis(), TimeUnit.MILLISECONDS)) {
      LOG.warn("Stopping without handing the Lease over");
    }
  }

  /** As {@link #stop}, but it returns at once, so the term itself can call it. */
  public void resign() {
    stopping = true;
    cues.add(Cue.STOP);
  }

  private void stand(Supplier<Work> terms) throws InterruptedException {
    // An elector is single-use, and a late call from the last one must not reach this round.
    BlockingQueue<Cue> round = new LinkedBlockingQueue<>();
    cues = round;
    LeaderElector elector = elector(round);
    CompletableFuture<?> standing = elector.start();
    var unused = standing.whenComplete((done, error) -> round.add(Cue.DEPOSED));
    if (!stopping && round.take() == Cue.ELECTED) {
      LOG.info("Leading, as {}", lease.identity());
      Work work = terms.get();
      work.start();
      boolean asked = round.take() == Cue.STOP;
      work.stop(asked ? DRAIN : Duration.ZERO);
      if (!asked) {
        LOG.warn("Lost the Lease; standing by");
      }
    }
    standing.cancel(true);
    lease.giveUp();
    if (stopping) {
      handOver(elector);
    }
  }

  private LeaderElector elector(BlockingQueue<Cue> round) {
    LeaderCallbacks callbacks =
        new LeaderCallbacks(
            () -> round.add(Cue.ELECTED), () -> round.add(Cue.DEPOSED), leader -> {});
    return new LeaderElector(
        client,
        new LeaderElectionConfigBuilder()
            .withName(lease.describe())
            .withLock(lease)
            .withLeaseDuration(duration)
            .withRenewDeadline(renewDeadline)
            .withRetryPeriod(duration.dividedBy(15))
            .withReleaseOnCancel(false)
            .withLeaderCallbacks(callbacks)
            .build(),
        executor);
  }

  private static void handOver(LeaderElector elector) {
    try {
      if (elector.release()) {
        LOG.info("Handed the Lease over");
      }
    } catch (KubernetesClientException e) {
      LOG.info("Could not hand the Lease over; it will expire");
    }
  }
}
