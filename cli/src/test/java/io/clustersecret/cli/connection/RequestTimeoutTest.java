package io.clustersecret.cli.connection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RequestTimeoutTest {
  @ParameterizedTest
  @CsvSource({
    "5, PT5S",
    "1m30s, PT90S",
    "1.5h, PT90M",
    "500ms, PT0.5S",
    "250us, PT0.00025S",
    "0, P1D",
    "0s, P1D",
    "99999999999999999999d, P1D"
  })
  void aTimeoutIsSecondsOrADuration(String text, Duration expected) {
    assertThat(new RequestTimeout().convert(text)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"1.5", "1m30", "soon", "5 s"})
  void anythingElseIsRefused(String text) {
    assertThatThrownBy(() -> new RequestTimeout().convert(text))
        .hasMessageEndingWith("is not a timeout such as 5, 500ms or 1m30s");
  }
}
