package io.clustersecret.common.kube;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.time.Moment;
import io.clustersecret.common.time.Signal;
import io.clustersecret.common.time.Uptime;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lists one resource and then follows it, until it is closed. No failure ends it.
 *
 * <p>fabric8's informer has no metadata-only watch, so with it every Secret's values would pass
 * through this process. It also takes up to twelve minutes to notice a silent watch. This one asks
 * the server to end each watch after a short time, and resumes where that one stopped. A watch that
 * outlives its time has gone silent, and is replaced without a new list.
 */
public final class Informer implements FreshLists, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Informer.class);
  private static final int FIRST_PAGE_OF_METADATA = 500;

  /** Small, because a whole object can be a mebibyte. Later pages grow if the objects are small. */
  private static final int FIRST_PAGE = 25;

  /**
   * After a list that was asked for, the next waits this many times as long as that one took. While
   * thousands of ClusterSecrets are being created, listing would otherwise never stop.
   */
  private static final int REST_FACTOR = 3;

  private static final Duration LONGEST_REST = Duration.ofSeconds(3);
  private static final Duration SHORTEST_WATCH = Duration.ofMillis(500);

  /** Is told, on the informer's thread, when the watch starts to work or fails. */
  public interface Health {
    /**
     * The failure is null when the watch works. A first failure is reported only if it is a lack of
     * rights or a bug, or if the server asks for a long wait.
     */
    void changed(@Nullable ApiFailure failure);
  }

  private record OpenWatch(Request request, InputStream events, long beganNanos) {}

  private final Api api;
  private final String path;
  private final String resource;
  private final boolean metadataOnly;
  private final Duration watchTimeout;
  private final Store store;

  private volatile @Nullable String labelSelector;
  private volatile boolean closed;
  private volatile boolean optional;
  private volatile boolean refused;
  private volatile boolean up;
  private volatile boolean resting;
  private volatile long lastHeardNanos = System.nanoTime();
  private volatile @Nullable InputStream watch;
  private volatile Moment listWanted = Moment.NEVER;
  private volatile Moment listed = Moment.NEVER;
  private volatile @Nullable ApiFailure lastingFailure;
  private volatile @Nullable Thread thread;
  private boolean oneOfMany;
  private @Nullable OpenWatch opened;
  private String subject;
  private Health health = failure -> {};
  private Signal nextAttempt = new Signal();
  private @Nullable String version;
  private int failures;
  private int unprovenWatches;
  private boolean reportedHealthy;

  public Informer(Api api, String path, boolean metadataOnly, Duration watchTimeout, Store store) {
    this.api = api;
    this.path = path;
    this.resource = path.replaceFirst("\\?.*", "").replaceFirst(".*/", "");
    this.subject = resource;
    this.metadataOnly = metadataOnly;
    this.watchTimeout = watchTimeout;
    this.store = store;
  }

  /**
   * Call before {@link #start}. It then follows only objects with these labels, until {@link
   * #widen}.
   */
  public Informer narrowedTo(String labelSelector) {
    this.labelSelector = labelSelector;
    return this;
  }

  /**
   * Call before {@link #start}, for a watch of which there can be hundreds. It then runs on virtual
   * threads, and the log uses these words for it, such as "secrets in team-a".
   */
  public Informer oneOfMany(String words) {
    subject = words;
    oneOfMany = true;
    return this;
  }

  /** Call before {@link #start}. */
  public Informer reportingTo(Health listener) {
    health = listener;
    return this;
  }

  /**
   * Call before {@link #start}. {@link #awaitSynced} then does not wait while the API server
   * forbids the watch.
   */
  public Informer optional() {
    optional = true;
    return this;
  }

  /** Follows every object from now on, beginning with a new list. */
  public synchronized void widen() {
    if (labelSelector != null) {
      labelSelector = null;
      requestListAfter(Moment.now());
    }
  }

  public void start() {
    Thread next = oneOfMany ? VirtualThreads.FACTORY.newThread(this::run) : new Thread(this::run);
    next.setName("watch-" + resource);
    next.setDaemon(true);
    thread = next;
    next.start();
  }

  public String resource() {
    return resource;
  }

  @Override
  public boolean isSynced() {
    return listed.isAfter(Moment.NEVER);
  }

  /** Whether the store is following changes now, as far as we can tell. */
  public boolean isUp() {
    return up;
  }

  /** Whether it is {@link #optional}, and has been refused since it last followed changes. */
  public boolean isExcused() {
    return optional && refused;
  }

  /** The time since the server last gave a sign of life. */
  public Duration age() {
    return Duration.ofNanos(System.nanoTime() - lastHeardNanos);
  }

  public synchronized void awaitSynced() throws InterruptedException {
    while (!isSynced() && !isExcused()) {
      wait();
    }
  }

  /** Gives up at the deadline, which is by the uptime clock. */
  public synchronized void awaitSynced(Instant deadline) throws InterruptedException {
    while (!isSynced() && !isExcused() && Uptime.CLOCK.instant().isBefore(deadline)) {
      TimeUnit.NANOSECONDS.timedWait(
          this, Duration.between(Uptime.CLOCK.instant(), deadline).toNanos());
    }
  }

  @Override
  public synchronized Optional<Signal> requestListAfter(Moment moment) {
    if (listed.isAfter(moment)) {
      return Optional.empty();
    }
    if (moment.isAfter(listWanted)) {
      listWanted = moment;
      listIfWanted();
    }
    return Optional.of(nextAttempt);
  }

  @Override
  public @Nullable ApiFailure lastingFailure() {
    return lastingFailure;
  }

  @Override
  public void close() {
    closed = true;
    Thread running = thread;
    if (running != null) {
      running.interrupt();
    }
  }

  private void run() {
    while (!closed) {
      try {
        if (opened == null) {
          listIfNeeded();
          opened = open();
          if (oneOfMany) {
            // A virtual thread keeps the memory of its deepest stack, so a new one does the
            // waiting.
            start();
            return;
          }
        }
        OpenWatch next = opened;
        opened = null;
        follow(next);
      } catch (IOException e) {
        if (version != null && isListWanted()) {
          // We ended that watch ourselves.
          unprovenWatches = 0;
        } else if (!closed) {
          pauseAfter(ApiFailure.of(e));
        }
      } catch (RuntimeException e) {
        LOG.error("The watch of {} met a bug, and starts again", subject, e);
        up = false;
        version = null;
        report(ApiFailure.of(e));
        pause(Backoff.WATCHES.longest());
      }
    }
    closeWatch();
  }

  private void listIfNeeded() throws ApiFailure {
    if (isListWanted()) {
      long began = System.nanoTime();
      list();
      rest(Math.min(REST_FACTOR * (System.nanoTime() - began), LONGEST_REST.toNanos()));
    } else if (version == null) {
      list();
    }
  }

  private boolean isListWanted() {
    return !resting && listWanted.isAfter(listed);
  }

  private void listIfWanted() {
    if (isListWanted()) {
      closeWatch();
    }
  }

  /** Puts off the next requested list for this long. It does not block, so the watch goes on. */
  private void rest(long nanos) {
    resting = true;
    CompletableFuture.delayedExecutor(nanos, TimeUnit.NANOSECONDS)
        .execute(
            () -> {
              resting = false;
              listIfWanted();
            });
  }

  private void list() throws ApiFailure {
    Moment began = Moment.now();
    version = null;
    store.beginList();
    Request request = metadataOnly ? selected().metadataList() : selected();
    int firstPage = metadataOnly ? FIRST_PAGE_OF_METADATA : FIRST_PAGE;
    version = api.list(request, firstPage, Api.TREE, object -> deliver(store::put, object));
    store.endList(new ResourceVersion(Long.parseLong(version)));
    lastHeardNanos = System.nanoTime();
    lastingFailure = null;
    listed = began;
    attemptEnded();
  }

  private Request selected() {
    String labels = labelSelector;
    return labels == null ? Request.get(path) : Request.get(path).with("labelSelector", labels);
  }

  private void attemptEnded() {
    Signal ended;
    synchronized (this) {
      ended = nextAttempt;
      nextAttempt = new Signal();
      notifyAll();
    }
    ended.fire();
  }

  private OpenWatch open() throws IOException {
    Request request =
        selected()
            .with("watch", "true")
            .with("allowWatchBookmarks", "true")
            .with("timeoutSeconds", Long.toString(Math.max(1, watchTimeout.toSeconds())))
            .with("resourceVersion", requireNonNull(version));
    Request sent = metadataOnly ? request.metadataOnly() : request;
    Duration patience = watchTimeout.plus(watchTimeout.dividedBy(3));
    long began = System.nanoTime();
    InputStream events = api.open(sent, patience);
    watch = events;
    return new OpenWatch(sent, events, began);
  }

  private void follow(OpenWatch followed) throws IOException {
    boolean empty = true;
    try (InputStream events = followed.events()) {
      if (isListWanted()) {
        return;
      }
      up = true;
      lastHeardNanos = System.nanoTime();
      // A watch normally counts as healthy once it opens. After two have opened and then failed, we
      // wait for an event or a clean end.
      if (unprovenWatches++ < 2) {
        reportHealthy();
      }
      try (JsonParser json = api.parse(followed.request(), events)) {
        while (json.nextToken() != null) {
          apply(Api.TREE.read(json));
          heard();
          empty = false;
        }
      }
    }
    if (System.nanoTime() - followed.beganNanos() >= SHORTEST_WATCH.toNanos()) {
      heard();
    } else if (empty) {
      // As on a server that is shutting down, or behind a proxy that cannot carry watches.
      throw new ApiFailure(ApiFailure.Reason.ServerError, "the watch ended at once");
    } else {
      pause(Backoff.WATCHES.first());
    }
  }

  private void apply(JsonNode event) throws ApiFailure {
    JsonNode object = event.path("object");
    switch (event.path("type").asText()) {
      case "ADDED", "MODIFIED" -> deliver(store::put, object);
      case "DELETED" -> deliver(store::remove, object);
      case "BOOKMARK" -> {}
      default -> {
        // If our version is ahead of the server's, as after a restore of etcd, only a new list
        // helps. So treat it as expired.
        boolean ahead = object.findValuesAsText("reason").contains("ResourceVersionTooLarge");
        Duration wait = Duration.ofSeconds(object.at("/details/retryAfterSeconds").asInt(0));
        throw ApiFailure.of(
            ahead ? 410 : object.path("code").asInt(500), MissingNode.getInstance(), wait);
      }
    }
    version = Pages.versionIn(object.path("metadata"));
  }

  /** One object that cannot be handled must not hide the others. */
  private void deliver(Consumer<JsonNode> action, JsonNode object) {
    try {
      action.accept(object);
    } catch (RuntimeException | StackOverflowError e) {
      LOG.error("Cannot handle {} {}", resource(), object.at("/metadata/name").asText(), e);
    }
  }

  private void heard() {
    lastHeardNanos = System.nanoTime();
    if (failures > 1) {
      LOG.info("The watch of {} works again", subject);
    }
    failures = 0;
    unprovenWatches = 0;
    lastingFailure = null;
    reportHealthy();
  }

  private void reportHealthy() {
    if (!reportedHealthy) {
      reportedHealthy = true;
      refused = false;
      health.changed(null);
    }
  }

  private void report(ApiFailure failure) {
    reportedHealthy = false;
    health.changed(failure);
    if (failure.isLackOfRights()) {
      refused = true;
    }
  }

  private void pauseAfter(ApiFailure failure) {
    up = false;
    if (failure.reason() == ApiFailure.Reason.Expired || failure.isLackOfRights()) {
      version = null;
    }
    // One failure is ordinary: a version expires, a server is replaced, a CRD is new.
    if (++failures == 2) {
      LOG.warn("Cannot watch {}, and will keep trying: {}", subject, failure.getMessage());
    } else {
      LOG.debug("The watch of {} ended: {}", subject, failure.getMessage());
    }
    lastingFailure = failures > 1 ? failure : null;
    if (failures > 1
        || failure.isLackOfRights()
        || failure.retryAfter().compareTo(Backoff.WATCHES.longest()) > 0) {
      report(failure);
    }
    attemptEnded();
    pause(Backoff.WATCHES.after(failures, failure.retryAfter()));
  }

  private void pause(Duration duration) {
    try {
      Thread.sleep(duration.toMillis());
    } catch (InterruptedException e) {
      closed = true;
    }
  }

  private void closeWatch() {
    InputStream open = watch;
    if (open != null) {
      try {
        open.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
