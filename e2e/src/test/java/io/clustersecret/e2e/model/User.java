package io.clustersecret.e2e.model;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.model.Kind;
import io.clustersecret.e2e.faults.Canary;
import io.clustersecret.e2e.harness.ClusterAccess;
import io.clustersecret.e2e.harness.ObjectStore;
import io.clustersecret.e2e.sandbox.ClusterSecrets;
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
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Carries out steps, and remembers which changes of Secrets and ConfigMaps were its own. */
final class User {
  static final String ACCOUNT = "builder";
  static final String OWN_PULL_SECRET = "own";

  private static final Pattern SLIP =
      Pattern.compile("[Ii]f that is meant|the kubelet ignores|could not be checked; try again");
  private static final String EXCLUDE = "clustersecret.io/exclude";
  private static final String SCRIBBLE = ClusterAccess.base64(Canary.value("scribble"));

  private final ClusterAccess cluster;
  private final KubernetesClient client;
  private final KubernetesClient unchecked;
  private final List<Stages.Given> orders = new ArrayList<>();
  private final Map<String, String> namespaceUids = new HashMap<>();
  private final Set<String> written = new HashSet<>();
  private final Set<String> deleted = new HashSet<>();

  /**
   * {@code unchecked} writes what the webhook would refuse, as a restore or the Python operator can
   * have left it.
   */
  User(ClusterAccess cluster, KubernetesClient unchecked) {
    this.unchecked = unchecked;
    this.cluster = cluster;
    this.client = cluster.client();
  }

  List<Stages.Given> orders() {
    return orders;
  }

  boolean wrote(Stored secret) {
    return written.contains(secret.version());
  }

  boolean deleted(Stored lastVersion) {
    return deleted.contains(lastVersion.version());
  }

  void perform(Step step, State after) throws InterruptedException {
    if (step instanceof Step.Create create) {
      Map<String, Object> fields = new HashMap<>();
      create.fields().forEachEntry(fields::put);
      write(
          create.name(),
          after,
          as -> ClusterSecrets.in(as).resource(ClusterSecrets.of(create.name(), fields)).create());
    } else if (step instanceof Step.Edit edit) {
      write(edit.name(), after, as -> patch(as, edit.name(), edit.patch()));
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
    } else if (step instanceof Step.Deploy deploy) {
      client.resource(Consumers.deployment(deploy)).create();
    } else if (step instanceof Step.Steer steer) {
      steer(steer.name(), steer.order());
    } else {
      Thread.sleep(((Step.Pause) step).millis());
    }
  }

  /**
   * Insists on a write that the webhook takes for a slip, since the controller must bear it too. So
   * too if the burst of all worlds has left the webhook no time to check it.
   */
  private void write(String name, State after, Consumer<KubernetesClient> request) {
    try {
      request.accept(clientFor(name, after));
    } catch (KubernetesClientException e) {
      if (e.getCode() != 422 || !SLIP.matcher(e.getMessage()).find()) {
        throw e;
      }
      request.accept(unchecked);
    }
  }

  /**
   * The webhook refuses a source that is the ClusterSecret's own copy, and only timing decides
   * whether it is one.
   */
  private KubernetesClient clientFor(String name, State state) {
    Spec spec = state.specs().get(name);
    boolean mayBeCopy =
        spec.source().filter(place -> !place.name().endsWith("-source")).isPresent();
    return spec.passesAdmission() && !mayBeCopy ? client : unchecked;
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
        .pollInterval(Duration.ofMillis(400))
        .until(() -> cluster.clusterSecret(name), condition);
  }

  private void steer(String name, Step.Order order) {
    long revision = cluster.clusterSecret(name).at("/status/rollout/revision").asLong();
    ObjectNode patch = Script.object();
    patch
        .withObject("/metadata/annotations")
        .put(
            order == Step.Order.UNDO ? "clustersecret.io/undo" : "clustersecret.io/approve",
            revision + (order == Step.Order.APPROVE_STAGING ? "/staging" : ""));
    long nanos = System.nanoTime();
    try {
      patch(client, name, patch);
      orders.add(new Stages.Given(revision, order, nanos));
    } catch (KubernetesClientException e) {
      // There is a newer revision by now, or none to go back to.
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
    return cluster.store(place.isConfigMap() ? Kind.CONFIG_MAP : Kind.SECRET);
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
