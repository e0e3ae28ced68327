package io.clustersecret.e2e.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.text.Json;
import io.clustersecret.e2e.sandbox.Sandbox;
import io.clustersecret.e2e.sandbox.Tls;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;

/** Sends reviews straight to the webhook at a fixed rate, whether or not it keeps up. */
final class ReviewLoad {
  static final int PER_SECOND = 200;

  private final Bench bench;
  private final HttpClient http;

  ReviewLoad(Bench bench) throws Exception {
    this.bench = bench;
    JsonNode secret =
        bench.api.send(
            Request.get(
                Paths.of(
                    new Place(
                        Kind.SECRET, Sandbox.NAMESPACE, "clustersecret-webhook-self-signed"))));
    SSLContext tls = Tls.trusting(new String(secret.at("/data/ca.crt").binaryValue(), UTF_8));
    http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).sslContext(tls).build();
  }

  /** The 99th percentile of each run, after one that warms up. Waiting to be sent counts. */
  Samples p99(String route, JsonNode oldObject, JsonNode object, int runs, int count)
      throws Exception {
    ObjectNode review =
        Json.object().put("apiVersion", "admission.k8s.io/v1").put("kind", "AdmissionReview");
    ObjectNode fields =
        review
            .putObject("request")
            .put("uid", "benchmark")
            .put("operation", "UPDATE")
            .put("namespace", Bench.namespace(0));
    fields.putObject("userInfo").put("username", "admin").putArray("groups").add("system:masters");
    fields.set("object", object);
    fields.set("oldObject", oldObject);
    HttpRequest request =
        HttpRequest.newBuilder(bench.sandbox.webhookUrl().resolve(route))
            .timeout(Bench.PATIENCE)
            .POST(HttpRequest.BodyPublishers.ofByteArray(Json.bytes(review)))
            .build();
    run(request, count);
    return Samples.of(runs, () -> run(request, count));
  }

  private double run(HttpRequest request, int count) throws Exception {
    Samples times = new Samples();
    ScheduledExecutorService senders = Executors.newScheduledThreadPool(16);
    try {
      List<Future<?>> sent = new ArrayList<>();
      long start = System.nanoTime() + Duration.ofMillis(100).toNanos();
      for (int i = 0; i < count; i++) {
        long due = start + i * (1_000_000_000L / PER_SECOND);
        Callable<Void> send =
            () -> {
              String answer = http.send(request, HttpResponse.BodyHandlers.ofString()).body();
              times.add(Samples.secondsSince(due));
              if (!answer.contains("\"allowed\":true")) {
                throw new IllegalStateException("the webhook answered " + answer);
              }
              return null;
            };
        sent.add(senders.schedule(send, due - System.nanoTime(), TimeUnit.NANOSECONDS));
      }
      for (Future<?> answer : sent) {
        answer.get();
      }
      return times.quantile(0.99);
    } finally {
      senders.shutdownNow();
    }
  }
}
