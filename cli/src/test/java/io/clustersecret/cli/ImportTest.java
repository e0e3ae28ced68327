package io.clustersecret.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.OtherReplicators;
import io.clustersecret.common.model.Outline;
import io.clustersecret.common.model.Selection;
import io.clustersecret.common.rules.ClusterSecretParser;
import io.clustersecret.common.rules.Settings;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ImportTest {
  private static final String PUSH =
      "R/reflection-allowed: 'True', R/reflection-auto-enabled: 'true'";

  private final Rig rig = new Rig();

  @BeforeEach
  void createNamespaces() {
    rig.namespace("home", "");
    rig.namespace("dev", "metadata: {labels: {env: dev}}");
    rig.namespace("dev-2", "metadata: {labels: {env: dev, tier: web}}");
    rig.namespace("prod", "metadata: {labels: {env: prod}}");
    rig.namespace("my-prod", "metadata: {labels: {tier: web}}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      value = {
        "reflector; ; dev dev-2 my-prod prod",
        "reflector; R/reflection-auto-namespaces: 'dev, .*-prod'; dev my-prod",
        "reflector; R/reflection-auto-namespaces: 'dev|dev-2'; dev",
        "reflector; R/reflection-auto-namespaces: '^(?!dev).*'; my-prod prod",
        "reflector; R/reflection-auto-namespaces: ' '; ",
        "reflector; R/reflection-allowed-namespaces: 'dev.*', R/reflection-auto-namespaces: '.*2,prod'; dev-2",
        "reflector; R/reflection-allowed-namespaces: prod, R/reflection-allowed-namespaces-selector: env=dev, R/reflection-auto-namespaces: '.*prod', R/reflection-auto-namespaces-selector: tier; dev-2 prod",
        "replicator; M/replicate-to: 'dev|prod'; dev dev-2 my-prod prod",
        "replicator; M/replicate-to: '(dev|prod)'; dev prod",
        "replicator; M/replicate-to: '*'; dev dev-2 my-prod prod",
        "replicator; M/replicate-to: ''; ",
        "replicator; M/replicate-to: 'dev-[0-9]+', M/replicate-to-matching: 'env notin (dev, qa),!tier'; dev-2 prod",
        "replicator; M/replicate-to: dev, M/replicate-to-matching: ''; dev dev-2 my-prod prod",
        "kubed; K/sync: ''; dev dev-2 my-prod prod",
        "kubed; K/sync: 'true'; dev dev-2 my-prod prod",
        "kubed; K/sync: 'env==dev, tier!=web'; dev",
        "kubed; K/sync: 'env in (dev,prod)'; dev dev-2 prod"
      })
  void theSameNamespacesAreSelected(String tool, String annotations, String expected) {
    source(
        "home",
        "db",
        (tool.equals("reflector") ? PUSH + "," : "") + Objects.toString(annotations, ""));

    Outline outline =
        ClusterSecretParser.parse(
                Rig.yaml(rig.run("import", "--from", tool, "--widen", "db").out()),
                Settings.DEFAULT)
            .valid()
            .outline();

    assertThat(
            Stream.of("dev", "dev-2", "home", "my-prod", "prod")
                .filter(
                    name ->
                        outline.objection(NamespaceView.of(rig.get(Paths.namespace(name)))) == null)
                .collect(Collectors.joining(" ")))
        .isEqualTo(Objects.toString(expected, ""));
  }

  /** java.util.regex backtracks as .NET does, and agrees with RE2 on whether a name matches. */
  @Property(seed = "15", tries = 300)
  void aTranslatedPatternTakesTheNamesThatTheToolDoes(
      @ForAll("patterns") String pattern, @ForAll boolean reflector) {
    Rig cluster = new Rig();
    cluster.secret(
        "home",
        "db",
        annotated(
            reflector
                ? PUSH + ", R/reflection-auto-namespaces: '" + pattern + "'"
                : "M/replicate-to: '" + pattern + "'"));

    Selection selection =
        ClusterSecretParser.parse(
                Rig.yaml(
                    cluster
                        .run(
                            "import",
                            "--from",
                            reflector ? "reflector" : "replicator",
                            "--widen",
                            "db")
                        .out()),
                Settings.DEFAULT)
            .valid()
            .selection();

    for (String name :
        List.of("a", "b", "aa", "ab", "ba", "bb", "aab", "aba", "abb", "bab", "abab", "a-b")) {
      Matcher first = Pattern.compile(reflector ? pattern : "^" + pattern + "$").matcher(name);
      boolean taken = first.find() && (!reflector || first.group().equals(name));
      assertThat(selection.objectionToName(name) == null)
          .as("%s on %s", pattern, name)
          .isEqualTo(taken);
    }
  }

  @Provide
  Arbitrary<String> patterns() {
    return Arbitraries.of("a", "b", "a?", "b*?", ".*", "|", "(a|ab)", "[a|b]", "\\w+")
        .list()
        .ofMinSize(1)
        .ofMaxSize(4)
        .map(parts -> String.join("", parts));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      value = {
        "replicator; M/replicate-to: '[[:alpha:]]+'; has syntax that our patterns lack",
        "replicator; M/replicate-to: '(?!kube).*'; is not valid RE2",
        "reflector; R/reflection-auto-namespaces: '[a-z-[e]]+'; has syntax that our patterns lack",
        "reflector; R/reflection-auto-namespaces: '*'; cannot be read as a regular expression",
        "kubed; K/sync: 'size>3'; the part \"size>3\" of its selector has no equivalent",
        "kubed; K/sync-contexts: edge; writes to other clusters"
      })
  void whatCannotBeTranslatedIsSaidAndNotGuessed(String tool, String annotations, String message) {
    source("home", "db", PUSH + "," + annotations);

    Rig.Result result = rig.run("import", "--from", tool);

    assertThat(result.err())
        .startsWith("error: the Secret home/db is not translated: ")
        .contains(message);
    assertThat(result.out()).isEmpty();
    assertThat(result.exitCode()).isEqualTo(1);
  }

  @Test
  void theReportComparesTheSelectionWithWhatExists() {
    source("home", "db", "M/replicate-to: 'dev.*,my-prod'");
    source("dev", "db", "M/replicated-from-version: '1'").withObjectProperty("data").put("own", "");
    source("prod", "db", "M/replicated-from-version: '1'");
    source("my-prod", "db", "");
    rig.namespace("dev-3", "");
    source("dev-3", "db", "M/replicated-from-version: '1'")
        .withObjectProperty("data")
        .put("token", "");
    source("dev", "stub", "M/replicate-from: home/db");
    source("dev", "twin", "M/replicate-to: a");
    source("prod", "twin", "M/replicate-to: b");

    assertThat(rig.run("import", "--from", "replicator").err())
        .isEqualTo(
            """
        error: the Secret home/db is pulled by 1 stub (dev/stub). A stub belongs to someone's chart or Git, so it is not translated; write a ClusterSecret in its place
        db: adopts 0 copies of the Secret home/db
        error: db: in 1 namespace (dev-3), its copy cannot be adopted: it has other data than the source; let replicator catch up, or delete that copy
        error: db: in 1 namespace (dev), its copy cannot be adopted: it has keys that the source lacks (own); move those to a Secret of another name
        error: db: in 1 namespace (my-prod), a foreign Secret holds the same data, and would be adopted and get every later value. The ClusterSecret is not printed; pass --keep-out db or --widen db
        error: db: in 1 namespace (prod), its copy is not selected, and would stay behind with no updates
        error: db: in 1 namespace (dev-2), there is no copy now, and one would be made. The ClusterSecret is not printed; pass --keep-out db or --widen db
        error: the Secret dev/twin is not translated: the Secret dev/twin, the Secret prod/twin all make copies named twin; write a ClusterSecret for each, with target.name and selections that do not overlap
        error: the Secret prod/twin is not translated: the Secret dev/twin, the Secret prod/twin all make copies named twin; write a ClusterSecret for each, with target.name and selections that do not overlap
        0 ClusterSecrets printed, 8 errors
        """);
    assertThat(rig.requests).noneMatch(Request::isWrite);
  }

  @Test
  void metadataGoesAlongButNoneThatShowsAValue() {
    source(
            "home",
            "db",
            "K/sync: env=prod, note: hello, example.com/data-hash: abc, url: 'db://"
                + Rig.CANARY
                + "', kubectl.kubernetes.io/last-applied-configuration: "
                + Rig.CANARY_BASE64)
        .withObject("/metadata/labels")
        .put("on", "yes")
        .put("user", Rig.CANARY);

    assertThat(rig.run("import", "--from", "kubed", "--widen", "db").out())
        .isEqualTo(
            """
        ---
        apiVersion: "clustersecret.io/v1"
        kind: "ClusterSecret"
        metadata:
          name: "db"
        namespaceSelector:
          matchLabels:
            env: "prod"
        type: "Opaque"
        sources:
        - secretRef:
            namespace: "home"
            name: "db"
        target:
          labels:
            "on": "yes"
          annotations:
            note: "hello"
        conflictPolicy: "Adopt"
        missingSourcePolicy: "Delete"
        """);
  }

  @Test
  void aStoredClusterSecretOfThatNameIsNotOverwritten() {
    source("home", "db", PUSH);
    rig.clusterSecret("db", "data: {}");

    assertThat(rig.run("import", "--from", "reflector").err())
        .contains("another ClusterSecret has the name db");
  }

  @Test
  void aBlankValueKeepsNoMetadataBack() {
    source("home", "db", "K/sync: env=prod, note: hello")
        .putObject("data")
        .put("padding", "ICAgICAgICAgICAg");

    assertThat(rig.run("import", "--from", "kubed", "--widen", "db").out())
        .contains("note: \"hello\"");
  }

  @ParameterizedTest
  @CsvSource({
    "Role, /apis/rbac.authorization.k8s.io/v1/namespaces/home/roles, replicate-to",
    "RoleBinding, /apis/rbac.authorization.k8s.io/v1/namespaces/home/rolebindings, replicate-to-matching",
    "ServiceAccount, /api/v1/namespaces/home/serviceaccounts, replicate-to",
    "Role, /apis/rbac.authorization.k8s.io/v1/namespaces/home/roles, replicate-from"
  })
  void otherKindsThatReplicatorCopiesAreErrors(String kind, String path, String annotation) {
    rig.put(path + "/ci", annotated("M/" + annotation + ": dev/ci"));
    rig.put(path + "/plain", "");

    Rig.Result result = rig.run("import", "--from", "replicator");

    assertThat(result.err())
        .startsWith("error: replicator also copies 1 " + kind + " (home/ci)")
        .endsWith("1 error\n");
    assertThat(result.exitCode()).isEqualTo(1);
    assertThat(rig.run("import", "--from", "replicator", "-n", "prod").exitCode()).isZero();
  }

  @Test
  void aKindThatCannotBeListedIsAnErrorAndTheRestIsTranslated() {
    source("home", "db", "M/replicate-to: dev");
    source("dev", "db", "M/replicated-from-version: '1'");
    rig.forbid("rolebindings");

    Rig.Result result = rig.run("import", "--from", "replicator");

    assertThat(result.err()).startsWith("error: cannot list RoleBindings");
    assertThat(result.out()).contains("name: \"db\"");
    assertThat(result.exitCode()).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      value = {
        "reflector; " + PUSH,
        "replicator; M/replicate-to: '.*'",
        "replicator; M/replicate-to: 'not-yet-.*'",
        "kubed; K/sync: ''"
      })
  void aSourceThatTheToolIgnoredIsNotSpread(String tool, String annotations) {
    source("dev", "db", annotations);

    Rig.Result result = rig.run("import", "--from", tool);

    assertThat(result.exitCode()).isEqualTo(1);
    assertThat(result.out()).isEmpty();
    assertThat(result.err()).contains("error: db: " + tool + " has made no copy", "--widen db");
    assertThat(rig.run("import", "--from", tool, "--keep-out", "db").out()).isEmpty();
    assertThat(rig.run("import", "--from", tool, "--widen", "db").exitCode()).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aNamespaceThatTheToolLeftOutNeedsAnAnswer(boolean holdsTodaysValue) {
    source("home", "db", "M/replicate-to: 'dev.*'");
    source("dev-2", "db", "M/replicated-from-version: '1'");
    if (holdsTodaysValue) {
      source("dev", "db", "");
    }

    Rig.Result unanswered = rig.run("import", "--from", "replicator");

    assertThat(unanswered.exitCode()).isEqualTo(1);
    assertThat(unanswered.out()).isEmpty();
    assertThat(unanswered.err()).contains("error: db: in 1 namespace (dev), ", "--keep-out db");

    Rig.Result keptOut = rig.run("import", "--from", "replicator", "--keep-out", "db");
    assertThat(keptOut.exitCode()).isZero();
    assertThat(Rig.yaml(keptOut.out()).path("avoidNamespaces")).hasToString("[\"dev$\"]");

    Rig.Result widened = rig.run("import", "--from", "replicator", "--widen", "db");
    assertThat(widened.exitCode()).isZero();
    assertThat(widened.out()).contains("dev.*$").doesNotContain("avoidNamespaces");
    assertThat(widened.err()).contains("warning: db: in 1 namespace (dev), ");
  }

  @Test
  void aLeftoverOfADeletedClusterSecretDoesNotGetTheDataUnasked() {
    source("home", "db", "M/replicate-to: 'dev.*'");
    source("dev-2", "db", "M/replicated-from-version: '1'");
    ObjectNode leftover = rig.copy("dev", "db");
    leftover.withObjectProperty("metadata").remove("ownerReferences");
    assertThat(rig.run("import", "--from", "replicator").exitCode()).as("with the data").isZero();

    leftover.putObject("data").put("token", "eA==");
    Rig.Result result = rig.run("import", "--from", "replicator");

    assertThat(result.out()).isEmpty();
    assertThat(result.err()).contains("error: db: in 1 namespace (dev), ", "--keep-out db");
    assertThat(rig.run("import", "--from", "replicator", "--keep-out", "db").err())
        .contains("warning: db: in 1 namespace (dev), ", "would be deleted")
        .endsWith("1 ClusterSecret printed, 0 errors\n");
  }

  @Test
  void aTenantCannotGetTheDataByDeletingAnObjectThatIsInTheWay() {
    source("home", "db", "M/replicate-to: 'dev.*'");
    source("dev-2", "db", "M/replicated-from-version: '1'");
    source("dev", "db", "own: 'yes'").putObject("data").put("token", "eA==");

    Rig.Result result = rig.run("import", "--from", "replicator");

    assertThat(result.out()).isEmpty();
    assertThat(result.err())
        .contains("error: db: in 1 namespace (dev), a foreign Secret stays", "--keep-out db");
  }

  /** A copy that kubernetes-replicator pushed does not name its source. */
  @Test
  void aCopyOfOtherDataIsNoSignThatTheToolActs() {
    source("home", "db", "M/replicate-to: 'dev,not-yet-.*'");
    source("dev", "db", "M/replicated-from-version: '1'").putObject("data").put("token", "eA==");

    assertThat(rig.run("import", "--from", "replicator").out()).isEmpty();
  }

  @Test
  void aStoredClusterSecretThatSharesFewerKeysIsNotOverwritten() {
    source("home", "db", "M/replicate-to: dev").withObjectProperty("data").put("admin", "eA==");
    rig.copy("dev", "db");
    rig.clusterSecret("db", "sources: [{secretRef: {namespace: home, name: db}, keys: [token]}]");

    assertThat(rig.run("import", "--from", "replicator").err())
        .contains("another ClusterSecret has the name db");
  }

  @Test
  void anAnswerMustFitOneClusterSecret() {
    assertThat(rig.run("import", "--from", "kubed", "--widen", "typo").err())
        .startsWith("error: --widen or --keep-out names \"typo\", which is not imported");
    assertThat(rig.run("import", "--from", "kubed", "--widen", "db", "--keep-out", "db").err())
        .contains("--widen and --keep-out both name \"db\"");
  }

  private ObjectNode source(String namespace, String name, String annotations) {
    return rig.secret(namespace, name, annotated(annotations));
  }

  private static String annotated(String annotations) {
    return "metadata: {annotations: {"
        + annotations
            .replace("R/", OtherReplicators.REFLECTOR)
            .replace("M/", OtherReplicators.REPLICATOR)
            .replace("K/", OtherReplicators.KUBED)
        + "}}";
  }
}
