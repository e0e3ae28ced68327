package io.clustersecret.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CompletionTest {
  /** "_" stands for an empty word. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "_ | check holders import rollout why :4",
        "rollout u | undo :4",
        "rollout status _ | db :4",
        "--context x why d | db :4",
        "why db -n t | team :4",
        "check --rec | --recursive :4",
        "check -f _ | :0",
        "import --from re | reflector replicator :4"
      })
  void theLastWordIsCompleted(String words, String expected) {
    Rig rig = new Rig();
    rig.clusterSecret("db", "");
    rig.namespace("team", "");

    Rig.Result result = rig.run(("__complete " + words.replace("_", "")).split(" ", -1));

    assertThat(result.out().lines()).containsExactly(expected.split(" ", -1));
  }
}
