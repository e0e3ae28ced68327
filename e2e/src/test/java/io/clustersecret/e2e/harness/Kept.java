package io.clustersecret.e2e.harness;

/** What a controller needs in order to run on from one test into the next, such as its proxy. */
public interface Kept extends AutoCloseable {
  @Override
  void close();
}
