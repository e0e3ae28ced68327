package io.clustersecret.common.kube;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.clustersecret.common.consumer.Workload;
import io.clustersecret.common.consumer.WorkloadKind;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.Scope;
import java.net.URLEncoder;

/**
 * The API server's paths. Names have been validated, so none needs escaping. The namespace of a
 * collection may be {@link Scope#EVERYWHERE}.
 */
public final class Paths {
  public static final String NAMESPACES = "/api/v1/namespaces";

  public static final String CLUSTER_SECRETS = "/apis/clustersecret.io/v1/clustersecrets";

  private Paths() {}

  public static String namespace(String name) {
    return NAMESPACES + "/" + name;
  }

  public static String clusterSecret(String name) {
    return CLUSTER_SECRETS + "/" + name;
  }

  /** In every namespace. */
  public static String all(Kind kind) {
    return all(kind, Scope.EVERYWHERE);
  }

  public static String all(Kind kind, String namespace) {
    return collection("/api/v1", namespace, kind.resource());
  }

  public static String all(WorkloadKind kind, String namespace) {
    return collection("/apis/" + kind.group() + "/v1", namespace, kind.resource());
  }

  public static String serviceAccounts(String namespace) {
    return collection("/api/v1", namespace, "serviceaccounts");
  }

  public static String quotas(String namespace) {
    return collection("/api/v1", namespace, "resourcequotas");
  }

  /** Those that have not ended. */
  public static String livePods(String namespace) {
    return with(
        collection("/api/v1", namespace, "pods"),
        "fieldSelector",
        "status.phase!=Succeeded,status.phase!=Failed");
  }

  public static String of(Place place) {
    if (place.isRemote()) {
      // The path would name the local object of that name, which the ClusterSecret's author may
      // have no right to read.
      throw new IllegalArgumentException(place + " is in another cluster");
    }
    return all(place.kind(), place.namespace()) + "/" + place.name();
  }

  public static String of(Workload workload) {
    return all(workload.kind(), workload.namespace()) + "/" + workload.name();
  }

  private static String collection(String group, String namespace, String resource) {
    return group
        + (namespace.equals(Scope.EVERYWHERE) ? "" : "/namespaces/" + namespace)
        + "/"
        + resource;
  }

  public static String with(String path, String parameter, String value) {
    return path
        + (path.contains("?") ? "&" : "?")
        + parameter
        + "="
        + URLEncoder.encode(value, UTF_8);
  }
}
