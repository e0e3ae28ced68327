package io.clustersecret.common.http;

import java.io.IOException;

/** The proxy would not connect us to the server. */
public final class TunnelRefusedException extends IOException {
  private final int code;

  TunnelRefusedException(int code) {
    this.code = code;
  }

  /** The proxy's HTTP status code. */
  public int code() {
    return code;
  }
}
