package io.clustersecret.e2e.harness;

import io.clustersecret.e2e.sandbox.Command;
import io.clustersecret.e2e.sandbox.Disk;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * A certificate and its key, made by OpenSSL. Every root has the same name, as cert-manager's
 * renewed ones have.
 *
 * @param chain what a server sends: this certificate, and those between it and the root
 */
public record OpensslCa(Path stem, String certificate, String key, String chain) {
  private static final String EC = "-newkey ec -pkeyopt ec_paramgen_curve:P-256";

  /** Its files go into this directory. */
  public static OpensslCa root(Path dir) {
    return make(dir, "root", null, "-newkey rsa:2048");
  }

  /** Its signature is RSA-PSS, so that tests meet that too. */
  public OpensslCa intermediate() {
    return make(stem.getParent(), "intermediate", this, EC + " -sigopt rsa_padding_mode:pss");
  }

  public OpensslCa leaf() {
    return make(
        stem.getParent(),
        "server",
        this,
        EC + " -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1");
  }

  /** A Secret's values, as cert-manager writes them for a leaf of this root. */
  public Map<String, String> secretFor(OpensslCa leaf) {
    return Map.of("ca.crt", certificate, "tls.crt", leaf.chain, "tls.key", leaf.key);
  }

  private static OpensslCa make(Path dir, String name, OpensslCa issuer, String options) {
    Path stem = dir.resolve(UUID.randomUUID().toString());
    Command request =
        Command.of(
                List.of("openssl", "req", "-x509", "-nodes", "-days", "90", "-subj", "/CN=" + name))
            .with(options.split(" ", -1))
            .with("-keyout", stem + ".key", "-out", stem + ".crt");
    (issuer == null
            ? request
            : request.with("-CA", issuer.stem + ".crt", "-CAkey", issuer.stem + ".key"))
        .run()
        .orThrow();
    String certificate = Disk.read(Path.of(stem + ".crt"));
    return new OpensslCa(
        stem,
        certificate,
        Disk.read(Path.of(stem + ".key")),
        issuer == null ? "" : certificate + issuer.chain);
  }
}
