package io.clustersecret.e2e.sandbox;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Makes a jar start faster, since the tests start each one hundreds of times. The first start lists
 * the classes that it loads, and later starts map those from a class-data-sharing archive.
 *
 * <p>It is off unless {@code -De2e.classArchives} names a directory. The benchmark leaves it off,
 * because the images have no such archive.
 */
final class ClassArchives {
  private static final Map<Path, Path> CLASS_LISTS = new HashMap<>();
  private static final Map<Path, Path> ARCHIVES = new HashMap<>();

  private ClassArchives() {}

  /** The JVM flags for the next start of the jar. */
  static synchronized List<String> flagsFor(Path jar) {
    String dir = System.getProperty("e2e.classArchives", "");
    if (dir.isEmpty()) {
      return List.of();
    }
    Path classList = CLASS_LISTS.get(jar);
    if (classList == null) {
      classList = Disk.createDirectory(Path.of(dir)).resolve(CLASS_LISTS.size() + ".classes");
      CLASS_LISTS.put(jar, Disk.write(classList, ""));
      return List.of("-XX:DumpLoadedClassList=" + classList);
    }
    if (!ARCHIVES.containsKey(jar)) {
      ARCHIVES.put(jar, archive(jar, classList));
    }
    return List.of("-XX:SharedArchiveFile=" + ARCHIVES.get(jar));
  }

  private static Path archive(Path jar, Path classList) {
    // The first process may still be writing, or have been killed in the middle of a line.
    String listed = Disk.read(classList);
    Path wholeLines =
        Disk.write(
            Path.of(classList + ".whole"), listed.substring(0, listed.lastIndexOf('\n') + 1));
    Path archive = Path.of(classList + ".jsa");
    List<String> flags =
        List.of(
            "-Xshare:dump",
            "-XX:SharedClassListFile=" + wholeLines,
            "-XX:SharedArchiveFile=" + archive);
    Command.of(Project.java(jar, flags)).run().orThrow();
    return archive;
  }
}
