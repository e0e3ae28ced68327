package io.clustersecret.cli.check;

/**
 * A document cannot be read as a manifest. It is unchecked so that it can pass through the YAML
 * parser from the text below it.
 */
final class UnreadableDocument extends RuntimeException {
  final int line;

  UnreadableDocument(int line, String message) {
    super(message);
    this.line = line;
  }
}
