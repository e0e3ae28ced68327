package io.clustersecret.webhook.tls;

import io.clustersecret.certs.CertificateSource;
import io.clustersecret.certs.ServingCertificate;
import io.clustersecret.common.kube.Backoff;
import io.clustersecret.webhook.server.TlsServer;
import io.prometheus.client.CollectorRegistry;
import io.prometheus.client.Counter;
import io.prometheus.client.Gauge;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the server's certificate current. A bad new one is reported, and the old one serves on. */
public final class CertificateKeeper {
  private static final Logger LOG = LoggerFactory.getLogger(CertificateKeeper.class);

  /**
   * The pause between a wake-up and the refresh. It limits our writes if another program keeps
   * wiping the caBundle.
   */
  private static final Duration SHORTEST_PAUSE = Duration.ofMillis(200);

  private final TlsServer server;
  private final Duration interval;
  private final Clock clock;
  private final Gauge expiry;
  private final Counter errors;
  private final Semaphore wakeUp = new Semaphore(0);
  private volatile @Nullable ServingCertificate served;
  private String complaint = "";

  public CertificateKeeper(
      TlsServer server, Duration interval, Clock clock, CollectorRegistry registry) {
    this.server = server;
    this.interval = interval;
    this.clock = clock;
    expiry =
        Gauge.build(
                "clustersecret_certificate_expiry_timestamp_seconds",
                "When the served certificate expires.")
            .register(registry);
    errors =
        Counter.build(
                "clustersecret_certificate_errors_total",
                "Failed attempts to load or renew the certificate.")
            .register(registry);
  }

  /** Makes {@link #keepFresh} refresh the certificate without waiting for the interval. */
  public void wake() {
    wakeUp.release();
  }

  public boolean hasValidCertificate() {
    ServingCertificate certificate = served;
    return certificate != null && certificate.notAfter().isAfter(clock.instant());
  }

  /** Returns once the server has a certificate. */
  public void loadFirst(CertificateSource source) throws InterruptedException {
    refresh(source);
    for (int failures = 1; served == null; failures++) {
      Thread.sleep(Backoff.WATCHES.after(failures, Duration.ZERO).toMillis());
      refresh(source);
    }
  }

  /** Runs for the life of the process. */
  public void keepFresh(CertificateSource source) throws InterruptedException {
    while (!Thread.currentThread().isInterrupted()) {
      if (wakeUp.tryAcquire(interval.toMillis(), TimeUnit.MILLISECONDS)) {
        Thread.sleep(SHORTEST_PAUSE.toMillis());
        wakeUp.drainPermits();
      }
      refresh(source);
    }
  }

  private void refresh(CertificateSource source) {
    try {
      ServingCertificate next = source.refresh();
      if (!next.equals(served)) {
        server.use(next);
        served = next;
        expiry.set((double) next.notAfter().getEpochSecond());
        LOG.info("Serving a certificate that expires at {}", next.notAfter());
      }
      complaint = "";
    } catch (IOException | GeneralSecurityException | RuntimeException e) {
      errors.inc();
      String cause =
          e instanceof RuntimeException ? e.getClass().getName() : String.valueOf(e.getMessage());
      if (!cause.equals(complaint)) {
        complaint = cause;
        LOG.warn(
            "{}: {}",
            served == null ? "No certificate to serve yet" : "Still serving the old certificate",
            cause);
      }
    }
  }
}
