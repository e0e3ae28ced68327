package io.clustersecret.cli.connection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChosenContextTest {
  private static final String VIEW =
      "{current-context: here, contexts: [{name: here, context: {cluster: gone, namespace: '%s'}}]}";

  @TempDir Path serviceAccount;
  private final Map<String, String> environment = new HashMap<>();

  @Test
  void aContextWhoseClusterIsMissingIsRefusedByName() throws IOException {
    assertThatThrownBy(context(VIEW.formatted(""))::requireServer)
        .hasMessage("the kubeconfig has no server for the cluster \"gone\"");
  }

  @Test
  void aPodNeedsNoKubeconfigAndGivesTheNamespaceThatTheContextLacks() throws IOException {
    environment.put("KUBERNETES_SERVICE_HOST", "10.96.0.1");
    environment.put("KUBERNETES_SERVICE_PORT", "443");
    Files.writeString(serviceAccount.resolve("namespace"), "mounted\n");
    assertThat(context("{}").namespace()).as("without a token").isEqualTo("default");

    Files.writeString(serviceAccount.resolve("token"), "abc");
    assertThatCode(context("{}")::requireServer).doesNotThrowAnyException();
    assertThat(context("{}").namespace()).isEqualTo("mounted");

    environment.put("POD_NAMESPACE", "given");
    assertThat(context(VIEW.formatted("")).namespace()).isEqualTo("given");
    assertThat(context(VIEW.formatted("default")).namespace()).isEqualTo("default");
  }

  private ChosenContext context(String view) throws IOException {
    return new ChosenContext(
        new YAMLMapper().readTree(view), new ConnectionFlags(), environment, serviceAccount);
  }
}
