package io.clustersecret.controller.leader;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaderElectionRecord;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaseLock;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A Lease that can say, at any instant, whether it is still safely ours. fabric8's elector finds
 * out only at its next attempt, which is too late for a process that was frozen.
 */
final class FencedLease extends LeaseLock {
  private static final Logger LOG = LoggerFactory.getLogger(FencedLease.class);

  private final long safeNanos;
  private volatile long safeUntil = System.nanoTime();
  private int failures;

  FencedLease(String namespace, String name, String identity, Duration safeFor) {
    super(namespace, name, identity);
    this.safeNanos = safeFor.toNanos();
  }

  boolean isHeld() {
    return safeUntil - System.nanoTime() > 0;
  }

  void giveUp() {
    safeUntil = System.nanoTime();
  }

  @Override
  public synchronized @Nullable LeaderElectionRecord get(KubernetesClient client) {
    try {
      LeaderElectionRecord record = super.get(client);
      if (record != null && !isOurs(record)) {
        giveUp();
        failures = 0;
      }
      return record;
    } catch (KubernetesClientException e) {
      throw noted(e);
    }
  }

  @Override
  public synchronized void create(KubernetesClient client, LeaderElectionRecord record) {
    write(record, () -> super.create(client, record));
  }

  @Override
  public synchronized void update(KubernetesClient client, LeaderElectionRecord record) {
    // The elector releases the Lease with a null holder. Its patch omits nulls and would keep our
    // name, so send an empty one.
    LeaderElectionRecord named =
        record.getHolderIdentity() != null
            ? record
            : new LeaderElectionRecord(
                "",
                record.getLeaseDuration(),
                record.getAcquireTime(),
                record.getRenewTime(),
                record.getLeaderTransitions());
    write(named, () -> super.update(client, named));
  }

  private void write(LeaderElectionRecord record, Runnable request) {
    long began = System.nanoTime();
    try {
      request.run();
    } catch (KubernetesClientException e) {
      throw noted(e);
    }
    failures = 0;
    safeUntil = isOurs(record) ? began + safeNanos : began;
  }

  private boolean isOurs(LeaderElectionRecord record) {
    return identity().equals(record.getHolderIdentity());
  }

  private KubernetesClientException noted(KubernetesClientException e) {
    if (e.getCode() != 409 && ++failures == 3) {
      LOG.warn(
          "Cannot use the Lease, and will keep trying: {}",
          e.getCode() > 0
              ? "the API server answered " + e.getCode()
              : "no answer from the API server");
    }
    return e;
  }
}
