package io.clustersecret.cli.why;

import io.clustersecret.cli.kubectl.CommandFailure;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.NamespaceView;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Finds the ClusterSecrets to ask about when {@code why} is given no name. */
final class Overview {
  private static final String THE_LIST = "the list of ClusterSecrets";

  private Overview() {}

  /**
   * Every ClusterSecret, and each deleted one that left a copy here. A caller who may not list them
   * gets those that the namespace names.
   *
   * @param view null if the caller may not read the namespace itself
   */
  static SortedSet<String> names(
      PermittedReads reader, String namespace, @Nullable NamespaceView view)
      throws CommandFailure, ApiFailure {
    SortedSet<String> names = new TreeSet<>();
    reader.forEach(
        Request.get(Paths.CLUSTER_SECRETS).metadataList(),
        THE_LIST,
        stored -> names.add(stored.at("/metadata/name").asText()));
    reader
        .copiesIn(namespace)
        .forEach(
            (place, metadata) -> {
              String owner = Marks.ownerOf(place.kind(), metadata);
              if (owner != null) {
                names.add(owner);
              }
            });
    if (reader.isHidden(THE_LIST)) {
      FailureEvent.in(reader, namespace).forEach(event -> names.add(event.clusterSecret()));
      if (view != null) {
        names.addAll(view.exclusions());
      }
    }
    // Tenants can write Events and annotations, and these names go into URLs.
    names.removeIf(name -> !Marks.isName(name));
    return names;
  }
}
