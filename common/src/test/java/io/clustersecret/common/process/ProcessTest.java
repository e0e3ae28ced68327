package io.clustersecret.common.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What can be seen only in a JVM of its own. */
@Timeout(120)
class ProcessTest {
  @ParameterizedTest
  @CsvSource({"error, 1", "exception, 0"})
  void aThreadThatDiesOfAnErrorTakesTheProcessWithIt(String cause, int exitCode) throws Exception {
    Process process = start(DyingThread.class, cause);

    assertThat(output(process)).contains("ERROR Thread watch ended").doesNotContain("hunter2");
    assertThat(process.waitFor()).isEqualTo(exitCode);
  }

  @Test
  void garbageInTheOldGenerationIsCollectedAgainAndAgainLongBeforeTheHeapIsFull() throws Exception {
    Process process = start(Litter.class, "");

    assertThat(
            Integer.parseInt(output(process).lines().reduce((first, last) -> last).orElseThrow()))
        .as("MiB of garbage by the third collection, in a heap of 256")
        .isLessThan(200);
    assertThat(process.waitFor()).isZero();
  }

  static final class DyingThread {
    public static void main(String[] arguments) throws InterruptedException {
      Logging.configure(Logging.Level.INFO, Logging.Format.TEXT);
      Launcher.prepareForLongLife();
      Runnable dying =
          () -> {
            if (arguments[0].equals("error")) {
              throw new NoClassDefFoundError("hunter2");
            }
            throw new IllegalStateException("hunter2");
          };
      Thread thread = new Thread(dying, "watch");
      thread.start();
      thread.join();
    }
  }

  /**
   * Arrays too large for the young generation go straight to the old one, which has room for all.
   */
  static final class Litter {
    static volatile byte[] litter;

    public static void main(String[] arguments) throws InterruptedException {
      Launcher.prepareForLongLife();
      GarbageCollectorMXBean full =
          ManagementFactory.getGarbageCollectorMXBeans().stream()
              .filter(collector -> collector.getName().equals("MarkSweepCompact"))
              .findAny()
              .orElseThrow();
      long littered = 0;
      while (full.getCollectionCount() < 3) {
        litter = new byte[5 << 20];
        littered += litter.length;
        // Stands still until the trimmer has had its turn.
        MemoryPoolMXBean old = oldGeneration();
        while (old.isUsageThresholdExceeded()) {
          litter = new byte[1024];
        }
      }
      System.out.print(littered >> 20);
    }

    private static MemoryPoolMXBean oldGeneration() {
      return ManagementFactory.getMemoryPoolMXBeans().stream()
          .filter(pool -> pool.getName().equals(HeapTrimmer.OLD_GENERATION))
          .findAny()
          .orElseThrow();
    }
  }

  private static Process start(Class<?> main, String argument) throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    return new ProcessBuilder(
            java,
            "-XX:+UseSerialGC",
            "-Xms256m",
            "-Xmx256m",
            "-Xmn4m",
            "-cp",
            System.getProperty("java.class.path"),
            main.getName(),
            argument)
        .redirectErrorStream(true)
        .start();
  }

  private static String output(Process process) throws IOException {
    return new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
  }
}
