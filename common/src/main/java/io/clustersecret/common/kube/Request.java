package io.clustersecret.common.kube;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.model.ObjectName;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.model.Scope;
import io.clustersecret.common.text.Json;
import java.util.List;

/**
 * One request to the API server.
 *
 * @param body in parts, so that a large part can be shared between requests
 */
public record Request(
    String method, String path, String accept, String contentType, List<byte[]> body) {
  public static final String JSON = "application/json";
  public static final String MERGE_PATCH = "application/merge-patch+json";
  public static final String JSON_PATCH = "application/json-patch+json";
  public static final String STRATEGIC_PATCH = "application/strategic-merge-patch+json";

  public static Request get(String path) {
    return new Request("GET", path, JSON, JSON, List.of());
  }

  /** Lists the objects of this kind and name in a namespace, or {@link Scope#EVERYWHERE}. */
  public static Request named(ObjectName name, String namespace) {
    return get(Paths.all(name.kind(), namespace))
        .with("fieldSelector", "metadata.name=" + name.name());
  }

  /** The body is a JSON tree, a record or one of fabric8's models, as for a put or a patch. */
  public static Request post(String path, Object object) {
    return new Request("POST", path, JSON, JSON, List.of(Json.bytes(object)));
  }

  public static Request put(String path, Object object) {
    return new Request("PUT", path, JSON, JSON, List.of(Json.bytes(object)));
  }

  public static Request patch(String path, String kind, Object patch) {
    return new Request("PATCH", path, JSON, kind, List.of(Json.bytes(patch)));
  }

  /** Deletes this version of the object, and no other. */
  public static Request delete(String path, ResourceVersion version) {
    ObjectNode options = Json.object();
    options.putObject("preconditions").put("resourceVersion", version.toString());
    return new Request("DELETE", path, JSON, JSON, List.of(Json.bytes(options)));
  }

  /** Asks for the object's metadata alone. */
  public Request metadataOnly() {
    return accepting("PartialObjectMetadata");
  }

  /** Asks for the metadata alone of each item of a list. */
  public Request metadataList() {
    return accepting("PartialObjectMetadataList");
  }

  public Request with(String parameter, String value) {
    return new Request(method, Paths.with(path, parameter, value), accept, contentType, body);
  }

  public long length() {
    long length = 0;
    for (byte[] part : body) {
      length += part.length;
    }
    return length;
  }

  boolean isWatch() {
    return path.contains("watch=true");
  }

  public boolean isWrite() {
    return !method.equals("GET");
  }

  @Override
  public String toString() {
    return method + " " + path;
  }

  private Request accepting(String kind) {
    return new Request(
        method, path, JSON + ";as=" + kind + ";g=meta.k8s.io;v=v1", contentType, body);
  }
}
