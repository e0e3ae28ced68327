package io.clustersecret.common.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.client.Config;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ProxiesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      https://127.0.0.1:6443       | *.example.com,127.0.0.0/8 | true
      https://127.0.0.1:6443       | localhost, 127.0.0.1      | true
      https://api.example.com      | *.example.com             | true
      https://api.example.com      | .EXAMPLE.com              | true
      https://api.example.com      | localhost example.com     | true
      https://api.example.com      | *                         | true
      https://api.example.com      | example.com:443           | true
      https://[fd00::1]:443        | ::1,fd00::/8              | true
      https://[fd00::1]:443        | [fd00::1]:443             | true
      http://api.example.com       | example.com:80            | true
      http://api.example.com       | example.com:443           | false
      https://api.example.com:6443 | example.com:443           | false
      https://api.notexample.com   | example.com               | false
      https://api.example.com      | 10.0.0.0/8,,<local>       | false
      https://10.96.0.1            | 10.96.0.10,10.0.0.0/16    | false
      https://10.96.0.1            | 0.1,999.1.1.1/8,::::      | false
      """)
  void theUsualSpellingsOfNoProxyWork(URI server, String noProxy, boolean exempt) {
    assertThat(Proxies.isExempt(server, noProxy)).isEqualTo(exempt);
  }

  @Test
  void theKubeconfigsProxyWinsOverTheEnvironment() throws IOException {
    Config config = config("http://other:1");

    Proxies.choose(config, "http://proxy:3128", Map.of("NO_PROXY", "*"));

    assertThat(config.getHttpsProxy()).isEqualTo("http://proxy:3128");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"socks5://user:password@proxy:1080", "https://proxy", "https://proxy:443"})
  void aProxyThatCannotBeUsedIsRefusedByNameAndItsPasswordIsNotShown(String proxy) {
    assertThatThrownBy(() -> Proxies.choose(config(proxy), null, Map.of()))
        .hasMessage("HTTPS_PROXY or ALL_PROXY must name an HTTP proxy, such as http://proxy:3128");
  }

  private static Config config(String httpsProxy) {
    Config config = Config.empty();
    config.setMasterUrl("https://api.example.com");
    config.setHttpsProxy(httpsProxy);
    return config;
  }
}
