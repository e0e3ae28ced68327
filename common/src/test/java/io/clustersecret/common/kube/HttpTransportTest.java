package io.clustersecret.common.kube;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.http.StandardHttpRequest;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class HttpTransportTest {
  @Test
  void aWatchDoesNotCarryTheRequestTimeoutWhichNewerJdksApplyToTheBody() {
    Config config = Config.empty();
    config.setMasterUrl("http://127.0.0.1:1");
    Duration patience = Duration.ofSeconds(60);

    var request =
        (StandardHttpRequest)
            new HttpTransport(config, "test")
                .build(Request.get(Paths.NAMESPACES), Duration.ofSeconds(30), patience);

    assertThat(request.getTimeout()).isEqualTo(patience);
  }
}
