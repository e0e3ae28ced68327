package io.clustersecret.e2e.model;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.e2e.faults.Canary;
import io.clustersecret.e2e.harness.ClusterAccess;
import io.clustersecret.e2e.harness.ObjectStore;
import io.clustersecret.e2e.sandbox.ClusterSecrets;
import io.clustersecret.e2e.sandbox.Disk;
import io.clustersecret.e2e.sandbox.Sandbox;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.api.model.ServiceAccountBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Carries out steps, and remembers which changes of Secrets and ConfigMaps were its own. */
final class User {
  static final String ACCOUNT = "builder";
  static final String OWN_PULL_SECRET = "own";

  private static final Pattern SLIP =
      Pattern.compile(
          "[Ii]f that is meant|the kubelet ignores|change the data first|could not be checked; try again");
  private static final String EXCLUDE = "clustersecret.io/exclude";
  private static final String SCRIBBLE = ClusterAccess.base64(Canary.value("scribble"));

  private final ClusterAccess cluster;
  private final KubernetesClient client;
  private final KubernetesClient unchecked;
  private final Workloads workloads;
  private final Map<String, String> namespaceUids = new HashMap<>();
  private final Set<String> written = new HashSet<>();
  private final Set<String> deleted = new HashSet<>();
  private Backup backup;

  /**
   * {@code unchecked} writes what the webhook would refuse, as a restore or the Python operator can
   * have left it.
   */
  User(ClusterAccess cluster, KubernetesClient unchecked, Workloads workloads) {
    this.workloads = workloads;
    this.unchecked = unchecked;
    this.cluster = cluster;
    this.client = cluster.client();
  }

  boolean wrote(Stored secret) {
    return written.contains(secret.version());
  }

  boolean deleted(Stored lastVersion) {
    return deleted.contains(lastVersion.version());
  }

  /** Whether the step can wait for time to pass, or for the controller. */
  static boolean mayWait(Step step) {
    return step instanceof Step.Pause
        || step instanceof Step.AwaitReady
        || step instanceof Step.Restore
        || (step instanceof Step.Delete delete && delete.onceObserved());
  }

  /** {@code past} ends with the state after this step. */
  void perform(Step step, Past past) throws InterruptedException {
    State after = past.now();
    if (step instanceof Step.Create create) {
      Map<String, Object> fields = new HashMap<>();
      create.fields().forEachEntry(fields::put);
      write(
          create.name(),
          after,
          as -> ClusterSecrets.in(as).resource(ClusterSecrets.of(create.name(), fields)).create());
    } else if (step instanceof Step.Edit edit) {
      Optional<String> refusal =
          write(edit.name(), after, as -> patch(as, edit.name(), edit.patch()));
      if (suitsWebhook(after.specs().get(edit.name()))) {
        Revocations.check(edit.name(), past, refusal);
      }
    } else if (step instanceof Step.Delete delete) {
      delete(delete);
    } else if (step instanceof Step.PutNamespace put) {
      putNamespace(put.name(), put.tags());
    } else if (step instanceof Step.DeleteNamespace delete) {
      client.namespaces().withName(delete.name()).delete();
    } else if (step instanceof Step.PutSource put) {
      note(store(put.place()).put(put.place().namespace(), put.place().name(), put.values()));
    } else if (step instanceof Step.Plant plant) {
      remove(plant.place());
      unlessOvertaken(() -> note(store(plant.place()).create(foreign(plant))));
    } else if (step instanceof Step.Remove remove) {
      remove(remove.place());
    } else if (step instanceof Step.Damage damage) {
      damage(damage.place(), damage.harm());
    } else if (step instanceof Step.PutAccount put) {
      putAccount(put.namespace());
    } else if (step instanceof Step.AwaitReady ready) {
      awaitObject(
          ready.name(), object -> object.at("/status/conditions/0/status").asText().equals("True"));
    } else if (step instanceof Step.OfPods ofPods) {
      workloads.perform(ofPods);
    } else if (step instanceof Step.BackUp backUp) {
      backup = Backup.take(client, backUp.name());
    } else if (step instanceof Step.Restore restore) {
      restore(restore, after);
    } else if (step instanceof Step.Register register) {
      register(register);
    } else if (step instanceof Step.Steer steer) {
      steer(steer);
    } else {
      Thread.sleep(((Step.Pause) step).millis());
    }
  }

