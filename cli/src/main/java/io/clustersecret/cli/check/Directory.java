package io.clustersecret.cli.check;

import java.io.IOException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Finds the files in a directory that may hold manifests. */
final class Directory {
  private static final Pattern MANIFEST = Pattern.compile("(?is).*\\.(ya?ml|json)");

  private Directory() {}

  /** In order. It includes what cannot be opened, so that the caller reports it. */
  static List<Path> filesIn(Path directory, boolean recursive) throws IOException {
    List<Path> files = new ArrayList<>();
    Files.walkFileTree(
        directory,
        Set.of(FileVisitOption.FOLLOW_LINKS),
        recursive ? Integer.MAX_VALUE : 1,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            if (attributes.isRegularFile()
                && (MANIFEST.matcher(file.toString()).matches() || Patches.isKustomization(file))) {
              files.add(file);
            }
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException e) {
            if (!(e instanceof FileSystemLoopException)) {
              files.add(file);
            }
            return FileVisitResult.CONTINUE;
          }
        });
    Collections.sort(files);
    return files;
  }

  /** Whether the file is among the templates of a Helm chart. */
  static boolean isInChart(Path file) {
    for (Path above = file.toAbsolutePath().normalize(); above != null; above = above.getParent()) {
      if (above.endsWith("templates") && Files.exists(above.resolveSibling("Chart.yaml"))) {
        return true;
      }
    }
    return false;
  }
}
