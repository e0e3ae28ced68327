package io.clustersecret.controller.rollout;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.consumer.PodGroup;
import io.clustersecret.common.consumer.PodHealth;
import io.clustersecret.common.consumer.PodView;
import io.clustersecret.common.consumer.RestartChoice;
import io.clustersecret.common.consumer.RestartMark;
import io.clustersecret.common.consumer.Workload;
import io.clustersecret.common.consumer.WorkloadKind;
import io.clustersecret.common.copy.Content;
import io.clustersecret.common.copy.DataAge;
import io.clustersecret.common.copy.OurMetadata;
import io.clustersecret.common.desire.DesiredState;
import io.clustersecret.common.desire.HeldCertificates;
import io.clustersecret.common.desire.Payload;
import io.clustersecret.common.desire.Plan;
import io.clustersecret.common.desire.Supply;
import io.clustersecret.common.model.ChangeTime;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.ObjectName;
import io.clustersecret.common.model.Outline;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.model.Stage;
import io.clustersecret.common.model.Steering;
import io.clustersecret.common.rules.ClusterSecretParser;
import io.clustersecret.common.rules.Settings;
import io.clustersecret.controller.Manifests;
import io.clustersecret.controller.PodStatus;
import io.clustersecret.controller.cache.CachedClusterSecret;
import io.clustersecret.controller.cache.WatchState;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A cluster in memory that does what {@link Decider} says. It knows which value each Pod has really
 * read, which the decision must work out from times.
 */
final class SimulatedCluster {
  static final Duration WAIT = Duration.ofSeconds(20);
  private static final ObjectName COPY = new ObjectName(Kind.SECRET, "db");
  private static final CachedClusterSecret.RevisionSpec TERMS =
      new CachedClusterSecret.RevisionSpec("Secret db Opaque", "{}");
  private static final String SPEC =
      "spec: {containers: [{name: 'app', envFrom: [{secretRef: {name: 'db'}}]}]}";

  /** A namespace with its copy, and perhaps a Deployment of one Pod. */
  static final class Tenant {
    final String name;
    String env;
    boolean refusesWrites;
    boolean hasApp;
    boolean optedIn;

    /** 0 without a copy. */
    int value;

    Instant changedAt = Instant.EPOCH;

    /** The value that the Pod read as it started; 0 without a Pod. */
    int read;

    Instant crashedAt = Instant.EPOCH;
    PodView pod;
    private ObjectNode podObject;
    private Instant startedAt;
    private int crashes;
    private RestartMark mark;
    private boolean rolling;
    private Observation.Failure failure;

    Tenant(String name, String env) {
      this.name = name;
      this.env = env;
    }

    boolean isReady() {
      return pod != null && pod.health().state() == PodHealth.State.READY;
    }

    NamespaceView view() {
      return new NamespaceView(
          name,
          name,
          ResourceVersion.NONE,
          Map.of("env", env),
          List.of(),
          NamespaceView.Phase.ACTIVE,
          false);
    }
  }

  final List<Tenant> tenants = new ArrayList<>();

  /** The values on which a Pod crashes now and then. */
  final Set<Integer> bad = new HashSet<>();

  Instant now = Instant.parse("2030-01-01T00:00:00.250Z");
  int wanted = 1;
  Steering steering = Steering.NONE;
  WatchState watch = WatchState.WORKING;
  RolloutRecord record;
  RolloutStep step;
  Outline outline;

  private final Random random;
  private final Map<Long, Integer> values = new HashMap<>();
  private final Map<String, RestartAttempt> attempts = new HashMap<>();
  private Instant checkedAt = Instant.EPOCH;
  private Observation last;

  SimulatedCluster(Random random) {
    this.random = random;
  }

  /** Each stage is given as "name=env". */
  void setStages(List<String> stages, boolean undoOnFailure) {
    String list =
        stages.stream()
            .map(stage -> stage.split("=", 2))
            .map(
                parts ->
                    "{name: '%s', namespaceSelector: {matchLabels: {env: '%s'}}, wait: '%ds'}"
                        .formatted(parts[0], parts[1], WAIT.toSeconds()))
            .collect(Collectors.joining(","));
    String fields =
        "data: {}, rollout: {restart: 'OptIn', maxRestarts: 2, timeout: '2m', undoOnFailure: %s, stages: [%s]}"
            .formatted(undoOnFailure, list);
    outline =
        ClusterSecretParser.parse(Manifests.clusterSecret("db", fields), Settings.DEFAULT)
            .valid()
            .outline();
  }

  void changeLeader() {
    attempts.clear();
    checkedAt = Instant.EPOCH;
    tenants.forEach(tenant -> tenant.failure = null);
  }

  int valueOf(long revision) {
    return values.get(revision);
  }

  /** Asks for a decision, but only if something has changed or the last one asked to be woken. */
  void decide() {
    Observation seen = observe(now);
    if (last != null
        && observe(last.now()).equals(last)
        && (step.wakeAt() == null || now.isBefore(step.wakeAt()))) {
      return;
    }
    last = seen;
    step = Decider.decide(seen);
    if (step.clearance() != null) {
      record = step.clearance();
      values.putIfAbsent(record.number(), wanted);
      record =
          record.with(
              record
                  .revisions()
                  .withNewest(
                      record.revisions().newest().storedAs("stored", "uid-" + record.number())));
    }
    attempts.clear();
    step.consumers().stream()
        .filter(consumer -> consumer.attempt() != null)
        .forEach(consumer -> attempts.put(consumer.group().namespace(), consumer.attempt()));
    for (ConsumerState consumer : step.restarts()) {
      Tenant tenant = tenant(consumer.group().namespace());
      tenant.mark = new RestartMark(ChangeTime.of(now), Set.of(consumer.change()));
      tenant.rolling = true;
    }
    step.retries().stream()
        .map(this::tenant)
        .forEach(
            tenant ->
                tenant.failure = new Observation.Failure("refused", tenant.failure.since(), now));
    if (step.podCheck() != null) {
      checkedAt = now;
    }
  }

