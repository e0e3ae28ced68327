package io.clustersecret.common.model;

/** What tells a Secret or a ConfigMap from the others in its namespace. */
public record ObjectName(Kind kind, String name) {
  public Place in(String namespace) {
    return new Place(kind, namespace, name);
  }
}
