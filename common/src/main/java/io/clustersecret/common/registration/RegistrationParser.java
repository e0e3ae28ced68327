package io.clustersecret.common.registration;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.SecretData;
import io.clustersecret.common.text.Json;
import io.clustersecret.common.text.Text;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads the current context of a registered kubeconfig, by an allow-list. fabric8's loader is not
 * used, because it would run the commands and read the files that a kubeconfig names.
 */
public final class RegistrationParser {
  /** Ours, Cluster API's and vcluster's. */
  private static final List<String> KEYS = List.of("kubeconfig", "value", "config");

  private static final int LONGEST = 256 * 1024;

  /** Each watch keeps its request, which has the token and the server's URL. */
  private static final int LONGEST_TOKEN = 16 * 1024;

  private static final int LONGEST_SERVER = 1024;

  private static final Set<String> CLUSTER_FIELDS =
      Set.of(
          "server",
          "certificate-authority-data",
          "tls-server-name",
          "disable-compression",
          "extensions");
  private static final Set<String> USER_FIELDS =
      Set.of("token", "client-certificate-data", "client-key-data", "extensions");

  /** Even an empty mapping turns these on. */
  private static final Set<String> PROGRAMS = Set.of("exec", "auth-provider");

  private final List<String> problems = new ArrayList<>();

  private RegistrationParser() {}

  /** {@code secret} is null if there is none at that place. */
  public static Registration parse(Place place, @Nullable JsonNode secret) throws Unreachable {
    if (secret == null || !Marks.isRegistration(secret.path("metadata"))) {
      throw notRegistered(place);
    }
    SecretData data = Kind.SECRET.valuesOf(secret);
    byte[] kubeconfig =
        KEYS.stream()
            .map(data::get)
            .filter(Objects::nonNull)
            .findFirst()
            .orElseThrow(
                () ->
                    new Unreachable(
                        place.inWords() + " has no kubeconfig; put one under the key kubeconfig"));
    RegistrationParser parser = new RegistrationParser();
    Registration registration = parser.read(kubeconfig);
    if (registration == null) {
      throw refused(place, Text.some(parser.problems));
    }
    return registration;
  }

  private static Unreachable notRegistered(Place place) {
    return new Unreachable(
        "the cluster "
            + place.name()
            + " is not registered; create "
            + place.inWords()
            + " with the label "
            + Marks.CLUSTER
            + "=true");
  }

  public static Unreachable refused(Place place, String why) {
    return new Unreachable("the kubeconfig in " + place.inWords() + " is refused: " + why);
  }

  /** Null if it has problems. */
  private @Nullable Registration read(byte[] kubeconfig) {
    JsonNode root = tree(kubeconfig);
    JsonNode context = problems.isEmpty() ? currentContext(root) : root;
    if (!problems.isEmpty()) {
      return null;
    }
    JsonNode cluster = named(root, "cluster", context.path("cluster"));
    JsonNode user = named(root, "user", context.path("user"));
    refuseAllBut(CLUSTER_FIELDS, cluster);
    refuseAllBut(USER_FIELDS, user);
    if (!problems.isEmpty()) {
      return null;
    }
    URI server = server(cluster.path("server").asText("").strip());
    String authorities = decoded(cluster, "certificate-authority-data");
    String serverName =
        matching(cluster, "tls-server-name", "[-.:a-zA-Z0-9]{1,253}", "is not a host's name");
    String token = matching(user, "token", "[!-~]+", "has a character that no token has");
    refuseLongerThan(LONGEST_SERVER, cluster, "server");
    refuseLongerThan(LONGEST_TOKEN, user, "token");
    String chain = decoded(user, "client-certificate-data");
    String key = decoded(user, "client-key-data");
    // Like kubectl, we ignore a key that has no certificate.
    if (problems.isEmpty() && chain != null && key == null) {
      problems.add("client-certificate-data needs client-key-data");
    } else if (problems.isEmpty() && token == null && chain == null) {
      problems.add("its user has neither a token nor client-certificate-data");
    }
    return server == null || !problems.isEmpty()
        ? null
        : new Registration(
            server,
            authorities,
            serverName,
            token,
            chain == null || key == null ? null : new Registration.ClientCertificate(chain, key));
  }

