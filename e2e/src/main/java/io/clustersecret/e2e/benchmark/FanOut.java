package io.clustersecret.e2e.benchmark;

/**
 * Times a value's way into every namespace, from the write until the observer has seen the last.
 */
final class FanOut {
  /** Starts the writing of a value. */
  interface Write {
    void send(String value) throws Exception;
  }

  /** The product's times, each with the floor's just before it. */
  record Comparison(Samples product, Samples floor, Samples ratios) {
    Comparison() {
      this(new Samples(), new Samples(), new Samples());
    }

    void add(double productSeconds, double floorSeconds) {
      product.add(productSeconds);
      floor.add(floorSeconds);
      ratios.add(productSeconds / floorSeconds);
    }
  }

  private FanOut() {}

  static double time(Bench bench, Observer observer, int count, Write write) throws Exception {
    String value = bench.value(Bench.KIB);
    observer.expect(value);
    long began = System.nanoTime();
    write.send(value);
    return (observer.awaitCount(count) - began) / 1e9;
  }

  /**
   * The product rotates a ClusterSecret, turn about with plain writers: a shared machine's speed
   * can drift by more than the difference between them. The first round only warms up.
   */
  static Comparison rotation(Bench bench, Floor plain, String name, int runs) throws Exception {
    Comparison result = new Comparison();
    try (Observer copies = new Observer(bench.api, name)) {
      for (int run = 0; run <= runs; run++) {
        bench.awaitReady(name);

        double floor = run == 0 ? 0 : plain.overwrite();
        double product = time(bench, copies, bench.namespaces, value -> bench.rotate(name, value));
        if (run > 0) {
          result.add(product, floor);
        }
      }
    }
    return result;
  }

  /** From a namespace's creation until its copy is seen. */
  static double newNamespace(Bench bench, Observer observer, String name) throws Exception {
    long began = System.nanoTime();
    bench.api.send(Bench.newNamespace(name));
    return (observer.awaitIn(name) - began) / 1e9;
  }
}
