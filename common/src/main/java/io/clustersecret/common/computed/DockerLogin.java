package io.clustersecret.common.computed;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.text.Json;
import java.util.List;

/** A Docker config with the credentials of one registry. */
public record DockerLogin(Template registry, Template username, Template password)
    implements Computed {

  @Override
  public List<KeyUse> uses() {
    return templates().stream().flatMap(template -> template.uses().stream()).toList();
  }

  @Override
  public List<Template> templates() {
    return List.of(registry, username, password);
  }

  @Override
  public byte[] compute(Workspace workspace) throws ComputeException {
    String host = text(registry, workspace);
    String user = text(username, workspace);
    String secret = text(password, workspace);
    if (host.isEmpty() || host.chars().anyMatch(c -> c <= ' ')) {
      throw new ComputeException(
          registry.field(),
          "is empty, or has a space or a line break; for a key that ends in one, write $(key | trim)");
    }

    if (user.contains(":")) {
      throw new ComputeException(
          username.field(),
          "has a \":\", which a registry would take for the start of the password");
    }
    if (user.isBlank() || secret.isBlank()) {
      throw ComputeException.ofInput(
          (user.isBlank() ? username : password).field(),
          "is empty; if it comes from a source, check what writes that source");
    }
    byte[] auth =
        Filter.BASE64.apply(
            (user + ":" + secret).getBytes(UTF_8), workspace, password.field(), "it");
    ObjectNode config = Json.object();
    config
        .putObject("auths")
        .putObject(host)
        .put("username", user)
        .put("password", secret)
        .put("auth", new String(auth, UTF_8));
    return Json.bytes(config);
  }

  private static String text(Template template, Workspace workspace) throws ComputeException {
    byte[] value = template.compute(workspace);
    // Only the filter's checks are wanted: the value must be UTF-8, and still fit once it is
    // escaped.
    Filter.JSON.apply(value, workspace, template.field(), "its value");
    return new String(value, UTF_8);
  }
}