  private JsonNode tree(byte[] kubeconfig) {
    if (kubeconfig.length > LONGEST) {
      problems.add("it is larger than " + LONGEST / 1024 + " KiB");
      return MissingNode.getInstance();
    }
    try {
      return KubeconfigSyntax.read(kubeconfig);
    } catch (KubeconfigSyntax.Malformed e) {
      problems.add(String.valueOf(e.getMessage()));
      return MissingNode.getInstance();
    }
  }

  private JsonNode currentContext(JsonNode root) {
    JsonNode current = root.path("current-context");
    if (isSet(current)) {
      return named(root, "context", current);
    }
    if (root.path("contexts").size() != 1) {
      problems.add(
          root.isObject()
              ? "it has no current-context"
              : "it is not a kubeconfig; was it base64-encoded twice?");
    }
    return root.at("/contexts/0/context");
  }

  /** The item of {@code clusters}, {@code users} or {@code contexts} with this name. */
  private JsonNode named(JsonNode root, String what, JsonNode name) {
    List<JsonNode> found =
        root.path(what + "s")
            .valueStream()
            .filter(item -> item.path("name").asText().equals(name.asText()))
            .toList();
    if (found.size() != 1) {
      problems.add(
          what
              + "s has "
              + (found.isEmpty() ? "no" : "more than one")
              + " item with the name in use");
      return MissingNode.getInstance();
    }
    return found.get(0).path(what);
  }

  private void refuseAllBut(Set<String> allowed, JsonNode fields) {
    fields.forEachEntry(
        (name, value) -> {
          if (!allowed.contains(name)) {
            if (isSet(value) || (PROGRAMS.contains(name) && value.isObject())) {
              problems.add(objection(name));
            }
          } else if (!name.equals("extensions") && value.isContainerNode() && isSet(value)) {
            problems.add(name + " is not text");
          }
        });
  }

  private void refuseLongerThan(int bytes, JsonNode fields, String name) {
    if (fields.path(name).asText().strip().length() > bytes) {
      problems.add(name + " is longer than " + bytes / 1024 + " KiB");
    }
  }

  private static String objection(String field) {
    return switch (field) {
      case "exec", "auth-provider" -> field + " would run a program (give an inline token)";
      case "tokenFile" -> "tokenFile is a file's path (give an inline token)";
      case "certificate-authority", "client-certificate", "client-key" ->
          field + " is a file's path (give " + field + "-data)";
      case "insecure-skip-tls-verify" ->
          field + " skips the TLS check (give certificate-authority-data)";
      // A typo such as "token:abc" makes the value part of a field's name.
      default ->
          (field.matches("[-a-zA-Z]{1,32}") ? field : "a misspelt field")
              + " is not supported (remove it)";
    };
  }

  private @Nullable URI server(String text) {
    try {
      URI server = new URI(text);
      if ("https".equalsIgnoreCase(server.getScheme())
          && server.getHost() != null
          && server.getPort() <= 65_535
          && server.getRawUserInfo() == null
          && server.getRawQuery() == null
          && server.getRawFragment() == null) {
        return server;
      }
    } catch (URISyntaxException quotesTheText) {
      // It gets the same advice as any other bad address.
    }
    problems.add("server must be https://HOST[:PORT][/PATH]");
    return null;
  }

  private @Nullable String matching(JsonNode fields, String name, String shape, String objection) {
    if (!isSet(fields.path(name))) {
      return null;
    }
    String text = fields.path(name).asText().strip();
    if (!text.matches(shape)) {
      problems.add(name + " " + objection);
    }
    return text;
  }

  private @Nullable String decoded(JsonNode fields, String name) {
    if (!isSet(fields.path(name))) {
      return null;
    }
    try {
      return new String(
          Base64.getDecoder().decode(fields.path(name).asText().replaceAll("\\s", "")), UTF_8);
    } catch (IllegalArgumentException e) {
      problems.add(name + " is not base64");
      return null;
    }
  }

  /** Tools write fields that they do not use as null, "", false, [] or {}. */
  private static boolean isSet(JsonNode value) {
    return !Json.isAbsent(value)
        && !value.equals(BooleanNode.FALSE)
        && !value.equals(TextNode.valueOf(""))
        && !(value.isContainerNode() && value.isEmpty());
  }
}
