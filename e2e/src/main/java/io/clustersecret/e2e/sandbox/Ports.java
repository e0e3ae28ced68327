package io.clustersecret.e2e.sandbox;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;

/** Named loopback ports, remembered in a directory so that a restarted process keeps its own. */
record Ports(Path dir) {
  static final String LOOPBACK = "127.0.0.1";

  // Below the ephemeral range, or an outgoing connection could take a stopped process's port.
  private static final int FIRST = 20_000;
  private static final int LAST = 32_000;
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

  private static int free() {
    for (int attempt = 0; attempt < 1000; attempt++) {
      int port = ThreadLocalRandom.current().nextInt(FIRST, LAST);
      if (HANDED_OUT.add(port)) {
        try (ServerSocket unused = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
          return port;
        } catch (IOException taken) {
          // Try another.
        }
      }
    }
    throw new SandboxException("No free loopback port between " + FIRST + " and " + LAST);
  }
}
