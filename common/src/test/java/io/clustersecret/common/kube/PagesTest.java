package io.clustersecret.common.kube;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PagesTest {
  @ParameterizedTest(name = "after {0} items of {1} bytes, {2}")
  @CsvSource({
    "25, 2000, 50",
    "400, 2000, 500",
    "500, 2000, 500",
    "25, 1400000, 11",
    "500, 1400000, 11",
    "1, 20000000, 1"
  })
  void pagesGrowByStepsAndShrinkAtOnce(int limit, long itemBytes, int next) {
    assertThat(Pages.nextLimit(limit, limit * itemBytes)).isEqualTo(next);
  }
}
