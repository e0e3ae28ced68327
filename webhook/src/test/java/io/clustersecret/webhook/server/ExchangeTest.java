package io.clustersecret.webhook.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.text.Json;
import java.io.IOException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ExchangeTest {
  /** These are the keys of managedFields. Whether they collide depends on a process's seed. */
  @Test
  void thousandsOfSimilarKeysAreReadWhateverTheParsersSeed() throws IOException {
    ObjectNode data = Json.object();
    IntStream.range(0, 10_000).forEach(i -> data.put("f:key-%036d".formatted(i), ""));
    byte[] bytes = Json.bytes(data);

    for (int process = 0; process < 40; process++) {
      assertThat(Exchange.newMapper().readTree(bytes).size()).isEqualTo(10_000);
    }
  }
}
