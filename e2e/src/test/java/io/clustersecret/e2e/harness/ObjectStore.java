package io.clustersecret.e2e.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.common.model.Kind;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * A cluster's Secrets, or its ConfigMaps. So that one test can serve both kinds, a ConfigMap is
 * shown and taken as a Secret with no type.
 */
public record ObjectStore(KubernetesClient client, Kind kind) {
  public String path(String namespace, String name) {
    return "/api/v1/namespaces/" + namespace + "/" + kind.resource() + "/" + name;
  }

  /** Null if there is none. */
  public Secret get(String namespace, String name) {
    if (kind == Kind.SECRET) {
      return client.secrets().inNamespace(namespace).withName(name).get();
    }
    ConfigMap found = client.configMaps().inNamespace(namespace).withName(name).get();
    return found == null ? null : asSecret(found);
  }

  /** Its values as plain text; null if there is no such object. */
  public Map<String, String> values(String namespace, String name) {
    Secret found = get(namespace, name);
    return found == null ? null : recode(found.getData(), ObjectStore::plain);
  }

  /** Those with our label, in every namespace. */
  public List<Secret> marked() {
    return kind == Kind.SECRET
        ? client.secrets().inAnyNamespace().withLabel("clustersecret.io").list().getItems()
        : client
            .configMaps()
            .inAnyNamespace()
            .withLabel("clustersecret.io")
            .list()
            .getItems()
            .stream()
            .map(ObjectStore::asSecret)
            .toList();
  }

  public Secret create(Secret object) {
    return asSecret(client.resource(inItsKind(object)).create());
  }

  /** The object as the API server takes it. */
  public HasMetadata inItsKind(Secret object) {
    return kind == Kind.SECRET
        ? object
        : new ConfigMapBuilder()
            .withMetadata(object.getMetadata())
            .withImmutable(object.getImmutable())
            .withData(recode(object.getData(), ObjectStore::plain))
            .build();
  }

  /** Creates one with these plain values, or gives the existing one just these. */
  public Secret put(String namespace, String name, Map<String, String> values) {
    Map<String, String> encoded = recode(values, ClusterAccess::base64);
    if (get(namespace, name) == null) {
      return create(
          new SecretBuilder()
              .withData(encoded)
              .withNewMetadata()
              .withNamespace(namespace)
              .withName(name)
              .endMetadata()
              .build());
    }
    Object replace =
        Map.of("op", "add", "path", "/data", "value", kind == Kind.SECRET ? encoded : values);
    String patch = "[" + client.getKubernetesSerialization().asJson(replace) + "]";
    PatchContext json = PatchContext.of(PatchType.JSON);
    return kind == Kind.SECRET
        ? client.secrets().inNamespace(namespace).withName(name).patch(json, patch)
        : asSecret(client.configMaps().inNamespace(namespace).withName(name).patch(json, patch));
  }

  public void delete(String namespace, String name) {
    (kind == Kind.SECRET ? client.secrets() : client.configMaps())
        .inNamespace(namespace)
        .withName(name)
        .delete();
  }

  public void awaitValues(String namespace, String name, Map<String, String> values) {
    await()
        .untilAsserted(
            () -> assertThat(values(namespace, name)).as(path(namespace, name)).isEqualTo(values));
  }

  public void awaitGone(String namespace, String name) {
    await(path(namespace, name) + " is gone").until(() -> get(namespace, name) == null);
  }

  public static Secret asSecret(HasMetadata object) {
    if (!(object instanceof ConfigMap configMap)) {
      return (Secret) object;
    }
    return new SecretBuilder()
        .withMetadata(configMap.getMetadata())
        .withImmutable(configMap.getImmutable())
        .withData(recode(configMap.getData(), ClusterAccess::base64))
        .addToData(configMap.getBinaryData())
        .build();
  }

  private static String plain(String base64) {
    return new String(Base64.getDecoder().decode(base64), UTF_8);
  }

  private static Map<String, String> recode(
      Map<String, String> values, UnaryOperator<String> code) {
    Map<String, String> result = new TreeMap<>(values);
    result.replaceAll((key, value) -> code.apply(value));
    return result;
  }
}
