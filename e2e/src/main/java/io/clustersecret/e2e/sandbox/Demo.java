package io.clustersecret.e2e.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.Secret;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** A tour of the product: copies, a rotation, a repair, rejections, stages and certificates. */
final class Demo {
  private static final String EXAMPLE = "examples/rotating-registry-token.yaml";
  private static final String STAGED_EXAMPLE = "examples/staged-database-password.yaml";
  private static final String STAGED = "clustersecret/orders-db";
  private static final String SOURCE_NAMESPACE = "registry-source";
  private static final String NAME = "registry";
  private static final String KEY = ".dockerconfigjson";

  private final Sandbox sandbox;
  private final DemoTerminal terminal;

  private Demo(Sandbox sandbox) {
    this.sandbox = sandbox;
    terminal = new DemoTerminal(sandbox);
  }

  static void run() {
    Path dir;
    try {
      dir = Files.createTempDirectory("clustersecret-demo-");
    } catch (IOException e) {
      throw new SandboxException("Cannot create a temporary directory", e);
    }
    Children.afterExit(() -> Disk.deleteTree(dir));
    DemoTerminal.heading("Starting etcd, Kubernetes, the controller and the webhook on loopback");
    try (Sandbox sandbox = new Sandbox(dir, Settings.DEFAULT)) {
      new Demo(sandbox.up()).tour();
      DemoTerminal.heading("Cleaning up");
    }
  }

  private void tour() {
    DemoTerminal.heading(
        "A ClusterSecret copies a registry token into every namespace named team-...");
    List.of("team-a", "team-b", "other")
        .forEach(name -> terminal.kubectl("", "create", "namespace", name));
    terminal.kubectl("", "apply", "-f", Project.root().resolve(EXAMPLE).toString());
    showCopies("team-a", "team-b");
    terminal.quietly("wait", "--for=condition=Ready", "clustersecret/" + NAME);
    terminal.kubectl("", "get", "clustersecrets");

    DemoTerminal.heading("The token rotates in its source, and the copies follow");
    String rotated =
        "{\"auths\":{\"registry.example.com\":{\"username\":\"ci\",\"password\":\"rotated\"}}}";
    String patch =
        sandbox
            .client()
            .getKubernetesSerialization()
            .asJson(Map.of("stringData", Map.of(KEY, rotated)));
    terminal.kubectl(
        patch + "\n", "-n", SOURCE_NAMESPACE, "patch", "secret", NAME, "--patch-file=/dev/stdin");
    showCopies("team-a", "team-b");

    DemoTerminal.heading("A new namespace gets its copy, and a deleted copy comes back");
    terminal.kubectl("", "create", "namespace", "team-c");
    terminal.kubectl("", "-n", "team-a", "delete", "secret", NAME);
    showCopies("team-a", "team-b", "team-c");

    DemoTerminal.heading("Mistakes are refused, each with the way to mend it");
    String mistaken =
        """
        apiVersion: clustersecret.io/v1
        kind: ClusterSecret
        metadata: {name: mistaken}
        matchNamespace: ["*-qa"]
        data: {password: not base64}
        """;
    terminal.refuse(mistaken, "apply", "-f", "-");
    stagedRotation();
    new CertificateDemo(sandbox, terminal).run();
  }

  private void stagedRotation() {
    DemoTerminal.heading("A new password goes to staging, and to production once it is approved");
    for (String namespace : List.of("databases", "orders-staging", "orders-prod")) {
      terminal.quietly("create", "namespace", namespace);
    }
    terminal.quietly(
        "-n", "databases", "create", "secret", "generic", "orders", "--from-literal=password=old");
    terminal.kubectl("", "apply", "-f", Project.root().resolve(STAGED_EXAMPLE).toString());
    terminal.quietly("wait", "--for=condition=Ready", STAGED);
    terminal.kubectl(
        "",
        "-n",
        "databases",
        "patch",
        "secret",
        "orders",
        "-p={\"stringData\":{\"password\":\"new\"}}");
    terminal.quietly("wait", "--for=jsonpath={.status.rollout.waitingFor}=Approval", STAGED);
    showPasswords();
    terminal.kubectl("", "annotate", STAGED, "clustersecret.io/approve=2/staging");
    terminal.quietly("wait", "--for=condition=ConsumersCurrent", STAGED);
    showPasswords();

    DemoTerminal.heading("A typo that would revoke the copies is refused");
    terminal.refuse("", "patch", STAGED, "--type=merge", "-p={\"matchNamespace\":[\"ordres-\"]}");
  }

  private void showPasswords() {
    for (String namespace : List.of("orders-staging", "orders-prod")) {
      Secret copy =
          sandbox.client().secrets().inNamespace(namespace).withName("orders-db").require();
      System.out.printf("  %-26s%s%n", namespace + "/orders-db", valueOf(copy, "password"));
    }
  }

  /** Waits until these namespaces hold the source's value, and prints every Secret of its name. */
  private void showCopies(String... namespaces) {
    String wanted = valueIn(SOURCE_NAMESPACE);
    for (String namespace : namespaces) {
      sandbox
          .controller()
          .daemon()
          .await("write the copy in " + namespace, () -> wanted.equals(valueIn(namespace)));
    }
    System.out.printf("%nThe Secrets named %s, decoded:%n", NAME);
    for (Secret secret :
        sandbox
            .client()
            .secrets()
            .inAnyNamespace()
            .withField("metadata.name", NAME)
            .list()
            .getItems()) {
      String place = secret.getMetadata().getNamespace() + "/" + NAME;
      System.out.printf("  %-26s%s%n", place, valueOf(secret, KEY).replaceAll("\\s+", ""));
    }
    System.out.println();
  }

  private String valueIn(String namespace) {
    return valueOf(sandbox.client().secrets().inNamespace(namespace).withName(NAME).require(), KEY);
  }

  private static String valueOf(Secret secret, String key) {
    return new String(
        Base64.getDecoder().decode(Objects.requireNonNull(secret.getData().get(key))), UTF_8);
  }
}
