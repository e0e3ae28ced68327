package io.clustersecret.e2e.model;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.certs.CertificateAuthority;
import io.clustersecret.certs.Pem;
import io.clustersecret.certs.ServingCertificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A bundle, and a server's certificate that it vouches for. Roots and certificates are replaced in
 * any order, and at times by broken ones. Either ClusterSecret may have restarts, and a stage.
 */
final class RolloverScript extends Script {
  private static final Duration LIFETIME = Duration.ofDays(30);

  final String bundle;
  final String leaf;

  private final Place source;
  private final List<CertificateAuthority> roots = new ArrayList<>();
  private final Map<String, String> values = new TreeMap<>();
  private int deployed;

  RolloverScript(long seed, String prefix) {
    super(seed, prefix);
    bundle = prefix + "client";
    leaf = prefix + "server";
    source = Place.secret(home, prefix + "source");
  }

  @Override
  void furnish() {
    add(new Step.PutNamespace(home, new State.Tags("prod", "")));
    for (String name : List.of(bundle, leaf)) {
      add(new Step.PutNamespace(name + "-canary", new State.Tags("canary", "")));
      add(new Step.PutNamespace(name + "-prod", new State.Tags("prod", "")));
    }
    trust(newRoot());
    issue(roots.get(0), Instant.now());
    add(new Step.PutSource(source, Map.copyOf(values)));

    ObjectNode trust = fields(bundle, List.of(Certificates.BUNDLE));
    trust.withObject("/sources/0").putArray("keys").add(Certificates.ROOT);
    trust.withObject("/target").put("kind", pick(List.of("Secret", "ConfigMap")));
    trust
        .withObject("/computed")
        .putObject(Certificates.BUNDLE)
        .putObject("bundle")
        .put("retain", "2s")
        .putArray("from")
        .add(Certificates.ROOT);
    ObjectNode server = fields(leaf, List.of(Certificates.LEAF, Certificates.KEY));
    server.putObject("safeguards").put("trustedBy", bundle);
    add(new Step.Create(bundle, trust));
    add(new Step.Create(leaf, server));
    for (String name : List.of(bundle, leaf)) {
      add(new Step.AwaitReady(name));
      deploy(name);
    }
  }

  @Override
  void draw() {
    String name = pick(List.of(bundle, leaf));
    Spec spec = state().specs().get(name);
    int dice = random.nextInt(100);
    if (spec.suspended() || dice < 3) {
      add(new Step.Edit(name, object().put("suspend", !spec.suspended())));
    } else if (dice < 33) {
      rotate();
    } else if (dice < 39) {
      spoil();
    } else if (dice < 54) {
      add(
          new Step.Steer(
              name,
              dice < 49 ? Step.Order.APPROVE : pick(List.of(Step.Order.UNDO, Step.Order.RETRY)),
              ""));
    } else if (dice < 80) {
      add(new Step.DeletePods(name + "-canary"));
      add(new Step.DeletePods(name + "-prod"));
    } else if (dice < 84) {
      deploy(name);
    } else if (dice < 89) {
      add(
          new Step.PutNamespace(
              nextNamespace(name.substring(prefix.length())), new State.Tags("prod", "")));
    } else {
      harm(spec.targetIn(lastingNamespace(name)));
    }
  }

  /** It selects the namespaces whose names begin with its own. */
  private ObjectNode fields(String name, List<String> keys) {
    ObjectNode fields = readFrom(source, object());
    fields.putArray("matchNamespace").add(name);
    keys.forEach(fields.putObject("target").putArray("keys")::add);
    int dice = random.nextInt(4);
    if (dice > 0) {
      fields.putObject("rollout").put("restart", "OptIn");
    }
    if (dice > 2) {
      fields
          .withObject("/rollout")
          .putArray("stages")
          .add(stage("canary", "0s", random.nextBoolean()));
    }
    return fields;
  }

  /** The root, the certificate or both, and now and then back to an earlier root. */
  private void rotate() {
    int dice = random.nextInt(10);
    CertificateAuthority root =
        dice < 4 ? newRoot() : dice < 9 ? roots.get(roots.size() - 1) : pick(roots);
    int parts = random.nextInt(4);
    if (parts != 0) {
      trust(root);
    }
    if (parts != 1) {
      issue(root, Instant.now());
    }
    add(new Step.PutSource(source, Map.copyOf(values)));
  }

  private void spoil() {
    Map<String, String> sound = Map.copyOf(values);
    CertificateAuthority root = roots.get(roots.size() - 1);
    switch (random.nextInt(3)) {
      case 0 ->
          values.compute(
              pick(List.of(Certificates.ROOT, Certificates.LEAF)),
              (key, pem) -> pem.substring(0, pem.length() / 2));
      case 1 -> issue(root, Instant.now().minus(LIFETIME.multipliedBy(2)));
      default -> {
        issue(root, Instant.now());
        values.put(Certificates.KEY, sound.get(Certificates.KEY));
      }
    }
    add(new Step.PutSource(source, Map.copyOf(values)));
    values.putAll(sound);
  }

  private CertificateAuthority newRoot() {
    roots.add(CertificateAuthority.create("root-" + roots.size(), Instant.now(), LIFETIME));
    return roots.get(roots.size() - 1);
  }

  private void trust(CertificateAuthority root) {
    values.put(Certificates.ROOT, Pem.of(root.certificate()));
  }

  private void issue(CertificateAuthority root, Instant at) {
    ServingCertificate issued = root.issue(List.of("example.com"), at, LIFETIME);
    values.put(Certificates.LEAF, Pem.of(issued.chain()));
    values.put(Certificates.KEY, Pem.of(issued.key()));
  }

  private void deploy(String name) {
    add(
        consumerOf(
            state().specs().get(name).targetIn(lastingNamespace(name)),
            prefix + "app-" + ++deployed));
  }

  private String lastingNamespace(String name) {
    return name + pick(List.of("-canary", "-prod"));
  }
}
