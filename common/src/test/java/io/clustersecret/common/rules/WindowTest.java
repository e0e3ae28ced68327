package io.clustersecret.common.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.common.model.Window;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WindowTest {
  /**
   * In 2030, Berlin skips 02:00 to 03:00 on Sunday 31 March, and repeats it on Sunday 27 October.
   */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      days: ['Mon'], from: '22:00', to: '04:00' | 2030-01-07T20:59:00Z | 2030-01-07T21:00:00Z
      days: ['Mon'], from: '22:00', to: '04:00' | 2030-01-08T02:59:59Z | 2030-01-08T02:59:59Z
      days: ['Mon'], from: '22:00', to: '04:00' | 2030-01-08T03:00:00Z | 2030-01-14T21:00:00Z
      days: ['Mon'], from: '22:00', to: '04:00' | 2030-01-07T01:00:00Z | 2030-01-07T21:00:00Z
      days: ['Sat'], from: '00:00', to: '24:00' | 2030-01-05T22:59:00Z | 2030-01-05T22:59:00Z
      from: '22:00', to: '04:00'                | 2030-03-31T01:59:00Z | 2030-03-31T01:59:00Z
      from: '22:00', to: '04:00'                | 2030-03-31T02:00:00Z | 2030-03-31T20:00:00Z
      from: '02:30', to: '03:00'                | 2030-03-31T00:00:00Z | 2030-03-31T01:30:00Z
      from: '02:30', to: '03:00'                | 2030-03-31T01:59:00Z | 2030-03-31T01:59:00Z
      from: '22:00', to: '04:00'                | 2030-10-27T02:59:00Z | 2030-10-27T02:59:00Z
      from: '22:00', to: '04:00'                | 2030-10-27T03:00:00Z | 2030-10-27T21:00:00Z
      from: '2:30', to: '03:00'                 | 2030-10-27T00:00:00Z | 2030-10-27T00:30:00Z
      """)
  void aWindowIsRightAcrossMidnightAndBothChangesOfTime(String window, Instant now, Instant opens) {
    List<Window> windows =
        Fixtures.valid(
                "data: {}, rollout: {windows: [{timeZone: 'Europe/Berlin', " + window + "}]}")
            .rollout()
            .windows();

    assertThat(Window.nextOpen(windows, now)).isEqualTo(opens);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      timeZone: 'Europe/Berln'           | did you mean "Europe/Berlin"?
      timeZone: 'berlin'                 | did you mean "Europe/Berlin"?
      timeZone: 'utc'                    | is not a time zone; did you mean
      timeZone: '+02:00'                 | write a region and a city
      days: ['Mon']                      | timeZone: is missing
      timeZone: 'UTC', days: ['Monday']  | did you mean "Mon"?
      timeZone: 'UTC', days: ['thr']     | did you mean "Thu"?
      timeZone: 'UTC', days: ['Mon-Fri'] | give each its own item
      timeZone: 'UTC', days: []          | would never open
      """)
  void aMistakeIsRefusedWithASuggestion(String fields, String message) {
    assertThat(
            Fixtures.parse(
                    "data: {}, rollout: {windows: [{from: '22:00', to: '04:00', " + fields + "}]}")
                .problems())
        .singleElement()
        .asString()
        .contains(message);
  }
}
