package io.clustersecret.e2e.benchmark;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.ChangeTime;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.Place;
import io.clustersecret.e2e.sandbox.Settings;
import io.fabric8.kubernetes.api.model.OwnerReference;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.awaitility.Awaitility;

/**
 * Plain writers that write what a copy holds, marks and owner too. They have a control plane of
 * their own, with no webhook and no watch of ours, so the product cannot slow them.
 */
final class Floor implements AutoCloseable {
  private static final String NAME = "floor";

  private final Bench bench;
  private final String ownerUid;

  Floor(Path dir, int namespaces) throws Exception {
    bench = new Bench(dir, namespaces, Settings.DEFAULT);
    bench.delete(Bench.CONFIGURATION);
    Request owner = Request.post(Paths.CLUSTER_SECRETS, Bench.clusterSecret(NAME, ""));
    // The API server goes on calling the webhook for a moment.
    ownerUid =
        Awaitility.await()
            .ignoreException(ApiFailure.class)
            .until(() -> bench.api.send(owner).at("/metadata/uid").asText(), uid -> !uid.isEmpty());
    create(NAME);
  }

  /** The seconds that it takes to create a Secret of this name everywhere. */
  double create(String name) throws Exception {
    return time(
        name, (place, secret) -> Request.post(Paths.all(Kind.SECRET, place.namespace()), secret));
  }

  /** The seconds that it takes to overwrite one everywhere, with no condition. */
  double overwrite() throws Exception {
    return time(NAME, (place, secret) -> Request.put(Paths.of(place), secret));
  }

  /** The seconds that it takes to put a finalizer on each namespace. It is then taken off again. */
  double setFinalizers() throws Exception {
    long began = System.nanoTime();
    patchFinalizers(List.of(Marks.FINALIZER));
    double seconds = Samples.secondsSince(began);
    patchFinalizers(List.of());
    return seconds;
  }

  @Override
  public void close() {
    bench.close();
  }

  private void patchFinalizers(List<String> finalizers) throws Exception {
    var patch = Map.of("metadata", Map.of("finalizers", finalizers));
    bench.inParallel(
        bench.namespaces,
        i -> Request.patch(Paths.namespace(Bench.namespace(i)), Request.MERGE_PATCH, patch));
  }

  private double time(String name, BiFunction<Place, ObjectNode, Request> request)
      throws Exception {
    try (Observer observer = new Observer(bench.api, name)) {
      return FanOut.time(
          bench,
          observer,
          bench.namespaces,
          value ->
              bench.inParallel(
                  bench.namespaces,
                  i -> {
                    Place place = new Place(Kind.SECRET, Bench.namespace(i), name);
                    return request.apply(place, copy(place, value));
                  }));
    }
  }

  private ObjectNode copy(Place place, String value) {
    ObjectNode secret = Bench.secret(place.name(), value);
    ObjectNode metadata = secret.withObjectProperty("metadata");
    metadata.putObject("labels").put(Marks.LABEL, "true");
    metadata
        .putObject("annotations")
        .put(Marks.CREATED_BY, Marks.CREATED_BY_VALUE)
        .put(Marks.OWNER, NAME)
        .put(Marks.CHANGED_AT, ChangeTime.of(Instant.now()).toString())
        .put(Marks.PLACE, place.toString());
    metadata
        .putArray("ownerReferences")
        .addPOJO(
            new OwnerReference(
                "clustersecret.io/v1", false, true, "ClusterSecret", NAME, ownerUid));
    return secret;
  }
}