  /**
   * Lets a second pass, in which some of the copies are written and some Pods start, crash or
   * recover.
   */
  void passASecond() {
    now = now.plusSeconds(1);
    for (Tenant tenant : tenants) {
      int target = targetOf(tenant);
      if (target != tenant.value && tenant.refusesWrites) {
        tenant.failure =
            Objects.requireNonNullElse(
                tenant.failure, new Observation.Failure("refused", now, null));
      } else {
        tenant.failure = null;
        if (target != tenant.value && random.nextBoolean()) {
          tenant.value = target;
          tenant.changedAt = now;
          continue;
        }
      }
      runApp(tenant);
    }
  }

  void crash(Tenant tenant) {
    if (tenant.isReady()) {
      tenant.crashedAt = now;
      setStatus(tenant, PodStatus.crashed(tenant.startedAt, tenant.crashes++));
    }
  }

  private void runApp(Tenant tenant) {
    if (!tenant.hasApp || tenant.value == 0) {
      return;
    }
    if (tenant.pod == null || (tenant.rolling && random.nextInt(3) == 0)) {
      tenant.startedAt = now.truncatedTo(ChronoUnit.SECONDS);
      tenant.podObject =
          Manifests.json(
              "metadata: {namespace: '%s', name: 'web-0', uid: '%1$s %s', creationTimestamp: '%2$s', ownerReferences: [{kind: 'Deployment', name: 'web', controller: true}]}, %s"
                  .formatted(tenant.name, tenant.startedAt, SPEC));
      tenant.read = tenant.value;
      tenant.crashes = 0;
      tenant.crashedAt = Instant.EPOCH;
      tenant.rolling = false;
      setStatus(tenant, PodStatus.ready(tenant.startedAt, 0));
    } else if (!tenant.isReady() && random.nextInt(3) == 0) {
      setStatus(tenant, PodStatus.ready(tenant.startedAt, tenant.crashes));
    } else if (bad.contains(tenant.read) && random.nextInt(10) == 0) {
      crash(tenant);
    }
  }

  private void setStatus(Tenant tenant, String status) {
    tenant.pod =
        PodView.of(tenant.podObject.setAll(Manifests.json(status)), List.of(COPY), tenant.pod, now);
  }

  /** What the real plan wants there, given the record. */
  private int targetOf(Tenant tenant) {
    if (record == null) {
      return tenant.value;
    }
    Supply supply =
        record.supply(
            outline.stages(), revision -> payload(valueOf(revision.number())), outline.selection());
    return Plan.of(outline, "uid", supply).desireIn(tenant.view())
            instanceof DesiredState.Present present
        ? Integer.parseInt(present.payloadFor(payload(tenant.value).content()).content().digest())
        : tenant.value;
  }

  private static Payload payload(int value) {
    return new Payload(
        new Content("Opaque", false, Set.of(), Integer.toString(value)),
        Set.of(),
        new OurMetadata(null, ""),
        0,
        HeldCertificates.NONE);
  }

  private Observation observe(Instant at) {
    Map<String, Observation.Copy> copies = new HashMap<>();
    List<PodGroup> groups = new ArrayList<>();
    for (Tenant tenant : tenants) {
      Observation.Copy.State state =
          tenant.value == 0 ? Observation.Copy.State.KEPT : Observation.Copy.State.RIGHT;
      if (targetOf(tenant) != tenant.value) {
        state =
            tenant.failure == null
                ? Observation.Copy.State.PENDING
                : Observation.Copy.State.FAILING;
      }
      copies.put(
          tenant.name,
          new Observation.Copy(
              tenant.name,
              Stage.positionOf(outline.stages(), tenant.view()),
              state,
              tenant.value == 0 ? null : Integer.toString(tenant.value),
              tenant.value == 0
                  ? null
                  : new DataAge(ChangeTime.of(tenant.changedAt).epochMicros(), true, 0, false),
              state == Observation.Copy.State.FAILING ? tenant.failure : null));
      if (tenant.hasApp) {
        Workload workload =
            new Workload(
                WorkloadKind.Deployment,
                tenant.name,
                "web",
                tenant.name,
                new ResourceVersion(1),
                null,
                Set.of(COPY),
                tenant.optedIn ? RestartChoice.YES : RestartChoice.NONE,
                null,
                tenant.mark,
                !tenant.rolling && tenant.isReady()
                    ? Workload.Progress.ROLLED_OUT
                    : Workload.Progress.ROLLING,
                true);
        groups.add(
            new PodGroup(
                tenant.name, workload.asOwner(), workload, Stream.ofNullable(tenant.pod).toList()));
      }
    }
    Map<Long, String> digests = new HashMap<>();
    if (record != null) {
      record
          .revisions()
          .all()
          .forEach(
              revision ->
                  digests.put(revision.number(), Integer.toString(valueOf(revision.number()))));
    }
    return new Observation(
        at,
        outline.rollout(),
        steering,
        COPY,
        Integer.toString(wanted),
        new Observation.Stored(
            TERMS,
            new Observation.Basis(1, Map.of(), false),
            false,
            record,
            false,
            digests,
            true,
            0,
            null),
        new Observation.Copies(true, true, copies),
        new Observation.Consumers(
            watch, checkedAt, Instant.EPOCH, groups, Map.copyOf(attempts), Map.of(), Map.of()));
  }

  private Tenant tenant(String name) {
    return tenants.stream().filter(each -> each.name.equals(name)).findAny().orElseThrow();
  }
}