  /**
   * Insists on a write that the webhook takes for a slip, since the controller must bear it too. So
   * too if the burst of all worlds has left the webhook no time to check it. Returns the webhook's
   * refusal, if any.
   */
  private Optional<String> write(String name, State after, Consumer<KubernetesClient> request) {

    try {
      request.accept(suitsWebhook(after.specs().get(name)) ? client : unchecked);
      return Optional.empty();
    } catch (KubernetesClientException e) {
      if (e.getCode() != 422 || !SLIP.matcher(e.getMessage()).find()) {
        throw e;
      }
      request.accept(unchecked);
      return Optional.of(e.getMessage());
    }
  }

  /**
   * The webhook refuses a source that is the ClusterSecret's own copy, and only timing decides
   * whether it is one.
   */
  private static boolean suitsWebhook(Spec spec) {
    boolean mayBeCopy =
        spec.source().filter(place -> !place.name().endsWith("-source")).isPresent();
    return spec.passesAdmission() && !mayBeCopy;
  }

  private static void patch(KubernetesClient as, String name, ObjectNode patch) {
    ClusterSecrets.in(as)
        .resource(ClusterSecrets.of(name, Map.of()))
        .patch(PatchContext.of(PatchType.JSON_MERGE), patch.toString());
  }

  private void delete(Step.Delete step) {
    if (step.onceObserved()) {
      awaitObject(
          step.name(),
          object ->
              object.at("/metadata/generation").asLong()
                  == object.at("/status/observedGeneration").asLong());
    }
    ClusterSecrets.in(step.onceObserved() ? client : unchecked).withName(step.name()).delete();
  }

  private void awaitObject(String name, Predicate<JsonNode> condition) {
    await(name)
        .atMost(World.PATIENCE)
        .pollInterval((polls, last) -> Duration.ofMillis(Math.min(200L * polls, 2000)))
        .until(() -> cluster.clusterSecret(name), condition);
  }

  private void restore(Step.Restore step, State after) {
    backup.awaitLoss(client);
    if (step.withRevisions()) {
      backup.rollout().forEach(secret -> note(client.resource(secret).create()));
    }
    write(
        step.name(), after, as -> ClusterSecrets.in(as).resource(backup.clusterSecret()).create());
  }

  private void register(Step.Register step) {
    if (step.access() == Step.Access.UNREGISTERED) {
      client.secrets().inNamespace(Sandbox.NAMESPACE).withName(step.name()).delete();
      return;
    }
    String kubeconfig = Disk.read(cluster.kubeconfig().file());
    String token = client.getConfiguration().getAutoOAuthToken();
    client
        .resource(
            new SecretBuilder()
                .withNewMetadata()
                .withNamespace(Sandbox.NAMESPACE)
                .withName(step.name())
                .addToLabels("clustersecret.io/cluster", "true")
                .endMetadata()
                .addToData(
                    "kubeconfig",
                    ClusterAccess.base64(
                        step.access() == Step.Access.WORKING
                            ? kubeconfig
                            : kubeconfig.replace(token, Canary.value("token"))))
                .build())
        .serverSideApply();
  }

  private void steer(Step.Steer step) {
    long revision = cluster.clusterSecret(step.name()).at("/status/rollout/revision").asLong();
    ObjectNode patch = Script.object();
    patch
        .withObject("/metadata/annotations")
        .put(
            step.order().annotation(),
            revision + (step.stage().isEmpty() ? "" : "/" + step.stage()));
    try {
      patch(client, step.name(), patch);
    } catch (KubernetesClientException e) {
      // There is a newer revision by now, or the order does not suit this one.
      if (e.getCode() != 422) {
        throw e;
      }
    }
  }

  private void putAccount(String namespace) {
    client
        .resource(
            new ServiceAccountBuilder()
                .withNewMetadata()
                .withNamespace(namespace)
                .withName(ACCOUNT)
                .endMetadata()
                .addNewImagePullSecret(OWN_PULL_SECRET)
                .build())
        .forceConflicts()
        .serverSideApply();
  }

  private ObjectStore store(Place place) {
    return cluster.store(place.kind());
  }

