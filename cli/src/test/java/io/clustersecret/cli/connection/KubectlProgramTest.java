package io.clustersecret.cli.connection;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KubectlProgramTest {
  @TempDir Path dir;

  @Test
  void aKubeconfigThatKubectlWouldMissDoesNotGiveWayToTheNext() throws Exception {
    Path pipe = dir.resolve("pipe");
    new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor();

    for (String first : List.of(pipe.toString(), "/dev/fd/63", "/proc/self/fd/7")) {
      assertThatThrownBy(() -> KubectlProgram.requireFiles("", first + ":" + dir.resolve("next")))
          .hasMessageContainingAll(first, "is not a file");
    }
  }

  @Test
  void whatKubectlPassesOverIsNoError() throws IOException {
    String file = Files.createFile(dir.resolve("config")).toString();

    assertThatCode(() -> KubectlProgram.requireFiles("", ":/dev/null:" + file + "-gone:" + file))
        .doesNotThrowAnyException();
    assertThatCode(() -> KubectlProgram.requireFiles(file, "/dev/fd/63"))
        .doesNotThrowAnyException();
  }
}
