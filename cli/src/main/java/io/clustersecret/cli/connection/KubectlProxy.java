package io.clustersecret.cli.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A {@code kubectl proxy} that lasts as long as this process. It does the TLS and holds the
 * credentials. Whoever reaches it acts as the user, so it has no port: it listens on a Unix socket,
 * in a directory that only the user can enter.
 */
final class KubectlProxy {
  private static final String SOCKET = "kubectl.sock";

  /** A socket's path has at most 103 bytes on macOS, and we add up to 48. */
  private static final int LONGEST_PARENT = 55;

  private final Process kubectl;
  private final Path socket;

  /** Not zero if kubectl is a wrapper that runs the real one. */
  private final long childrenAtRest;

  private KubectlProxy(Process kubectl, Path socket) {
    this.kubectl = kubectl;
    this.socket = socket;
    this.childrenAtRest = kubectl.descendants().count();
  }

  /** kubectl and its credential helper print to our standard error. */
  static KubectlProxy start(List<String> flags, Consumer<String> prompts) throws IOException {
    Path directory = privateDirectory();
    Path socket = directory.resolve(SOCKET);
    Janitor janitor = Janitor.start(directory);
    // The filter guards a port against browsers, and would refuse some names of Secrets.
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "proxy", "--unix-socket=" + socket, "--disable-filter", "--append-server-path"));
    arguments.addAll(flags);
    Process kubectl = KubectlProgram.start(arguments, Redirect.INHERIT);
    janitor.takeCharge(kubectl.toHandle());
    awaitListening(kubectl, prompts);
    kubectl.descendants().forEach(janitor::takeCharge);
    return new KubectlProxy(kubectl, socket);
  }

  Path socket() {
    return socket;
  }

  /** Whether a credential helper is running, which may be waiting for the user. */
  boolean isLoggingIn() {
    return kubectl.descendants().count() > childrenAtRest;
  }

  /** kubectl names the socket once it listens. Before that, it may ask for a user's name. */
  private static void awaitListening(Process kubectl, Consumer<String> prompts) throws IOException {
    byte[] buffer = new byte[4096];
    for (int count; (count = kubectl.getInputStream().read(buffer)) >= 0; ) {
      String text = new String(buffer, 0, count, UTF_8);
      if (text.contains(SOCKET)) {
        return;
      }
      prompts.accept(text);
    }
    throw new IOException("kubectl proxy did not start, and says why above");
  }

  private static Path privateDirectory() throws IOException {
    // A container with a read-only file system can still write to /dev/shm.
    List<String> parents =
        Stream.of(
                System.getenv().getOrDefault("TMPDIR", ""),
                System.getProperty("java.io.tmpdir"),
                "/dev/shm")
            .filter(parent -> parent.startsWith("/"))
            .filter(parent -> parent.getBytes(UTF_8).length <= LONGEST_PARENT)
            .toList();
    for (String parent : parents) {
      try {
        return Files.createTempDirectory(Path.of(parent), "clustersecret");
      } catch (IOException notWritable) {
        // The next may be.
      }
    }
    throw new IOException(
        "cannot make a directory for kubectl's socket; set TMPDIR to a short, writable path");
  }
}