  private void putNamespace(String name, State.Tags tags) {
    String exclude = tags.exclude().isEmpty() ? null : tags.exclude();
    if (namespaceUids.containsKey(name)) {
      ObjectNode patch = Script.object();
      patch.withObject("/metadata/labels").put("env", tags.env());
      patch.withObject("/metadata/annotations").put(EXCLUDE, exclude);
      client
          .namespaces()
          .withName(name)
          .patch(PatchContext.of(PatchType.JSON_MERGE), patch.toString());
      return;
    }
    NamespaceBuilder namespace = new NamespaceBuilder();
    namespace
        .withNewMetadata()
        .withName(name)
        .addToLabels("env", tags.env())
        .withAnnotations(exclude == null ? Map.of() : Map.of(EXCLUDE, exclude))
        .endMetadata();
    namespaceUids.put(name, client.resource(namespace.build()).create().getMetadata().getUid());
  }

  private Secret foreign(Step.Plant plant) {
    Place place = plant.place();
    Content content = plant.content();
    SecretBuilder secret =
        new SecretBuilder().withType(content.type()).withImmutable(content.immutable());
    content.values().forEach((key, value) -> secret.addToData(key, ClusterAccess.base64(value)));
    var metadata = secret.withNewMetadata().withNamespace(place.namespace()).withName(place.name());
    switch (plant.kind()) {
      case PLAIN -> {}
      case DUPLICATED ->
          metadata
              .addToLabels(Stored.LABEL, "true")
              .addToAnnotations(Stored.CREATED_BY, "ClusterSecrets")
              .addToAnnotations(Stored.OWNER, plant.lookalikeOf())
              .addToAnnotations(Stored.PLACE, "elsewhere/" + place.name());
      case CONTROLLED_BY_ANOTHER ->
          metadata.addToOwnerReferences(
              new OwnerReferenceBuilder()
                  .withApiVersion("v1")
                  .withKind("Namespace")
                  .withName(place.namespace())
                  .withUid(namespaceUids.get(place.namespace()))
                  .withController(true)
                  .build());
      case LEFT_BY_THE_PYTHON_OPERATOR ->
          metadata
              .addToLabels(Stored.LABEL, "true")
              .addToAnnotations(Stored.CREATED_BY, "ClusterSecrets");
    }
    return metadata.endMetadata().build();
  }

  private void damage(Place place, Step.Harm harm) {
    Secret secret = store(place).get(place.namespace(), place.name());
    if (secret == null || !Stored.of(secret).isCopy()) {
      return;
    }
    String version = secret.getMetadata().getResourceVersion();
    boolean ofData = harm == Step.Harm.OVERWRITE_DATA || harm == Step.Harm.ADD_KEY;
    switch (ofData && Stored.of(secret).content().immutable() ? Step.Harm.REMOVE_LABELS : harm) {
      case OVERWRITE_DATA -> secret.setData(Map.of("token", SCRIBBLE));
      case ADD_KEY -> secret.getData().put("extra", SCRIBBLE);
      case REMOVE_LABELS -> secret.getMetadata().getLabels().clear();
      case REMOVE_OWNER_REFERENCE -> secret.getMetadata().setOwnerReferences(List.of());
      case ADD_OWN_LABEL -> secret.getMetadata().getLabels().put(Stored.VISITOR, "yes");
    }
    unlessOvertaken(
        () -> {
          HasMetadata damaged = client.resource(store(place).inItsKind(secret)).update();
          // An update that changes nothing answers with the controller's own version.
          if (!damaged.getMetadata().getResourceVersion().equals(version)) {
            note(damaged);
          }
        });
  }

  private void remove(Place place) {
    Secret secret = store(place).get(place.namespace(), place.name());
    if (secret != null) {
      String version = secret.getMetadata().getResourceVersion();
      unlessOvertaken(
          () -> {
            if (!client
                .resource(store(place).inItsKind(secret))
                .lockResourceVersion(version)
                .delete()
                .isEmpty()) {
              deleted.add(version);
            }
          });
    }
  }

  private void note(HasMetadata own) {
    written.add(own.getMetadata().getResourceVersion());
  }

  /** The controller may get there first, and then the step has no effect. */
  private static void unlessOvertaken(Runnable write) {
    try {
      write.run();
    } catch (KubernetesClientException e) {
      if (e.getCode() != 404 && e.getCode() != 409) {
        throw e;
      }
    }
  }
}
