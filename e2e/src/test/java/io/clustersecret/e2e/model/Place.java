package io.clustersecret.e2e.model;

import io.clustersecret.common.model.Kind;

/** Where a Secret or a ConfigMap is, or could be. */
record Place(boolean isConfigMap, String namespace, String name) {
  static Place secret(String namespace, String name) {
    return new Place(false, namespace, name);
  }

  static Place configMap(String namespace, String name) {
    return new Place(true, namespace, name);
  }

  Kind kind() {
    return isConfigMap ? Kind.CONFIG_MAP : Kind.SECRET;
  }

  /** As the marks and status spell it. */
  @Override
  public String toString() {
    return (isConfigMap ? "configmap:" : "") + namespace + "/" + name;
  }
}
