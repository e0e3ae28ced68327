package io.clustersecret.cli.kubectl;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.ClusterConfig;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.rules.Syntax;
import io.clustersecret.common.text.Text;
import io.fabric8.kubernetes.client.Config;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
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

  @Option(
      names = "--kubeconfig",
      paramLabel = "FILE",
      scope = ScopeType.INHERIT,
      description = "The kubeconfig. Default: the same as kubectl's.")
  private @Nullable Path kubeconfig;

  @Option(
      names = "--context",
      paramLabel = "NAME",
      scope = ScopeType.INHERIT,
      description = "The kubeconfig's context to use.")
  private @Nullable String context;

  @Option(
      names = {"-n", "--namespace"},
      paramLabel = "NAME",
      scope = ScopeType.INHERIT,
      description = "The namespace, for why, holders and import.")
  private @Nullable String namespace;

  @Option(
      names = "--as",
      paramLabel = "USER",
      scope = ScopeType.INHERIT,
      description = "The user to impersonate.")
  private @Nullable String user;

  @Option(
      names = "--as-group",
      paramLabel = "GROUP",
      scope = ScopeType.INHERIT,
      description = "A group to impersonate. Can be repeated.")
  private List<String> groups = new ArrayList<>();

  @Option(
      names = "--request-timeout",
      paramLabel = "TIME",
      scope = ScopeType.INHERIT,
      description = "How long one request may take. Default: 30s.")
  private Duration timeout = Duration.ofSeconds(30);

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FORMAT",
      scope = ScopeType.INHERIT,
      description = "json; also wide for holders, and yaml for import.")
  private Format format = Format.table;

  private final Console console;
  private @Nullable Api api;
  private String contextsNamespace = "default";

  public Kubectl(Console console) {
    this.console = console;
  }

  /** Uses this API client in place of the one that the kubeconfig describes. */
  public Kubectl(Console console, Api api) {
    this.console = console;
    this.api = api;
  }

  public Console console() {
    return console;
  }

  /**
   * The format that {@code -o} asks for. It is refused unless it is the default, JSON or one of
   * {@code offered}.
   */
  public Format format(Format... offered) throws Refusal {
    if (format != Format.table && format != Format.json && !List.of(offered).contains(format)) {
      throw new Refusal("this command has no -o " + format + "; use -o json, or leave it out");
    }
    return format;
  }

  /** Null without {@code -n}. */
  public @Nullable String givenNamespace() throws Refusal {
    return namespace == null ? null : checked(Syntax.NAMESPACE, namespace);
  }

  /** That of {@code -n}, or else the context's. */
  public String namespace() throws Refusal {
    api();
    return checked(Syntax.NAMESPACE, Objects.requireNonNullElse(namespace, contextsNamespace));
  }

  /** Takes {@code NAME} or, as kubectl prints it, {@code clustersecret.clustersecret.io/NAME}. */
  public static String clusterSecretName(String argument) throws Refusal {
    return checked(
        Syntax.NAME, argument.replaceFirst("^(csec|clustersecrets?(\\.clustersecret\\.io)?)/", ""));
  }

  public Api api() throws Refusal {
    if (api == null) {
      // As in kubectl, a timeout of zero means no timeout. A day stands in for that.
      api =
          Api.connect(
              config(), "kubectl-clustersecret", timeout.isZero() ? Duration.ofDays(1) : timeout);
    }
    return api;
  }

  /** Empty if it does not exist. {@code what} names it in a failure's message. */
  public Optional<JsonNode> find(Request request, String what) throws Refusal, ApiFailure {
    try {
      return api().find(request);
    } catch (ApiFailure e) {
      throw e.during("cannot get " + what);
    }
  }

  public Optional<JsonNode> findClusterSecret(String name) throws Refusal, ApiFailure {
    return find(Request.get(Paths.clusterSecret(name)), "the ClusterSecret " + name);
  }

  public JsonNode requireClusterSecret(String name) throws Refusal, ApiFailure {
    return findClusterSecret(name)
        .orElseThrow(() -> new Refusal("there is no ClusterSecret " + name));
  }

  /** Hands over a list's items one by one, and keeps none. */
  public void forEach(Request list, String what, Consumer<JsonNode> items)
      throws Refusal, ApiFailure {
    try {
      api().list(list, FIRST_PAGE, Api.TREE, items);
    } catch (ApiFailure e) {
      throw e.during("cannot list " + what);
    }
  }

  /** Refuses an invalid name, because names are put into URLs. */
  private static String checked(Syntax syntax, String name) throws Refusal {
    Optional<String> objection = syntax.objection(Text.quote(name), name);
    if (objection.isPresent()) {
      throw new Refusal(objection.get());
    }
    return name;
  }

  private Config config() throws Refusal {
    if (kubeconfig != null) {
      if (!Files.isRegularFile(kubeconfig)) {
        throw new Refusal("the kubeconfig " + Text.quote(kubeconfig.toString()) + " is not a file");
      }
      System.setProperty(Config.KUBERNETES_KUBECONFIG_FILE, kubeconfig.toString());
    }
    if (user == null && !groups.isEmpty()) {
      throw new Refusal("--as-group needs --as");
    }
    Config config;
    try {
      config = ClusterConfig.load(System.getenv(), context);
    } catch (IOException e) {
      throw new Refusal(String.valueOf(e.getMessage()));
    } catch (RuntimeException quotesTheFile) {
      throw new Refusal("the kubeconfig cannot be read; see what kubectl config view says of it");
    }
    if (user != null) {
      config.setImpersonateUsername(user);
      config.setImpersonateGroups(groups.toArray(String[]::new));
    }
    contextsNamespace = Objects.requireNonNullElse(config.getNamespace(), contextsNamespace);
    return config;
  }
}
