package io.clustersecret.cli.check;

/**
 * A document cannot be read as a manifest. It is unchecked so that it can pass through the YAML
 * parser from the text below it.
 */
final class UnreadableDocument extends RuntimeException {
  final int line;

  /** Whether it is valid YAML or JSON, and only no Kubernetes object. */
  final boolean wellFormed;

  UnreadableDocument(int line, String message) {
    this(line, message, false);
  }

  UnreadableDocument(int line, String message, boolean wellFormed) {
    super(message);
    this.wellFormed = wellFormed;
    this.line = line;
  }
}
