package io.clustersecret.controller;

import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.common.model.Scope;
import io.clustersecret.common.process.Launcher;
import io.clustersecret.common.process.ProcessOptions;
import io.clustersecret.common.rules.Settings;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

class ControllerCommandTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          WORKERS              | 0      | --workers must be from 1 to 256
          WORKERS              | many   | is not an int
          LEASE_DURATION       | 15     | "15" is not a duration such as 500ms, 15s, 5m, 2h or 90d
          METRICS_ADDRESS      | 8080   | "8080" is not an address such as :8080 or 127.0.0.1:8080
          NAMESPACE_FINALIZERS | maybe  | is not a boolean
          LOG_LEVEL            | chatty | --log-level
          API_RATE_LIMIT       | -1     | --api-rate-limit must be 0, or at least 0.1
          POD_NAMESPACE        | a/b    | --pod-namespace "a/b" is not a namespace's name
          LEASE_NAME           | My One | --lease-name "My One" is not a valid name
          """)
  void aBadSettingStopsTheStartAndIsNamed(String variable, String value, String complaint) {
    StringWriter err = new StringWriter();

    int code =
        Launcher.commandLine(new ControllerCommand(), Map.of(variable, value))
            .setErr(new PrintWriter(err))
            .execute();

    assertThat(code).isEqualTo(2);
    assertThat(err.toString()).contains(complaint);
  }

  @Test
  void aFlagWinsOverItsVariableAndThePythonOperatorsSpellingsWork() {
    CommandLine line =
        Launcher.commandLine(
            new ControllerCommand(),
            Map.of(
                "WORKERS",
                "3",
                "REPLACE_EXISTING",
                "True",
                "BLOCKED_LABELS",
                "a.io, b.io,",
                "PULL_SECRETS",
                "false"));

    line.parseArgs("--workers=5");

    assertThat(line.getCommandSpec().findOption("--workers").<Integer>getValue()).isEqualTo(5);
    assertThat(((ProcessOptions) line.getMixins().get("process")).settings())
        .isEqualTo(new Settings(true, List.of("a.io", "b.io"), false, true, true, Scope.CLUSTER));
  }
}
