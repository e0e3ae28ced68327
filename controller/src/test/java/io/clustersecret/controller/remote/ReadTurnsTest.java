package io.clustersecret.controller.remote;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.clustersecret.controller.queue.NotYet;
import org.junit.jupiter.api.Test;

class ReadTurnsTest {
  private final ReadTurns turns = new ReadTurns();

  @Test
  void aSilentClusterHoldsOnePlannerHoweverManyReadFromIt() throws NotYet {
    turns.begin("silent", "a");

    assertThatThrownBy(() -> turns.begin("silent", "b")).isInstanceOf(NotYet.class);
    turns.begin("well", "c");
    turns.end("silent");
    turns.begin("silent", "b");
  }

  @Test
  void allClustersTogetherLeavePlannersForLocalClusterSecrets() throws NotYet {
    for (int i = 0; i < ReadTurns.MOST_AT_ONCE; i++) {
      turns.begin("cluster-" + i, "a");
    }

    assertThatThrownBy(() -> turns.begin("one-more", "b")).isInstanceOf(NotYet.class);
    turns.end("cluster-0");
    turns.begin("one-more", "b");
  }
}
