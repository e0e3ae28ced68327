package io.clustersecret.cli.kubectl;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.cli.connection.Connection;
import io.clustersecret.cli.connection.ConnectionFlags;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.rules.Syntax;
import io.clustersecret.common.text.Text;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** kubectl's usual flags, and the cluster that they name. */
public final class Kubectl {
  /** Objects can be large, so a list starts small. Later pages grow. */
  private static final int FIRST_PAGE = 32;

  /** As {@code -o} spells it. */
  public enum Format {
    table,
    wide,
    json,
    yaml
  }

  @Mixin private final ConnectionFlags flags = new ConnectionFlags();

  @Option(
      names = {"-n", "--namespace"},
      paramLabel = "NAME",
      scope = ScopeType.INHERIT,
      description = "The namespace, for why, holders and import.")
  private @Nullable String namespace;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FORMAT",
      scope = ScopeType.INHERIT,
      description = "json; also wide for holders, and yaml for import.")
  private Format format = Format.table;

  private final Console console;
  private @Nullable Connection connection;

  public Kubectl(Console console) {
    this.console = console;
  }

  /** Uses this API client in place of the one that the kubeconfig describes. */
  public Kubectl(Console console, Api api) {
    this.console = console;
    this.connection = new Connection(api, "default");
  }

  public Console console() {
    return console;
  }

  /**
   * The format that {@code -o} asks for. It is refused unless it is the default, JSON or one of
   * {@code offered}.
   */
  public Format format(Format... offered) throws CommandFailure {
    if (format != Format.table && format != Format.json && !List.of(offered).contains(format)) {
      throw new CommandFailure(
          "this command has no -o " + format + "; use -o json, or leave it out");
    }
    return format;
  }

  /** Null without {@code -n}. */
  public @Nullable String givenNamespace() throws CommandFailure {
    return namespace == null ? null : checked(Syntax.NAMESPACE, namespace);
  }

  /** That of {@code -n}, or else the context's. */
  public String namespace() throws CommandFailure {
    return checked(
        Syntax.NAMESPACE, Objects.requireNonNullElse(namespace, connection().namespace()));
  }

  /** Takes {@code NAME} or, as kubectl prints it, {@code clustersecret.clustersecret.io/NAME}. */
  public static String clusterSecretName(String argument) throws CommandFailure {
    return checked(
        Syntax.NAME, argument.replaceFirst("^(csec|clustersecrets?(\\.clustersecret\\.io)?)/", ""));
  }

  public Api api() throws CommandFailure {
    return connection().api();
  }

  /** Empty if it does not exist. {@code what} names it in a failure's message. */
  public Optional<JsonNode> find(Request request, String what) throws CommandFailure, ApiFailure {
    try {
      return api().find(request);
    } catch (ApiFailure e) {
      throw e.during("cannot get " + what);
    }
  }

  public Optional<JsonNode> findClusterSecret(String name) throws CommandFailure, ApiFailure {
    return find(Request.get(Paths.clusterSecret(name)), "the ClusterSecret " + name);
  }

  public JsonNode requireClusterSecret(String name) throws CommandFailure, ApiFailure {
    return findClusterSecret(name)
        .orElseThrow(() -> new CommandFailure("there is no ClusterSecret " + name));
  }

  /** Hands over a list's items one by one, and keeps none. */
  public void forEach(Request list, String what, Consumer<JsonNode> items)
      throws CommandFailure, ApiFailure {
    try {
      api().list(list, FIRST_PAGE, Api.TREE, items);
    } catch (ApiFailure e) {
      throw e.during("cannot list " + what);
    }
  }

  /** Refuses an invalid name, because names are put into URLs. */
  private static String checked(Syntax syntax, String name) throws CommandFailure {
    Optional<String> objection = syntax.objection(Text.quote(name), name);
    if (objection.isPresent()) {
      throw new CommandFailure(objection.get());
    }
    return name;
  }

  private Connection connection() throws CommandFailure {
    if (connection == null) {
      try {
        connection = Connection.open(flags, console::prompt);
      } catch (IOException e) {
        throw new CommandFailure(String.valueOf(e.getMessage()));
      }
    }
    return connection;
  }
}
