package io.clustersecret.cli.migrate;

/** No ClusterSecret would certainly do what these annotations do. The message says why. */
final class Untranslatable extends Exception {
  Untranslatable(String message) {
    super(message);
  }
}
