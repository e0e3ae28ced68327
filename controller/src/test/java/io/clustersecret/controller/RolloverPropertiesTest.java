package io.clustersecret.controller;

import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.common.kube.ApiFailure;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random rollovers, with every write watched: no namespace holds a leaf that some namespace's
 * bundle does not trust.
 */
class RolloverPropertiesTest extends TrustRig {
  private static final int STEPS = 40;
  private static final List<String> NAMES = List.of("trust", "db");

  private final List<String> tenants = new ArrayList<>(List.of("a", "b", "c"));
  private final List<String> log = new ArrayList<>();
  private final List<String> faults = new ArrayList<>();
  private final Map<List<X509Certificate>, Boolean> signed = new HashMap<>();
  private final List<TestCa> roots = new ArrayList<>();
  private final Map<String, String> rollouts = new HashMap<>();
  private Random random;
  private TestCa root;
  private TestCa leaf;

  static LongStream seeds() {
    return LongStream.rangeClosed(1, Long.getLong("seeds", 20));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyBundleTrustsEveryLeafAndTheOldRootsGoInTheEnd(long seed) {
    random = new Random(new SplittableRandom(seed).nextLong());
    namespaces("pki", "a", "b", "c");
    root = anotherRoot();
    leaf = leafOf(root);
    write(root, leaf);
    for (String name : NAMES) {
      rollouts.put(name, pick(List.of("rollout: null", "rollout: {}", STAGES, STAGES)));
      edit(name, false);
    }
    follow();
    api.afterEachWrite = this::watch;

    for (int i = 0; i < STEPS; i++) {
      step();
      if (random.nextInt(3) == 0) {
        // The leader may end between any two jobs.
        for (int jobs = random.nextInt(6); jobs > 0 && runOneRound(); jobs--) {
          afterEachRound();
        }
      } else {
        runFor(Duration.ofMillis(random.nextInt(4000)));
      }
    }
    api.endFaults();
    NAMES.forEach(name -> edit(name, false));
    root = anotherRoot();
    leaf = leafOf(root);
    write(root, leaf);
    for (int i = 0; i < 6; i++) {
      pass(PAST_RETAIN);
      order("trust", "approve");
      order("db", "approve");
    }

    assertThat(faults).as(log.toString()).isEmpty();
    for (String namespace : tenants) {
      assertThat(chain(namespace)).as(log + ready("db")).isEqualTo(leaf.chain());
      assertThat(roots(namespace)).as(log + ready("trust")).containsExactly(root.certificate());
    }
  }

  private void step() {
    String name = pick(NAMES);
    String namespace = pick(tenants);
    int kind = random.nextInt(20);
    log.add(kind + " " + name + " " + namespace);
    switch (kind) {
      case 0, 1 -> {
        root = anotherRoot();
        leaf = leafUnder(root);
      }
      case 2 -> root = random.nextBoolean() ? anotherRoot() : pick(roots);
      case 3 -> leaf = leafUnder(root);
      case 4 -> leaf = leafUnder(random.nextBoolean() ? anotherRoot() : pick(roots));
      case 5 -> block(namespace, name);
      case 6, 7 -> api.endFaults();
      case 8, 9 -> changeLeader();
      case 10, 11 -> clock.pass(PAST_RETAIN);
      case 12, 13 -> order(name, "approve");
      case 14 -> order(name, pick(List.of("undo", "undo", "retry")));
      case 15 -> api.always("PATCH /api/v1/namespaces/home/secrets", ApiFailure.Reason.ServerError);
      case 17 -> write(root.pem().substring(1), leaf);
      case 18 -> edit(name, random.nextInt(3) == 0);
      case 16 -> {
        tenants.add(namespace + tenants.size());
        namespaces(tenants.get(tenants.size() - 1));
      }
      default -> {
        if (secret(namespace, name) != null) {
          deleteSecret(namespace, name);
        }
      }
    }
    if (kind < 5) {
      write(root, leaf);
    }
  }

  private void edit(String name, boolean suspend) {
    String fields = rollouts.get(name) + ", suspend: " + suspend;
    if (name.equals("trust")) {
      applyBundle(RETAIN, fields);
    } else {
      applyLeaf("trust", fields);
    }
  }

  /** No webhook runs here, so the controller alone must refuse an unsafe undo. */
  private void order(String name, String order) {
    if (!revisionOf(name).isEmpty()) {
      steer(name, order, revisionOf(name));
    }
  }

  private void watch() {
    Set<List<X509Certificate>> bundles =
        tenants.stream().map(this::roots).filter(all -> !all.isEmpty()).collect(Collectors.toSet());
    for (String server : tenants) {
      List<X509Certificate> chain = chain(server);
      if (!chain.isEmpty()
          && faults.isEmpty()
          && !bundles.stream()
              .allMatch(
                  all ->
                      all.stream().anyMatch(each -> isSigned(chain.get(chain.size() - 1), each)))) {
        faults.add("the leaf in " + server + " is not trusted after step " + log.size());
      }
    }
  }

  private boolean isSigned(X509Certificate lower, X509Certificate higher) {
    return signed.computeIfAbsent(
        List.of(lower, higher),
        pair -> {
          try {
            lower.verify(higher.getPublicKey());
            return true;
          } catch (GeneralSecurityException e) {
            return false;
          }
        });
  }

  private TestCa anotherRoot() {
    roots.add(newRoot());
    return roots.get(roots.size() - 1);
  }

  private TestCa leafUnder(TestCa issuer) {
    return leafOf(random.nextBoolean() ? issuer : issuer.intermediate(clock.instant()));
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
