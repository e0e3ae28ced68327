package io.clustersecret.cli.migrate;

/**
 * The annotations or the rule cannot be translated into a ClusterSecret that is sure to do the
 * same. The message says why.
 */
final class Untranslatable extends Exception {
  Untranslatable(String message) {
    super(message);
  }
}
