package io.clustersecret.e2e.sandbox;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;

/** Pinned conda-forge packages, installed once into the user's cache. */
final class ToolCache {
  private ToolCache() {}

  /** Returns the package's bin directory. {@code byHand} says how to do without micromamba. */
  static synchronized Path install(String name, String version, String byHand) {
    Path cache = directory();
    Path prefix = cache.resolve(name + "-" + version);
    Path complete = prefix.resolve(".complete");
    if (!Files.exists(complete)) {
      Path micromamba =
          Tool.onPath("micromamba")
              .orElseThrow(
                  () ->
                      new SandboxException(
                          "The sandbox needs %s %s. Install micromamba, so that it can be fetched, or %s."
                              .formatted(name, version, byHand)));
      Disk.createDirectory(cache);
      try (FileChannel file = FileChannel.open(cache.resolve("lock"), CREATE, WRITE);
          FileLock othersWait = file.lock()) {
        if (!Files.exists(complete)) {
          Disk.deleteTree(prefix);
          create(micromamba, prefix, name + "=" + version, byHand);
          Disk.write(complete, "");
        }
      } catch (IOException e) {
        throw new SandboxException("Cannot lock " + cache, e);
      }
    }
    return prefix.resolve("bin");
  }

  private static void create(Path micromamba, Path prefix, String spec, String byHand) {
    System.err.printf("Installing %s into %s (once) ", spec, prefix);
    Command create =
        Command.of(List.of(micromamba.toString(), "create", "--yes", "--quiet"))
            .with("--prefix", prefix.toString(), "--override-channels", "--channel", "conda-forge");
    CompletableFuture<Command.Result> running =
        CompletableFuture.supplyAsync(() -> create.run(spec));
    Command.Result result = awaitWithDots(running);
    if (!result.succeeded()) {
      throw new SandboxException(
          "micromamba could not install %s. Try again, or %s.%n%s%s"
              .formatted(spec, byHand, result.out(), result.err()));
    }
  }

  private static Command.Result awaitWithDots(CompletableFuture<Command.Result> running) {
    try {
      while (running.copy().completeOnTimeout(null, 1, TimeUnit.SECONDS).join() == null) {
        System.err.print('.');
      }
      return running.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof SandboxException explained ? explained : e;
    } finally {
      System.err.println();
    }
  }

  private static Path directory() {
    String xdg = System.getenv().getOrDefault("XDG_CACHE_HOME", "");
    String home = System.getenv().getOrDefault("HOME", System.getProperty("user.home"));
    return (xdg.isEmpty() ? Path.of(home, ".cache") : Path.of(xdg))
        .resolve("clustersecret")
        .toAbsolutePath();
  }
}
