package io.clustersecret.common.registration;

import java.net.URI;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How to reach another cluster. It has a token, a client certificate, or both.
 *
 * @param authorities PEM; null for those that the JDK trusts
 * @param serverName a name that the server's certificate may have in place of its address
 */
public record Registration(
    URI server,
    @Nullable String authorities,
    @Nullable String serverName,
    @Nullable String token,
    @Nullable ClientCertificate client) {

  /** Both are PEM. */
  public record ClientCertificate(String chain, String key) {
    @Override
    public String toString() {
      return "(a client certificate)";
    }
  }

  /** The length of what a client keeps of it. */
  public int bytes() {
    int credentials = client == null ? 0 : client.chain().length() + client.key().length();
    return credentials
        + Stream.of(server.toString(), authorities, token)
            .mapToInt(text -> text == null ? 0 : text.length())
            .sum();
  }

  @Override
  public String toString() {
    return "(a registration)";
  }
}
