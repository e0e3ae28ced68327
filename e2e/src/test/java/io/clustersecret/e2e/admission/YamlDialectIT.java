package io.clustersecret.e2e.admission;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.text.Json;
import io.clustersecret.e2e.harness.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The plugin's {@code check} reads a file as kubectl does. */
class YamlDialectIT {
  /** FIRST and SECOND are sound ClusterSecrets that end in the entries of stringData. */
  private static final List<String> FILES =
      List.of(
          "FIRST---\n\ufeffSECOND",
          "FIRST---\n\ufeff---\nSECOND",
          "FIRST\ufeff---\nSECOND",
          "---\n\ufeffFIRST",
          "%YAML 1.1\n---\nFIRST",
          "%TAG ! tag:example.com,2000:\n---\nFIRST",
          "FIRST...\n%YAML 1.1\n---\nSECOND",
          "FIRST%YAML 1.1\n---\nSECOND",
          "FIRST---# a comment\nSECOND",
          "--- !!map\nFIRST",
          "FIRST  b: !!binary |\n    aG\n    k=\n",
          "FIRST  b: !!binary aGk\n",
          "FIRSTdata: {b: !!binary aGk=}\n",
          "FIRSTdata: {b: !!binary YUdrPQ==}\n",
          "FIRST  b: !!int '5'\n",
          "FIRST  b: !vault 5\n  c: &c !!str 5\n  d: 1e999\n",
          "FIRST  b: 1e100\n",
          "FIRST  b: .inf\n",
          "FIRST  ~: a\n",
          "FIRST  <<: {a: 5}\n",
          "FIRST  <<: [{b: c}, {b: 5}]\n",
          "FIRST  0x10: b\ncomputed: {c: {template: $(16)}}\n",
          "FIRSTmatchNamespace:\n-\ta\n");

  @RegisterExtension final TestCluster cluster = TestCluster.shared();

  @Test
  void checkFailsOnTheFilesThatKubectlCannotApply(@TempDir Path dir) throws IOException {
    Set<String> refused = new TreeSet<>();
    for (int i = 0; i < FILES.size(); i++) {
      Path file = dir.resolve(i + ".yaml");
      Files.writeString(
          file, FILES.get(i).replace("FIRST", sound("a" + i)).replace("SECOND", sound("b" + i)));
      if (cluster
              .kubectl("apply", "--server-side", "--dry-run=server", "-f", file.toString())
              .exitCode()
          != 0) {
        refused.add(FILES.get(i));
      }
    }

    Set<String> failed = new TreeSet<>();
    String out = cluster.plugin().run("check", "-f", dir.toString(), "-o", "json").out();
    for (JsonNode finding : Json.MAPPER.readTree(out).path("findings")) {
      String number = finding.path("file").asText().replaceAll(".*/|\\.yaml", "");
      failed.add(FILES.get(Integer.parseInt(number)));
    }

    assertThat(refused).hasSize(13);
    assertThat(failed).containsExactlyInAnyOrderElementsOf(refused);
  }

  private String sound(String suffix) {
    return """
        apiVersion: clustersecret.io/v1
        kind: ClusterSecret
        metadata: {name: %s}
        stringData:
          a: b
        """
        .formatted(cluster.name(suffix));
  }
}
