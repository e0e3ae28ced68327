package io.clustersecret.common.copy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DigestTest {
  @Test
  void entriesGiveOneDigestInAnyOrderAndAnyOtherEntriesGiveAnother() {
    assertThat(digest("a", "1", "b", "2")).isEqualTo(digest("b", "2", "a", "1"));
    assertThat(
            List.of(
                digest(),
                digest("a", ""),
                digest("a", "1"),
                digest("a1", ""),
                digest("a", "1", "b", "1"),
                digest("a", "1", "b", "2"),
                digest("a", "2", "b", "1")))
        .doesNotHaveDuplicates();
  }

  @Test
  void aLabelIsNotAnAnnotation() {
    assertThat(Digest.ofMetadata(Map.of("a", "1"), Map.of()))
        .isNotEqualTo(Digest.ofMetadata(Map.of(), Map.of("a", "1")));
  }

  private static String digest(String... entries) {
    Digest digest = new Digest();
    for (int i = 0; i < entries.length; i += 2) {
      digest.add(entries[i], entries[i + 1].getBytes(UTF_8));
    }
    return digest.result();
  }
}
