package io.clustersecret.e2e.kubeconfig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.registration.Registration;
import io.clustersecret.common.registration.RegistrationParser;
import io.clustersecret.common.text.Json;
import io.clustersecret.e2e.harness.InstallHook;
import io.clustersecret.e2e.kubeconfig.Witness.Visits;
import io.clustersecret.e2e.sandbox.Command;
import io.clustersecret.e2e.sandbox.Disk;
import io.clustersecret.e2e.sandbox.Kubeconfig;
import io.clustersecret.e2e.sandbox.Tool;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** We use the server, the identity and the namespace that the real kubectl uses, or both refuse. */
@Tag("long")
@Tag("extra")
class KubectlAgreementIT {
  private static final String TOKEN = "token: abc";
  private static final String HELPER =
      "exec: {apiVersion: client.authentication.k8s.io/v1, command: ./helper, args: ['a$b'],"
          + " interactiveMode: IfAvailable, provideClusterInfo: true, installHint: Install the helper}";
  private static final String REPLY =
      """
      printf '{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "%s"}}' "$token"
      """;
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  @TempDir Path dir;
  private final Map<String, String> environment = new HashMap<>();
  private Witness witness;
  private Kubeconfig kubeconfig;

  @BeforeEach
  void start() throws Exception {
    witness = new Witness("127.0.0.1");
    kubeconfig = new Kubeconfig(dir.resolve("kubeconfig"));
    environment.putAll(kubeconfig.plugin().environment());
    environment.put("NO_PROXY", "*");
    environment.put("KUBERNETES_SERVICE_HOST", "");
  }

  @AfterEach
  void stop() {
    witness.close();
  }

  @Test
  void aHelperGetsItsArgumentsAndItsRequestAndShowsItsPrompt() throws IOException {
    useHelper(
        """
        echo 'To sign in, open the page' >&2
        case $KUBERNETES_EXEC_INFO in *'/one"'*) token=$1 ;; *) exit 1 ;; esac
        """);

    assertThat(assertBothCall("one: Bearer a$b", "team").err()).contains("To sign in");
  }

  @Test
  void aHelperReadsTheTerminal() throws IOException {
    useHelper("[ -t 0 ] && read -r token\n");

    for (Command command : List.of(kubectl(), plugin())) {
      String line = "'" + String.join("' '", command.words()) + "'";
      new Command(List.of("script", "-qec", line, "/dev/null"), environment, "typed\n").run();
      assertThat(witness.takeVisits().callers()).as(line).containsExactly("one: Bearer typed");
    }
  }

  @Test
  void aHelperThatFailsOrIsMissingEndsTheCommand() throws IOException {
    useHelper("echo 'The session has expired' >&2; exit 3\n");
    assertBothRefuse("The session has expired");
    assertThat(hook().run().err()).contains("exec gave no credential");
    assertThat(witness.takeVisits()).isEqualTo(Visits.NONE);

    write(HELPER.replace("./helper", "clustersecret-absent-helper"));
    assertBothRefuse("Install the helper");
  }

  @Test
  void theTimeThatALoginTakesIsNotTheRequests() throws IOException {
    useHelper("sleep 4; token=late\n");

    Command.Result result = plugin().run("--request-timeout=3");

    assertThat(result.err()).contains("you may not read");
    assertThat(witness.takeVisits().callers()).containsExactly("one: Bearer late");
  }

  @Test
  void aServerThatNeverAnswersEndsTheCommand() {
    write(TOKEN);

    Command.Result result =
        plugin().run("--request-timeout=0.2s", "--server", witness.url(Witness.SILENT));

    assertThat(result.err()).contains("no answer from the API server");
    assertThat(result.exitCode()).isEqualTo(1);
  }

  @Test
  void variablesThatKubectlIgnoresChangeNothing() {
    write(TOKEN);
    environment.put("KUBERNETES_MASTER", witness.url("two"));
    environment.put("KUBERNETES_NAMESPACE", "elsewhere");
    environment.put("KUBERNETES_AUTH_TOKEN", "other");

    assertBothCall("one: Bearer abc", "team");
  }

  @Test
  void aDanglingContextInTheFirstFileIsNotReplacedByTheSeconds() {
    write(TOKEN);
    putInFront("current-context: gone");

    assertBothRefuse("gone");
    assertThat(hook().run().err()).contains("the kubeconfig has no context \"gone\"");
    assertThat(witness.takeVisits()).isEqualTo(Visits.NONE);
  }

