package io.clustersecret.controller;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.FreshLists;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.Scope;
import io.clustersecret.common.rules.Settings;
import io.clustersecret.common.time.Moment;
import io.clustersecret.common.time.Signal;
import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.metrics.Metrics;
import io.clustersecret.controller.queue.Workers;
import io.prometheus.client.CollectorRegistry;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;

/** A whole term on one thread, with a scripted API and a clock that the test moves. */
abstract class TermRig implements FreshLists {
  static final String TOKEN = "stringData: {token: 'one'}";

  static final String PULL_SECRET =
      "type: 'kubernetes.io/dockerconfigjson', stringData: {'.dockerconfigjson': '{}'}";

  final FakeClock clock = new FakeClock();
  final ScriptedApi api = new ScriptedApi(clock);
  final Caches caches = new Caches(Settings.DEFAULT, "home", clock);
  final CollectorRegistry registry = new CollectorRegistry();

  /** Set it to have every list of the namespaces fail. */
  ApiFailure listFailure;

  /** If set, a request for a later relist of the namespaces stays unanswered. */
  Moment lastRelist;

  private final Metrics metrics = new Metrics(registry);
  private Workers workers = newTerm();

  /** Forgets all but the caches, as a standby that takes over does. */
  void changeLeader() {
    workers = newTerm();
  }

  private Workers newTerm() {
    return new LeaderTerm(
            Api.over(api, Duration.ZERO),
            caches,
            this,
            this,
            () -> {},
            metrics,
            new LeaderTerm.Options(
                Settings.DEFAULT, 16, 0, namespace -> false, Duration.ofSeconds(45), "home/lease"),
            clock,
            clock)
        .startWithoutThreads();
  }

  @AfterEach
  void noJobMetABug() {
    assertThat(errors("Bug")).isZero();
  }

  double errors(String reason) {
    Double count =
        registry.getSampleValue(
            "clustersecret_errors_total", new String[] {"reason"}, new String[] {reason});
    return count == null ? 0 : count;
  }

  @Override
  public Optional<Signal> requestListAfter(Moment moment) {
    boolean pending = listFailure != null || (lastRelist != null && moment.isAfter(lastRelist));
    return pending ? Optional.of(new Signal()) : Optional.empty();
  }

  @Override
  public boolean isSynced() {
    return true;
  }

  @Override
  public ApiFailure lastingFailure() {
    return listFailure;
  }

  boolean runOneRound() {
    return workers.runOnce();
  }

  void afterEachRound() {}

  /** Runs every job that can start now. */
  void run() {
    for (int jobs = 0; workers.runOnce(); jobs++) {
      afterEachRound();
      assertThat(jobs).as("jobs with no time passing").isLessThan(100_000);
    }
  }

  void runFor(Duration time) {
    run();
    for (long passed = 0; passed < time.toMillis(); passed += 50) {
      clock.pass(Duration.ofMillis(50));
      run();
    }
  }

  /** Long enough for status to be written. */
  void settle() {
    runFor(Duration.ofMillis(1200));
  }

  void namespaces(String... names) {
    for (String name : names) {
      namespace(name, "");
    }
  }

  void namespace(String name, String metadata) {
    caches.namespaces().put(namespaceUnseen(name, metadata));
  }

  ObjectNode namespaceUnseen(String name, String metadata) {
    String fields = "metadata: {name: '%s', uid: '%s' %s}".formatted(name, name, metadata);
    return api.store(Paths.namespace(name), Manifests.json(fields));
  }

  /** Stores a new edition, and has the watch tell of it. */
  void apply(String name, String fields) {
    caches.clusterSecrets().put(applyUnseen(name, fields));
  }

  ObjectNode applyUnseen(String name, String fields) {
    String path = Paths.clusterSecret(name);
    ObjectNode before = api.objects.get(path);
    ObjectNode object = Manifests.clusterSecret(name, fields);
    ObjectNode metadata = object.withObjectProperty("metadata");
    if (before == null) {
      metadata.put("uid", UUID.randomUUID().toString());
    } else {
      metadata.put("generation", before.at("/metadata/generation").asInt() + 1);
      metadata.set("uid", before.at("/metadata/uid"));
      object.set("status", before.get("status"));
    }
    return api.store(path, object).deepCopy();
  }

  void deleteClusterSecret(String name) {
    caches.clusterSecrets().remove(api.objects.remove(Paths.clusterSecret(name)));
  }

  void putSecret(String namespace, String name, String token) {
    ObjectNode secret =
        Manifests.json(
            "metadata: {namespace: '%s', name: '%s'}, type: 'Opaque'".formatted(namespace, name));
    secret
        .putObject("data")
        .put("token", Base64.getEncoder().encodeToString(token.getBytes(UTF_8)));
    changeSecret(secret);
  }

  /** Stores somebody else's version of a Secret, and has the watch tell of it. */
  void changeSecret(ObjectNode secret) {
    Place place =
        new Place(
            Kind.SECRET,
            secret.at("/metadata/namespace").asText(),
            secret.at("/metadata/name").asText());
    caches.feed(Kind.SECRET, Scope.EVERYWHERE).put(api.store(Paths.of(place), secret).deepCopy());
  }

  void deleteSecret(String namespace, String name) {
    caches
        .feed(Kind.SECRET, Scope.EVERYWHERE)
        .remove(api.objects.remove(Paths.of(new Place(Kind.SECRET, namespace, name))));
  }

  ObjectNode secret(String namespace, String name) {
    return api.objects.get(Paths.of(new Place(Kind.SECRET, namespace, name)));
  }

  /** Null if there is no such Secret. */
  String token(String namespace, String name) {
    ObjectNode secret = secret(namespace, name);
    return secret == null
        ? null
        : new String(Base64.getDecoder().decode(secret.at("/data/token").asText()), UTF_8);
  }

  JsonNode status(String name) {
    return api.objects.get(Paths.clusterSecret(name)).path("status");
  }

  /** Such as "Synced: 1 of 1 namespace synced". */
  String ready(String name) {
    JsonNode ready = status(name).at("/conditions/0");
    return ready.path("reason").asText() + ": " + ready.path("message").asText();
  }

  /** The requests since the last call whose path holds this text, such as "POST team/secrets". */
  List<String> sent(String part) {
    List<String> sent =
        api.requests.stream()
            .map(Request::toString)
            .filter(request -> request.contains(part))
            .map(
                request ->
                    request.replaceFirst("/api/v1/namespaces/|/apis/clustersecret.io/v1/", ""))
            .toList();
    api.requests.clear();
    return sent;
  }
}
