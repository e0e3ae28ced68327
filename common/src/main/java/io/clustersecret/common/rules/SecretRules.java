package io.clustersecret.common.rules;

import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.SecretData;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** What the API server demands of a Secret's data, given its type. */
public final class SecretRules {
  public static final String OPAQUE = "Opaque";
  public static final String DOCKER_CONFIG = "kubernetes.io/dockerconfigjson";
  public static final String LEGACY_DOCKER_CONFIG = "kubernetes.io/dockercfg";
  static final String TLS = "kubernetes.io/tls";
  private static final String BASIC_AUTH = "kubernetes.io/basic-auth";
  private static final String SSH_AUTH = "kubernetes.io/ssh-auth";

  public static final List<String> BUILT_IN_TYPES =
      List.of(OPAQUE, DOCKER_CONFIG, LEGACY_DOCKER_CONFIG, TLS, BASIC_AUTH, SSH_AUTH);
  public static final List<String> REFUSED_TYPES =
      List.of("kubernetes.io/service-account-token", "bootstrap.kubernetes.io/token");
  public static final int MAX_BYTES = 1 << 20;
  private static final int MAX_REQUEST_BYTES = 3 << 20;

  private SecretRules() {}

  /** Whether the kubelet uses a Secret of this type to pull images. */
  public static boolean isPullSecret(String type) {
    return type.equals(DOCKER_CONFIG) || type.equals(LEGACY_DOCKER_CONFIG);
  }

  static List<Problem> checkSize(SecretData data, Kind kind) {
    if (data.sizeOfKeys() > MAX_REQUEST_BYTES) {
      return List.of(
          new Problem(
              "data",
              "its keys alone come to "
                  + data.sizeOfKeys()
                  + " bytes, and the API server takes at most 3 MiB; split it up"));
    }
    if (data.size() <= MAX_BYTES) {
      return List.of();
    }
    String message =
        "comes to "
            + data.size()
            + " bytes, and a "
            + kind
            + " holds at most "
            + MAX_BYTES
            + " (1 MiB); split it up";
    return List.of(new Problem("data", message));
  }

  /**
   * Checks the data against the type.
   *
   * @param unreadable keys that are there, but whose values are unknown or were refused already
   */
  static List<Problem> checkType(String type, SecretData data, Set<String> unreadable) {
    List<Problem> problems = new ArrayList<>();
    Predicate<String> has = key -> data.get(key) != null || unreadable.contains(key);
    for (String key : requiredKeys(type)) {
      byte[] value = data.get(key);
      String field = "data[" + key + "]";
      if (!has.test(key)) {
        problems.add(new Problem(field, "is missing; type " + type + " needs this key"));
      } else if (value != null && type.equals(SSH_AUTH) && value.length == 0) {
        problems.add(new Problem(field, "is empty; type " + type + " needs a private key here"));
      } else if (value != null && key.startsWith(".docker") && !DockerConfig.isValid(value)) {
        problems.add(
            new Problem(
                field,
                "is not a JSON object; give the whole of Docker's config.json, and in data encode"
                    + " it as base64 exactly once"));
      }
    }
    if (type.equals(BASIC_AUTH) && !has.test("username") && !has.test("password")) {
      problems.add(new Problem("data", "type " + type + " needs the key username or password"));
    }
    return problems;
  }

  /** Checks {@code target.keys} against the type. */
  static void checkTargetKeys(String type, Set<String> keys, Field field) {
    requiredKeys(type).stream()
        .filter(key -> !keys.contains(key))
        .forEach(key -> field.reject("lacks " + key + ", which type " + type + " needs"));
    if (type.equals(BASIC_AUTH) && !keys.contains("username") && !keys.contains("password")) {
      field.reject("lacks both username and password, and type " + type + " needs one");
    }
  }

  private static List<String> requiredKeys(String type) {
    return switch (type) {
      case TLS -> List.of("tls.crt", "tls.key");
      case SSH_AUTH -> List.of("ssh-privatekey");
      case DOCKER_CONFIG -> List.of(DockerConfig.KEY);
      case LEGACY_DOCKER_CONFIG -> List.of(".dockercfg");
      default -> List.of();
    };
  }
}
