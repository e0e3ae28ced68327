package io.clustersecret.common.kube;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.utils.IpAddressMatcher;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Chooses the proxy for the API server. fabric8 throws on the usual spellings of NO_PROXY. */
final class Proxies {
  private static final Pattern WITH_PORT = Pattern.compile("([^:]+|\\[.+]):(\\d{1,5})");
  private static final String OCTET = "(25[0-5]|2[0-4]\\d|1?\\d?\\d)";
  private static final String IPV4 = OCTET + "(\\." + OCTET + "){3}(/([12]?\\d|3[0-2]))?";
  private static final String IPV6 =
      "(?!.*:::)[0-9a-f]{0,4}(:[0-9a-f]{0,4}){2,7}(/(\\d\\d?|1[01]\\d|12[0-8]))?";
  private static final Pattern ADDRESSES = Pattern.compile(IPV4 + "|" + IPV6);

  private Proxies() {}

  /** As with kubectl, the kubeconfig's {@code proxyUrl} wins over the environment. */
  static void choose(Config config, @Nullable String proxyUrl, Map<String, String> environment)
      throws IOException {
    URI server = URI.create(config.getMasterUrl());
    boolean plain = "http".equals(server.getScheme());
    String noProxy = environment.getOrDefault("NO_PROXY", environment.getOrDefault("no_proxy", ""));
    String proxy = null;
    if (proxyUrl != null && !proxyUrl.isEmpty()) {
      proxy = withSchemeAndPort(proxyUrl, "the kubeconfig's proxy-url");
    } else {
      String given = plain ? config.getHttpProxy() : config.getHttpsProxy();
      if (given != null && !given.isBlank() && !isExempt(server, noProxy)) {
        proxy =
            withSchemeAndPort(
                given.strip(), (plain ? "HTTP_PROXY" : "HTTPS_PROXY") + " or ALL_PROXY");
      }
    }
    config.setNoProxy(new String[0]);
    config.setHttpProxy(proxy);
    config.setHttpsProxy(proxy);
  }

  static boolean isExempt(URI server, String noProxy) {
    return Arrays.stream(noProxy.toLowerCase(Locale.ROOT).split("[,\\s]+", -1))
        .anyMatch(
            entry -> !entry.isEmpty() && covers(entry.replaceFirst("^https?://", ""), server));
  }

  private static boolean covers(String entry, URI server) {
    Matcher withPort = WITH_PORT.matcher(entry);
    if (withPort.matches()) {
      int usual = "http".equals(server.getScheme()) ? 80 : 443;
      int port = server.getPort() < 0 ? usual : server.getPort();
      return Integer.parseInt(withPort.group(2)) == port && covers(withPort.group(1), server);
    }
    String host = withoutBrackets(String.valueOf(server.getHost()).toLowerCase(Locale.ROOT));
    String name = withoutBrackets(entry).replaceFirst("^\\*?\\.", "");
    if (name.equals("*")) {
      return true;
    }
    if (ADDRESSES.matcher(host).matches()) {
      // Give IpAddressMatcher only addresses, because it would look a name up in the DNS.
      return ADDRESSES.matcher(name).matches() && new IpAddressMatcher(name).matches(host);
    }
    return host.equals(name) || host.endsWith("." + name);
  }

  /**
   * The proxy's URL with a scheme and a port. No message quotes the URL, which can hold a password.
   */
  private static String withSchemeAndPort(String proxy, String setting) throws IOException {
    try {
      URI url = new URI(proxy.contains("://") ? proxy : "http://" + proxy);
      // The client always speaks plain HTTP to a proxy. People often write https:// for a plain
      // proxy, so we accept that with a port other than 443.
      boolean plain =
          "http".equals(url.getScheme())
              || ("https".equals(url.getScheme()) && url.getPort() > 0 && url.getPort() != 443);
      if (url.getHost() == null || !plain) {
        throw new IOException(setting + " must name an HTTP proxy, such as http://proxy:3128");
      }
      String port = url.getPort() < 0 ? ":80" : "";
      return url.getScheme() + "://" + url.getRawAuthority() + port;
    } catch (URISyntaxException e) {
      throw new IOException(setting + " is not a URL, such as http://proxy:3128");
    }
  }

  private static String withoutBrackets(String host) {
    return host.replaceAll("[\\[\\]]", "");
  }
}
