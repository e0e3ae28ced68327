package io.clustersecret.webhook.server;

import io.clustersecret.common.text.Json;
import io.clustersecret.webhook.review.Reviewer;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.prometheus.client.CollectorRegistry;
import io.prometheus.client.Counter;
import io.prometheus.client.Histogram;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes each request to its reviewer, on threads that bound how much memory reviews can hold. */
public final class Routes {
  private static final Logger LOG = LoggerFactory.getLogger(Routes.class);

  private static final int HUGE_BYTES = 256 * 1024;

  /**
   * The heap holds two of the largest reviews and no more, so all reviewers share these threads.
   */
  private final ReviewPool huge;

  private final InstantSource clock;
  private final Counter decisions;
  private final Histogram durations;
  private final Map<String, Handler> handlers = new HashMap<>();
  private volatile boolean draining;

  public Routes(CollectorRegistry registry, InstantSource clock) {
    this.clock = clock;
    huge = pool("huge-review", 2);
    decisions =
        Counter.build(
                "clustersecret_admission_decisions_total", "Requests, by how they were answered.")
            .labelNames("webhook", "decision")
            .register(registry);
    durations =
        Histogram.build("clustersecret_admission_duration_seconds", "Time to answer a request.")
            .labelNames("webhook")
            .buckets(0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2, 10)
            .withoutExemplars()
            .register(registry);
  }

  /**
   * Adds a reviewer that answers from memory.
   *
   * @param largestBodies how many bodies of the largest size fit into the reviewer's memory budget.
   *     Each reviewer has its own, so that the copies of one large Secret cannot keep
   *     ClusterSecrets from being written
   * @param timeout how long the API server waits for this webhook
   */
  public void addQuick(String name, int largestBodies, Duration timeout, Reviewer reviewer) {
    add(name, largestBodies, timeout, reviewer, ReviewPool.inline(clock), pool(name + "-large", 1));
  }

  /** Adds a reviewer that may wait for the API server, and so gets threads of its own. */
  public void addWaiting(String name, int largestBodies, Duration timeout, Reviewer reviewer) {
    add(
        name,
        largestBodies,
        timeout,
        reviewer,
        pool(name, 8),
        pool(name + "-large", largestBodies));
  }

  /**
   * From now on each reply closes its connection, so that the API server moves to another replica.
   */
  public void drain() {
    draining = true;
  }

  Map<String, Handler> handlers() {
    return handlers;
  }

  /**
   * Large reviews run on few threads, to limit their memory. Only huge ones share threads with
   * other reviewers.
   */
  private void add(
      String name,
      int largestBodies,
      Duration timeout,
      Reviewer reviewer,
      ReviewPool ordinary,
      ReviewPool large) {
    // After a longer wait for memory, the API server would time out before the review was done.
    Duration longestWait = timeout.multipliedBy(4).dividedBy(5);
    BodyBudget bodyBytes = new BodyBudget(largestBodies * Body.MAX_BYTES);
    Function<Body, CompletableFuture<Exchange>> review =
        body -> {
          ReviewPool pool = body.length() > HUGE_BYTES ? huge : body.isLarge() ? large : ordinary;
          return pool.submit(timeout, () -> judge(body, reviewer));
        };
    List.of("allowed", "denied", "refused").forEach(decision -> decisions.labels(name, decision));
    handlers.put(
        "/" + name,
        context ->
            context.future(() -> serve(context, name, new Body(bodyBytes, longestWait), review)));
  }

  private CompletableFuture<?> serve(
      Context context, String name, Body body, Function<Body, CompletableFuture<Exchange>> review) {
    Histogram.Timer timer = durations.labels(name).startTimer();
    return body.collect(context.req())
        .thenCompose(review)
        .handle(
            (exchange, error) -> {
              body.close();
              if (draining || error != null) {
                context.header("Connection", "close");
              }
              decisions
                  .labels(
                      name,
                      error == null ? answer(context, exchange) : refuse(context, name, error))
                  .inc();
              return timer.observeDuration();
            });
  }

  private static Exchange judge(Body body, Reviewer reviewer) {
    try {
      return Exchange.of(body::open, reviewer);
    } catch (HttpError e) {
      throw new CompletionException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CompletionException(new HttpError(503, "the webhook is stopping"));
    }
  }

  private static String answer(Context context, Exchange exchange) {
    context
        .contentType("application/json")
        .result(Json.bytes(exchange.verdict().answering(exchange.uid())));
    return exchange.verdict().isAllowed() ? "allowed" : "denied";
  }

  private static String refuse(Context context, String name, Throwable error) {
    Throwable cause = error instanceof CompletionException ? error.getCause() : error;
    HttpError refusal;
    if (cause instanceof HttpError known) {
      refusal = known;

    } else if (cause instanceof RejectedExecutionException) {
      refusal = new HttpError(503, "too many requests at once; try again");
    } else {
      LOG.error("The {} webhook met a bug", name, cause);
      refusal = new HttpError(500, "the webhook met a bug; see its log");
    }
    LOG.debug("Refused a request to /{}: {}", name, refusal.getMessage());
    context
        .status(refusal.status)
        .contentType("text/plain; charset=utf-8")
        .result(refusal.getMessage() + "\n");
    return "refused";
  }

  private ReviewPool pool(String name, int threads) {
    return new ReviewPool(name, threads, clock);
  }
}
