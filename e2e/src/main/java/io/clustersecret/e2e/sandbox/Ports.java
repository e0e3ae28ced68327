package io.clustersecret.e2e.sandbox;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Named loopback ports, remembered in a directory so that a restarted process keeps its own. */
record Ports(Path dir) {
  static final String LOOPBACK = "127.0.0.1";

  // Below the ephemeral range, or an outgoing connection could take a stopped process's port.
  private static final String DEFAULT_RANGE = "20000-31999";
  private static final Pattern RANGE = Pattern.compile("(\\d{1,5})-(\\d{1,5})");
  private static final Set<Integer> HANDED_OUT = new HashSet<>();

  int of(String name) {
    synchronized (HANDED_OUT) {
      Path file = Disk.createDirectory(dir).resolve(name);
      if (!Files.exists(file)) {
        Disk.write(file, Integer.toString(free()));
      }
      return Integer.parseInt(Disk.read(file));
    }
  }

  String address(String name) {
    return LOOPBACK + ":" + of(name);
  }

  /**
   * Builds that run side by side need ranges of their own, since a stopped process's port looks
   * free.
   */
  private static int free() {
    String range = System.getenv().getOrDefault("SANDBOX_PORTS", DEFAULT_RANGE);
    Matcher ends = RANGE.matcher(range);
    int first = ends.matches() ? Integer.parseInt(ends.group(1)) : 0;
    int last = first == 0 ? 0 : Integer.parseInt(ends.group(2));
    if (last <= first || last > 65_535) {
      throw new SandboxException("SANDBOX_PORTS must be a range of ports such as " + DEFAULT_RANGE);
    }
    for (int attempt = 0; attempt < 1000; attempt++) {
      int port = ThreadLocalRandom.current().nextInt(first, last + 1);
      if (HANDED_OUT.add(port)) {
        try (ServerSocket unused = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
          return port;
        } catch (IOException taken) {
          // Try another.
        }
      }
    }
    throw new SandboxException("No free loopback port in " + range);
  }
}
