package io.clustersecret.cli.connection;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.PrintStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * A shell that ends kubectl and removes its directory once this process has ended. It waits for its
 * input to close, so unlike a shutdown hook it also works after a SIGKILL or a crash.
 */
final class Janitor {
  /** Each line of input replaces the list of processes to end. */
  private static final String SCRIPT =
      """
      trap '' HUP INT QUIT TERM
      pids=
      while read -r line; do pids=$line; done
      kill $pids
      rm -rf -- "$1"
      """;

  private final PrintStream shell;
  private final Set<ProcessHandle> charges = new LinkedHashSet<>();

  private Janitor(Process shell) {
    this.shell = new PrintStream(shell.getOutputStream(), true, UTF_8);
  }

  static Janitor start(Path directory) throws IOException {
    return new Janitor(
        new ProcessBuilder("/bin/sh", "-c", SCRIPT, "janitor", directory.toString())
            .redirectOutput(Redirect.DISCARD)
            .redirectError(Redirect.DISCARD)
            .start());
  }

  /** A process that ends by itself is dropped, because another may get its number. */
  @SuppressWarnings("FutureReturnValueIgnored") // tellShell throws nothing.
  synchronized void takeCharge(ProcessHandle process) {
    charges.add(process);
    tellShell();
    process.onExit().thenRun(this::tellShell);
  }

  private synchronized void tellShell() {
    shell.println(
        charges.stream()
            .filter(ProcessHandle::isAlive)
            .map(process -> Long.toString(process.pid()))
            .collect(joining(" ")));
  }
}
