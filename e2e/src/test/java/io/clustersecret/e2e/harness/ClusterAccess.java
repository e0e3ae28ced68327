package io.clustersecret.e2e.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.model.Kind;
import io.clustersecret.e2e.sandbox.ApiRequests;
import io.clustersecret.e2e.sandbox.ClusterSecrets;
import io.clustersecret.e2e.sandbox.Command;
import io.clustersecret.e2e.sandbox.Kubeconfig;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.awaitility.Awaitility;

/**
 * What a test does to a cluster, as its administrator. Methods take and return full names. In
 * manifests, patches and kubectl's arguments, <code>${test}</code> stands for this test's unique
 * prefix, so <code>${test}-a</code> is {@code name("a")}.
 *
 * <p>Loading this class makes Awaitility poll for up to 60 s, and ever less often, which spares the
 * CPU.
 */
public abstract class ClusterAccess {
  private static final AtomicInteger TESTS = new AtomicInteger();

  static {
    Awaitility.setDefaultPollDelay(Duration.ZERO);
    Awaitility.setDefaultPollInterval(
        (polls, last) -> Duration.ofMillis(Math.min(30 + 10L * polls, 400)));
    Awaitility.setDefaultTimeout(Duration.ofSeconds(60));
    Awaitility.doNotCatchUncaughtExceptionsByDefault();
  }

  private String prefix = "";
  private Kind kind = Kind.SECRET;

  public abstract Kubeconfig kubeconfig();

  public abstract KubernetesClient client();

  /** Such as "t007". No test's prefix is the start of another's. */
  public String prefix() {
    return prefix;
  }

  /** A name of this test's own, such as "t007-a". */
  public String name(String suffix) {
    return prefix + "-" + suffix;
  }

  /** The text with each <code>${test}</code> replaced. */
  public String expand(String text) {
    return text.replace("${test}", prefix);
  }

  /** Runs real kubectl. A failure is a result; {@code orThrow()} makes it an exception. */
  public Command.Result kubectl(String... arguments) {
    return kubectlWithInput("", arguments);
  }

  public Command.Result kubectlWithInput(String input, String... arguments) {
    Command command = kubeconfig().kubectl().withInput(expand(input));
    for (String argument : arguments) {
      command = command.with(expand(argument));
    }
    return command.run();
  }

  /** The plugin, as this cluster's administrator. */
  public Command plugin() {
    return kubeconfig().plugin();
  }

  /** {@code kubectl apply}, which must succeed. Warnings are in the result's {@code err()}. */
  public Command.Result apply(String manifest, String... flags) {
    return tryApply(manifest, flags).orThrow();
  }

  /** {@code kubectl apply}, which may fail. */
  public Command.Result tryApply(String manifest, String... flags) {
    Stream<String> arguments = Stream.concat(Stream.of("apply", "-f", "-"), Stream.of(flags));
    return kubectlWithInput(manifest, arguments.toArray(String[]::new));
  }

  /** Creates the namespace {@code name(suffix)} and returns that name. */
  public String createNamespace(String suffix) {
    String name = name(suffix);
    client()
        .resource(new NamespaceBuilder().withNewMetadata().withName(name).endMetadata().build())
        .create();
    return name;
  }

  /** Lets the user <code>${test}</code> write ClusterSecrets, and nothing else. */
  public void createAuthor() {
    kubectl("create", "clusterrole", "${test}", "--verb=*", "--resource=clustersecrets").orThrow();
    kubectl("create", "clusterrolebinding", "${test}", "--clusterrole=${test}", "--user=${test}")
        .orThrow();
  }

  /** The kind that the methods below work on. Only the tests that serve both kinds change it. */
  public Kind kind() {
    return kind;
  }

  public void useKind(Kind next) {
    kind = next;
  }

  public ObjectStore store(Kind of) {
    return new ObjectStore(client(), of);
  }

  /** Creates an Opaque Secret with these plain values, or gives the existing one just these. */
  public Secret putSecret(String namespace, String name, Map<String, String> values) {
    return store(kind).put(namespace, name, values);
  }

  /** The Secret, or null if there is none. */
  public Secret secret(String namespace, String name) {
    return store(kind).get(namespace, name);
  }

  /** The Secret's values as plain text, or null if there is no such Secret. */
  public Map<String, String> values(String namespace, String name) {
    return store(kind).values(namespace, name);
  }

  /** Waits until the Secret holds exactly these plain values. */
  public void awaitValues(String namespace, String name, Map<String, String> values) {
    store(kind).awaitValues(namespace, name, values);
  }

  public void awaitNoSecret(String namespace, String name) {
    store(kind).awaitGone(namespace, name);
  }

  /** The ClusterSecret as JSON, for paths like {@code .at("/status/synced").asInt()}. */
  public JsonNode clusterSecret(String name) {
    return client()
        .getKubernetesSerialization()
        .convertValue(ClusterSecrets.in(client()).withName(name).require(), JsonNode.class);
  }

  /** Changes a ClusterSecret by a JSON merge patch, without the cost of starting kubectl. */
  public void patchClusterSecret(String name, String mergePatch) {
    ClusterSecrets.in(client())
        .withName(name)
        .patch(PatchContext.of(PatchType.JSON_MERGE), expand(mergePatch));
  }

  /** {@link #awaitReason} with "Synced". */
  public JsonNode awaitReady(String name) {
    return awaitReason(name, "Synced");
  }

  /** Waits until Ready has this reason for the current generation, and returns the status. */
  public JsonNode awaitReason(String name, String reason) {
    AtomicReference<JsonNode> seen = new AtomicReference<>();
    await()
        .untilAsserted(
            () -> {
              JsonNode object = clusterSecret(name);
              JsonNode status = object.path("status");
              seen.set(status);
              assertThat(
                      status.at("/conditions/0/reason").asText()
                          + " at "
                          + status.path("observedGeneration"))
                  .as("%s, whose status is %s", name, status)
                  .isEqualTo(reason + " at " + object.at("/metadata/generation"));
            });
    return seen.get();
  }

  /** The API server's request counts. Subtract an earlier reading with {@code since}. */
  public ApiRequests apiRequests() {
    return ApiRequests.read(client());
  }

  public static String base64(String text) {
    return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
  }

  protected void takeNewPrefix() {
    prefix = "t%03d".formatted(TESTS.incrementAndGet());
  }

  protected void usePrefix(String own) {
    prefix = own;
  }
}
