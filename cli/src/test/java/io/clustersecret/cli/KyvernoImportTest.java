package io.clustersecret.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.Outline;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.rules.ClusterSecretParser;
import io.clustersecret.common.rules.Settings;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KyvernoImportTest {
  private static final String API = "/apis/kyverno.io/v1/";
  private static final String EVERY_NAMESPACE = "match: {any: [{resources: {kinds: [Namespace]}}]}";
  private static final String INTO_TRIGGER = "namespace: '{{ request.object.metadata.name }}'";
  private static final String SECRET = "apiVersion: v1, kind: Secret, name: db, " + INTO_TRIGGER;
  private static final String CLONE =
      SECRET + ", synchronize: true, clone: {namespace: home, name: db}";
  private static final String CLONE_LIST =
      INTO_TRIGGER
          + ", cloneList: {namespace: home, kinds: [v1/Secret, v1/ConfigMap], selector: {matchLabels: {share: 'yes'}}}";
  private static final String ONLY_DEV = "match: {resources: {kinds: [Namespace], names: [dev]}}";

  private final Rig rig = new Rig();

  @BeforeEach
  void createCluster() {
    rig.put("/apis/kyverno.io", "versions: [{version: v1}]");
    rig.namespace("home", "");
    rig.namespace("dev", "metadata: {labels: {env: dev}}");
    rig.namespace("dev-2", "metadata: {labels: {env: dev, tier: web}}");
    rig.namespace("prod", "metadata: {labels: {env: prod, tier: ''}}");
    rig.namespace("my-prod", "metadata: {labels: {tier: web}}");
    rig.secret("home", "db", "");
  }

  /** NS stands for {@code kinds: [Namespace]}. */
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      value = {
        "{resources: {NS}}; {resources: {}}; dev dev-2 my-prod prod",
        "{any: [{resources: {kinds: [v1/Namespace], names: [dev, '*-prod']}}], resources: {}}; ; dev my-prod",
        "{any: [{resources: {NS, name: 'dev-?'}}, {resources: {NS, namespaces: ['prod*']}}]}; ; dev-2 prod",
        "{resources: {NS, names: ['dev?']}}; ; ",
        "{resources: {NS, names: ['d*', prod], namespaces: ['*2', '*prod']}}; ; dev-2 prod",
        "{resources: {NS, names: [dev], operations: [CREATE]}}; ; dev",
        "{any: [{resources: {NS, names: [prod]}}, {resources: {NS, selector: {matchLabels: {env: dev}}}}]}; ; dev dev-2 prod",
        "{all: [{resources: {NS, names: ['*prod']}}, {resources: {selector: {matchLabels: {tier: web}}}}]}; ; my-prod",
        "{resources: {NS, selector: {matchLabels: {tier: '*'}}, operations: [CREATE, UPDATE]}}; ; dev-2 my-prod prod",
        "{resources: {NS, selector: {matchLabels: {tier: '?*'}}}}; ; dev-2 my-prod",
        "{resources: {NS, selector: {matchExpressions: [{key: env, operator: NotIn, values: [dev]}, {key: env, operator: Exists}]}}}; ; prod",
        "{resources: {NS}}; {any: [{resources: {namespaces: [dev]}}, {resources: {NS, names: ['my-*']}}]}; dev-2 prod",
        "{resources: {NS}}; {resources: {selector: {matchLabels: {env: dev, tier: web}}}}; dev my-prod prod",
        "{resources: {NS, names: ['*prod', 'dev*']}}; {all: [{resources: {names: ['*prod']}}, {resources: {selector: {matchLabels: {tier: web}}}}]}; dev dev-2 prod",
        "{resources: {NS}}; {any: [{resources: {selector: {matchLabels: {env: prod}}}}, {resources: {selector: {matchExpressions: [{key: tier, operator: DoesNotExist}]}}}]}; dev-2 my-prod",
        "{resources: {NS}}; {any: [{resources: {kinds: [Pod], namespaces: [dev]}}]}; dev dev-2 my-prod prod",
        "{resources: {NS}}; {all: [{resources: {names: [dev]}}, {resources: {}}]}; dev dev-2 my-prod prod",
        "{resources: {NS}}; {resources: {selector: {}}}; "
      })
  void theSameNamespacesAreSelected(String match, String exclude, String expected) {
    policy(
        ("match: " + match + ", exclude: " + exclude).replace("NS", "kinds: [Namespace]"), CLONE);

    Outline outline =
        ClusterSecretParser.parse(Rig.yaml(run("--widen", "db").out()), Settings.DEFAULT)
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

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      value = {
        "match: {resources: {kinds: [Namespace, Pod]}}; triggered by Namespace, Pod",
        "match: {any: [{resources: {NS}}, {resources: {names: [dev]}}]}; triggered by any kind",
        "match: {all: [{resources: {NS}}, {}]}; has an empty entry",
        "match: {any: [{resources: {NS}}], resources: {names: [dev]}}; its match.resources",
        "match: {resources: {NS, annotations: {a: b}}}; match.resources.annotations",
        "match: {resources: {NS, annotations: {a: ''}}}; match.resources.annotations",
        "match: {resources: {NS}}, exclude: {any: [{resources: {annotations: {a: ''}}}]}; exclude.resources.annotations",
        "match: {resources: {NS, namespaceSelector: {}}}; has a namespaceSelector",
        "match: {resources: {NS}, subjects: [{kind: User, name: ann}]}; match.subjects",
        "match: {resources: {NS, operations: [UPDATE]}}; applies only on UPDATE",
        "match: {resources: {NS, operations: [CREATE], selector: {matchLabels: {a: b}}}}; only on CREATE",
        "match: {resources: {NS, selector: {matchLabels: {env: 'd*'}}}}; \"d*\"",
        "match: {resources: {NS, selector: {matchLabels: {'e*': dev}}}}; \"e*\"",
        "match: {resources: {NS, selector: {matchExpressions: [{key: a, operator: In}]}}}; not valid",
        "match: {resources: {NS, names: ['dev.*']}}; neither a namespace's name nor a glob",
        "match: {resources: {NS}}, exclude: {any: [{clusterRoles: [admin]}]}; exclude.clusterRoles",
        "match: {resources: {NS}}, exclude: {resources: {kinds: ['Name*']}}; may or may not",
        "match: {resources: {NS}}, exclude: {resources: {operations: [CREATE]}}; only on CREATE",
        "match: {resources: {NS}}, preconditions: {all: [{key: a}]}; its preconditions",
        "match: {resources: {NS}}, context: [{name: a}]; its context",
        "match: {resources: {NS}}, futureField: false; its futureField"
      })
  void aConditionThatHasNoEquivalentIsAnError(String conditions, String message) {
    policy(conditions.replace("NS", "kinds: [Namespace]"), CLONE);

    assertRefused(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      value = {
        "kind: Role, name: a, data: {rules: [a]}; it generates \"Role\"",
        "apiVersion: example.com/v1, kind: Secret, name: a, data: {a: b}; \"example.com/v1/Secret\"",
        "cloneList: {namespace: home, kinds: [v1/Secret, v1/Service]}; \"v1/Service\"",
        "cloneList: {kinds: [v1/Secret]}; generate.cloneList.namespace",
        "cloneList: {namespace: home, kinds: [Secret], selector: {matchLabels: {a: '*'}}}; \"*\"",
        CLONE_LIST + "; selects nothing in home",
        "foreach: [{list: a}]; generate.foreach",
        "kind: Secret, name: db, namespace: dev, clone: {namespace: home, name: db}; generate.namespace",
        "kind: Secret, name: '{{a}}-db', clone: {namespace: home, name: db}; generate.name has a variable",
        SECRET + ", clone: {namespace: home, name: '../db'}; generate.clone.name",
        SECRET + ", clone: {namespace: home, name: gone}; the Secret home/gone does not exist",
        SECRET + "; exactly one of",
        SECRET + ", data: {stringData: {a: '" + Rig.CANARY + "{{b}}'}}; has a variable",
        SECRET + ", data: {stringData: {'{{a}}': b}}; has a variable",
        SECRET + ", data: {stringData: {a: '$(./../b)'}}; or a reference",
        SECRET + ", data: {data: {a: '" + Rig.CANARY + "'}}; would be refused",
        SECRET
            + ", data: {data: {valueFrom: {secretKeyRef: {namespace: home, name: db}}}}; valueFrom",
        SECRET + ", data: {metadata: {ownerReferences: [{name: a}]}}; metadata.ownerReferences"
      })
  void anOutputThatHasNoEquivalentIsAnError(String generate, String message) {
    policy(EVERY_NAMESPACE, generate);

    assertRefused(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "admission: false; admission: false",
        "applyRules: One; applyRules: One",
        "webhookConfiguration: {matchConditions: [{name: a}]}; matchConditions"
      })
  void aSettingThatHoldsClonesBackIsAnError(String setting, String message) {
    policy(EVERY_NAMESPACE, CLONE).withObjectProperty("spec").setAll(Rig.yaml(setting));

    assertRefused(message);
  }

  @Test
  void aPolicyExceptionForTheRuleIsAnError() {
    policy(EVERY_NAMESPACE, CLONE);
    String path = API + "namespaces/dev/policyexceptions/skip";
    rig.put(path, "spec: {exceptions: [{policyName: share, ruleNames: [check]}]}");
    assertThat(run("--widen", "db").exitCode()).isZero();

    rig.put(path, "spec: {exceptions: [{policyName: share, ruleNames: ['co*']}]}");

    assertRefused("the PolicyException dev/skip");
  }

  @Test
  void otherKindsOfPolicyAreErrors() {
    rig.put("/apis/policies.kyverno.io", "versions: [{version: v1}]");
    rig.put("/apis/policies.kyverno.io/v1/generatingpolicies/new", "");
    rig.put("/apis/policies.kyverno.io/v1/namespaces/dev/namespacedgeneratingpolicies/own", "");
    rig.put(
        API + "namespaces/dev/policies/local",
        "spec: {rules: [{name: copy, generate: {" + CLONE + "}}]}");

    assertThat(run().err())
        .isEqualTo(
            """
            error: the rule dev/local/copy is not translated: it is in a Policy, which acts within one namespace
            error: the GeneratingPolicy new is not translated: only running its CEL would tell what it generates
            error: the NamespacedGeneratingPolicy dev/own is not translated: only running its CEL would tell what it generates
            0 ClusterSecrets printed, 3 errors
            """);
  }

  @Test
  void aClusterWithoutKyvernoIsNoSuccess() {
    Rig.Result result = new Rig().run("import", "--from", "kyverno");

    assertThat(result.err()).contains("does not serve Kyverno's API");
    assertThat(result.exitCode()).isNotZero();
  }

  @Test
  void aCloneKeepsItsNameMetadataAndImmutability() {
    rig.secret(
        "home",
        "master",
        "{immutable: true, metadata: {labels: {team: a, generate.kyverno.io/clone-source: ''}, annotations: {note: b}}}");
    cloneIn("dev", "db").put("immutable", true);
    cloneIn("home", "db").put("immutable", true);
    policy(
        EVERY_NAMESPACE + ", exclude: {resources: {namespaces: ['*prod', 'dev-?']}}",
        CLONE.replace("home, name: db", "home, name: master"));

    Rig.Result result = run();

    assertThat(result.out())
        .isEqualTo(
            """
            ---
            apiVersion: "clustersecret.io/v1"
            kind: "ClusterSecret"
            metadata:
              name: "db"
            avoidNamespaces:
            - ".*prod$"
            - "dev-.$"
            type: "Opaque"
            sources:
            - secretRef:
                namespace: "home"
                name: "master"
            target:
              immutable: true
              labels:
                team: "a"
              annotations:
                note: "b"
            conflictPolicy: "Adopt"
            missingSourcePolicy: "Delete"
            # replaces the Kyverno rule share/copy
            """);
    assertThat(result.err())
        .isEqualTo(
            """
            db: adopts 2 copies of the rule share/copy, and selects exactly their namespaces
            1 ClusterSecret printed, 0 errors
            """);
    assertThat(rig.requests).noneMatch(Request::isWrite);
    assertThat(run("-n", "home").out()).isEqualTo(result.out());
    assertThat(run("-n", "dev").out()).isEmpty();
  }

  @Test
  void aNamespaceThatKyvernoPassedOverNeedsAnAnswer() {
    policy("match: {resources: {kinds: [Namespace], names: ['dev*']}}", CLONE);
    cloneIn("dev", "db");
    cloneIn("dev-2", "db").withObject("/metadata/labels").put("generate.kyverno.io/rule-name", "x");

    Rig.Result result = run();

    assertThat(result.err()).contains("error: db: in 1 namespace (dev-2), a foreign Secret");
    assertThat(result.out()).isEmpty();
    assertThat(run("--keep-out", "db").out()).contains("avoidNamespaces:\n- \"dev-2$\"\n");
  }

  @Test
  void aCloneListIsImportedWholeOrNotAtAll() {
    policy(ONLY_DEV, CLONE_LIST);
    rig.secret("home", "api", "metadata: {labels: {share: 'yes'}}");
    rig.secret("prod", "elsewhere", "metadata: {labels: {share: 'yes'}}");
    rig.put(
        Paths.of(new Place(Kind.CONFIG_MAP, "home", "api")),
        "{metadata: {labels: {share: 'yes'}}, data: {a: b}}");
    cloneIn("dev", "api");

    assertThat(run().out()).isEmpty();

    Rig.Result result = run("--widen", "api-configmap", "-o", "json");
    assertThat(Rig.yaml(result.out()).path("items"))
        .extracting(item -> item.at("/metadata/name").asText() + " " + item.path("sources"))
        .containsExactly(
            "api [{\"secretRef\":{\"namespace\":\"home\",\"name\":\"api\"}}]",
            "api-configmap [{\"configMapRef\":{\"namespace\":\"home\",\"name\":\"api\"}}]");
    assertThat(result.out()).doesNotContain("missingSourcePolicy");
    assertThat(result.err()).contains("does not synchronize", "joins the rule's cloneList later");
    assertThat(result.exitCode()).isZero();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "Secret; {data: {a: eA==}, stringData: {b: $(date +%s)}}; {data: {a: eA==, b: JChkYXRlICslcyk=}, type: Opaque}",
        "ConfigMap; {kind: ConfigMap, data: {a: x}, binaryData: {b: /w==}}; {data: {a: x}, binaryData: {b: /w==}}"
      })
  void inlineDataGivesTheBytesOfTheClones(String kind, String data, String stored) {
    policy(ONLY_DEV, SECRET.replace("Secret", kind) + ", synchronize: true, data: " + data);
    rig.put(Paths.of(new Place(Kind.named(kind).orElseThrow(), "dev", "db")), stored)
        .withObject("/metadata/labels")
        .setAll(marks());

    Rig.Result result = run();

    assertThat(result.err()).startsWith("db: adopts 1 copy").endsWith("printed, 0 errors\n");

    rig.clusterSecret("db", result.out());
    assertThat(run().out()).isEqualTo(result.out());
    rig.clusterSecret("db", "{stringData: {other: value}, target: {kind: " + kind + "}}");
    assertThat(run().err()).contains("another ClusterSecret has the name db");
  }

  private void assertRefused(String message) {
    Rig.Result result = run();
    assertThat(result.err())
        .startsWith("error: the rule share/copy is not translated: ")
        .contains(message);
    assertThat(result.out()).isEmpty();
    assertThat(result.exitCode()).isEqualTo(1);
  }

  /** Its first rule only validates, and has the empty fields that Kyverno stores. */
  private ObjectNode policy(String conditions, String generate) {
    return rig.put(
        API + "clusterpolicies/share",
        """
        spec:
          rules:
          - {name: check, validate: {message: a}, generate: {clone: {}, cloneList: {}}}
          - {name: copy, mutate: {}, generate: {%s}, %s}
        """
            .formatted(generate, conditions));
  }

  private ObjectNode cloneIn(String namespace, String name) {
    ObjectNode clone = rig.secret(namespace, name, "");
    clone.withObject("/metadata/labels").setAll(marks());
    return clone;
  }

  private static ObjectNode marks() {
    return Rig.yaml(
        "{generate.kyverno.io/policy-name: share, generate.kyverno.io/policy-namespace: '', generate.kyverno.io/rule-name: copy}");
  }

  private Rig.Result run(String... more) {
    return rig.run(
        Stream.concat(Stream.of("import", "--from", "kyverno"), Stream.of(more))
            .toArray(String[]::new));
  }
}
