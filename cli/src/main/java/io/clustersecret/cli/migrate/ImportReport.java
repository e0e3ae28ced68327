package io.clustersecret.cli.migrate;

import io.clustersecret.cli.kubectl.Console;

/** What an import says on standard error. */
final class ImportReport {
  private final Console console;
  private int errors;

  ImportReport(Console console) {
    this.console = console;
  }

  void note(String message) {
    console.note(message);
  }

  void warn(String message) {
    console.note("warning: " + message);
  }

  void fail(String message) {
    errors++;
    console.note("error: " + message);
  }

  int errors() {
    return errors;
  }
}