  @Test
  void theFirstFileThatHasANameWins() {
    write(TOKEN);
    putInFront("contexts: [{name: here, context: {cluster: two, user: me}}]");

    assertBothCall("two: Bearer abc", "default");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256",
        "genpkey -algorithm ED25519",
        "ecparam -genkey -name prime256v1"
      })
  void aClientKeyMayHaveAnyFormThatGoReads(String generate) {
    Command openssl = Command.of(List.of("openssl"));
    Path key = Disk.write(dir.resolve("key"), openssl.run(generate.split(" ")).orThrow().out());
    Disk.write(
        dir.resolve("crt"),
        openssl.run("req", "-x509", "-subj", "/CN=me", "-key", key.toString()).orThrow().out());
    write("client-certificate: crt, client-key: key");

    assertBothCall("one: CN=me", "team");
  }

  @Test
  void theServersCertificateIsCheckedAgainstTlsServerName() throws Exception {
    witness.close();
    witness = new Witness("api.test");
    write(TOKEN);
    assertBothRefuse("certificate");

    Disk.write(
        kubeconfig.file(), text(TOKEN).replace("{server:", "{tls-server-name: api.test, server:"));
    assertBothCall("one: Bearer abc", "team");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      --user=other --cluster=two --request-timeout=50            | two: Bearer xyz               | team
      --context=there --request-timeout=1m30s                    | two: Bearer xyz               | away
      --as=al --as-group=a --as-group=b --as-uid=7 --token=t -nx | one: Bearer t, al, a, b, 7    | x
      """)
  void theFlagsMeanWhatKubectlsMean(String flags, String caller, String namespace) {
    write(TOKEN);

    assertBothCall(caller, namespace, flags.split(" "));
  }

  @Test
  void aFlagThatNamesNothingIsRefused() {
    write(TOKEN);

    assertBothRefuse("\"nobody\" does not exist", "--user=nobody");
  }

  @Test
  void kubectlsQuestionToAUserWithoutCredentialsIsShown() {
    write("");

    assertThat(plugin().run().err()).contains("Please enter Username");
    assertThat(witness.takeVisits()).isEqualTo(Visits.NONE);
  }

  @Test
  void withoutKubectlThePluginSaysSo() throws IOException {
    write(TOKEN);
    environment.put("PATH", Files.createDirectory(dir.resolve("empty")).toString());
    environment.put("JAVA_HOME", System.getProperty("java.home"));

    assertThat(plugin().run().err()).startsWith("error: cannot run kubectl");
  }

  @Test
  void onlyItsUserCanReachThePluginsSocketAndNothingOutlivesAKill() throws IOException {
    write(TOKEN);
    Path temporary = Files.createDirectory(dir.resolve("t"));
    environment.put("TMPDIR", temporary.toString());
    // Some distributions' kubectl is a script that runs the real one as its child.
    writeScript("kubectl", "'" + Tool.KUBECTL.path() + "' \"$@\"\nexit\n");
    environment.put("PATH", dir + File.pathSeparator + System.getenv("PATH"));
    ProcessBuilder builder =
        new ProcessBuilder(
            plugin().with("--request-timeout=0", "-s", witness.url(Witness.SILENT)).words());
    builder.environment().putAll(environment);
    Process plugin = builder.start();
    List<ProcessHandle> started;
    try {
      await().atMost(PATIENCE).until(() -> !plugin.isAlive() || hasVisits());
      started = plugin.descendants().toList();
      assertThat(temporary.toFile().listFiles()).hasSize(1);
      assertThat(Files.getPosixFilePermissions(temporary.toFile().listFiles()[0].toPath()))
          .isEqualTo(PosixFilePermissions.fromString("rwx------"));
    } finally {
      plugin.destroyForcibly();
    }

    assertThat(started).isNotEmpty();
    // A process that has ended has no command, even if nobody has reaped it.
    await()
        .atMost(PATIENCE)
        .until(() -> started.stream().allMatch(child -> child.info().command().isEmpty()));
    assertThat(temporary).isEmptyDirectory();
  }

  @Test
  void aRegistrationIsReadAsKubectlReadsIt() throws Exception {
    String plain = text(TOKEN);
    for (String text :
        List.of(
            text(TOKEN + ", as-user-extra: {}"),
            text(TOKEN + ", client-key-data: c3RyYXk="),
            "preferences: {x: &secret abc}\n" + text("token: *secret"),
            "preferences: {x: &base {token: abc}, y: &old {token: old}}\n"
                + text("<<: [*base, *old]"),
            "preferences: &base {token: old}\n" + text("<<: *base, token: abc"),
            "preferences: &base {token: abc}\n" + text("token: old, <<: *base"),
            text("token: !!binary YWJj"),
            plain.replace("{server:", "{insecure-skip-tls-verify: no, server:"),
            plain + "---\n" + text("token: second"),
            new YAMLMapper().readTree(plain).toPrettyString().replace("  ", "\t"))) {
      Disk.write(kubeconfig.file(), text);
      Command.Result result = kubectl().run();
      assertThat(witness.takeVisits().callers())
          .as(text + result.err())
          .containsExactly("one: Bearer abc");

      ObjectNode secret = Json.object();
      secret.putObject("metadata").putObject("labels").put(Marks.CLUSTER, "true");
      secret
          .putObject("data")
          .put("kubeconfig", Base64.getEncoder().encodeToString(text.getBytes(UTF_8)));
      Registration ours = RegistrationParser.parse(new Place(Kind.SECRET, "home", "hub"), secret);
      assertThat(ours.server()).as(text).hasToString(witness.url("one"));
      assertThat(ours.token()).as(text).isEqualTo("abc");
      assertThat(ours.client()).as(text).isNull();
    }
  }

  /** Returns the plugin's result. */
  private Command.Result assertBothCall(String caller, String namespace, String... flags) {
    Visits expected = new Visits(Set.of(caller), Set.of(namespace));
    Command.Result theirs = kubectl().run(flags);
    assertThat(witness.takeVisits()).as("kubectl: " + theirs.err()).isEqualTo(expected);
    Command.Result ours = plugin().run(flags);
    assertThat(witness.takeVisits()).as("the plugin: " + ours.err()).isEqualTo(expected);
    return ours;
  }

  private void assertBothRefuse(String words, String... flags) {
    for (Command command : List.of(kubectl(), plugin())) {
      Command.Result result = command.run(flags);
      assertThat(witness.takeVisits()).as(result.command()).isEqualTo(Visits.NONE);
      assertThat(result.err()).as(result.command()).contains(words).doesNotContain("unexpected");
      assertThat(result.exitCode()).as(result.command()).isEqualTo(1);
    }
  }

  private boolean hasVisits() {
    return !witness.takeVisits().equals(Visits.NONE);
  }

  private Command kubectl() {
    return inEnvironment(kubeconfig.kubectl().with("get", "pods"));
  }

  private Command plugin() {
    return inEnvironment(kubeconfig.plugin().with("why"));
  }

  /** It stands for the controller and the webhook outside a Pod, as they share the code. */
  private Command hook() {
    return inEnvironment(InstallHook.command(kubeconfig.file()));
  }

  private Command inEnvironment(Command command) {
    Map<String, String> all = new HashMap<>(command.environment());
    all.putAll(environment);
    return new Command(command.words(), all, "");
  }

  /** The script must set {@code token}. */
  private void useHelper(String script) throws IOException {
    writeScript("helper", script + REPLY);
    write(HELPER);
  }

  private void writeScript(String name, String script) throws IOException {
    Path file = Disk.write(dir.resolve(name), "#!/bin/sh\n" + script);
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
  }

  private void putInFront(String text) {
    Path first = Disk.write(dir.resolve("first"), text);
    environment.put("KUBECONFIG", first + File.pathSeparator + kubeconfig.file());
  }

  private void write(String user) {
    Disk.write(kubeconfig.file(), text(user));
  }

  private String text(String user) {
    return """
        apiVersion: v1
        kind: Config
        current-context: here
        contexts:
          - {name: here, context: {cluster: one, user: me, namespace: team}}
          - {name: there, context: {cluster: two, user: other, namespace: away}}
        clusters: [{name: one, cluster: {%s}}, {name: two, cluster: {%s}}]
        users: [{name: me, user: {%s}}, {name: other, user: {token: xyz}}]
        """
        .formatted(witness.fields("one"), witness.fields("two"), user);
  }
}
