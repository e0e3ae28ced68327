package io.clustersecret.common.http;

import java.util.Comparator;
import java.util.stream.Stream;
import javax.net.ssl.SSLParameters;

/**
 * Our preference among TLS ciphers. The images' JVM runs without its optimizing compiler, and so
 * cannot use the CPU's AES instructions. ChaCha20 is then several times as fast.
 */
public final class Ciphers {
  private Ciphers() {}

  /** Changes only the order, so a peer that lacks ChaCha20 still gets AES. */
  public static void preferChaCha(SSLParameters parameters) {
    parameters.setCipherSuites(
        Stream.of(parameters.getCipherSuites())
            .sorted(Comparator.comparing(suite -> !suite.contains("CHACHA20")))
            .toArray(String[]::new));
  }
}
