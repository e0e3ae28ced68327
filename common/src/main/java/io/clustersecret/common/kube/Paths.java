package io.clustersecret.common.kube;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.clustersecret.common.consumer.Workload;
import io.clustersecret.common.consumer.WorkloadKind;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Place;
import java.net.URLEncoder;

/** The API server's paths. Names have been validated, so none needs escaping. */
public final class Paths {
  public static final String NAMESPACES = "/api/v1/namespaces";

  public static final String SERVICE_ACCOUNTS = "/api/v1/serviceaccounts";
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
    return "/api/v1/" + kind.resource();
  }

  public static String all(Kind kind, String namespace) {
    return namespace(namespace) + "/" + kind.resource();
  }

  public static String of(Place place) {
    return all(place.kind(), place.namespace()) + "/" + place.name();
  }

  /** In every namespace. */
  public static String all(WorkloadKind kind) {
    return "/apis/" + kind.group() + "/v1/" + kind.resource();
  }

  public static String of(Workload workload) {
    WorkloadKind kind = workload.kind();
    return "/apis/"
        + kind.group()
        + "/v1/namespaces/"
        + workload.namespace()
        + "/"
        + kind.resource()
        + "/"
        + workload.name();
  }

  public static String with(String path, String parameter, String value) {
    return path
        + (path.contains("?") ? "&" : "?")
        + parameter
        + "="
        + URLEncoder.encode(value, UTF_8);
  }
}
