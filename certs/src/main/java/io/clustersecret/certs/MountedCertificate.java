package io.clustersecret.certs;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A certificate and its key in PEM files that another program replaces; they may be one file. The
 * certificates may come in any order. Those that are no part of the key's chain are left out.
 */
public final class MountedCertificate implements CertificateSource {
  private static final int MAX_BYTES = 1 << 20;
  private static final int READ_ATTEMPTS = 4;

  /** Not every issuer back-dates, and its clock may be ahead of ours. */
  private static final Duration CLOCK_SKEW = Duration.ofMinutes(1);

  private final Path certificate;
  private final Path key;
  private final Clock clock;
  private final Opener opener;

  /** Lets a test replace the files between two reads. */
  interface Opener {
    InputStream open(Path file) throws IOException;
  }

  public MountedCertificate(Path certificate, Path key, Clock clock) {
    this(certificate, key, clock, Files::newInputStream);
  }

  MountedCertificate(Path certificate, Path key, Clock clock, Opener opener) {
    this.certificate = certificate;
    this.key = key;
    this.clock = clock;
    this.opener = opener;
  }

  @Override
  public ServingCertificate refresh() throws IOException, GeneralSecurityException {
    IOException failure = new IOException(certificate + ": the file keeps changing");
    for (int attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
      try {
        // The kubelet swaps both files at once. If the certificate is the same before and after the
        // key is read, the two belong together.
        byte[] certificateBytes = read(certificate);
        byte[] keyBytes = read(key);
        if (Arrays.equals(certificateBytes, read(certificate))) {
          return parse(text(certificate, certificateBytes), text(key, keyBytes));
        }
      } catch (IOException e) {
        // The kubelet also deletes the old directory, perhaps just as we follow the link into it.
        failure = e;
      }
    }
    throw failure;
  }

  private byte[] read(Path file) throws IOException {
    try (InputStream in = opener.open(file)) {
      return in.readNBytes(MAX_BYTES + 1);
    } catch (NoSuchFileException e) {
      throw new IOException(file + ": there is no such file", e);
    } catch (AccessDeniedException e) {
      throw new IOException(file + ": permission to read it is denied", e);
    } catch (IOException e) {
      String cause = Files.isDirectory(file) ? "it is a directory" : e.getMessage();
      throw new IOException(file + ": " + cause, e);
    }
  }

  private static String text(Path file, byte[] bytes) throws GeneralSecurityException {
    if (bytes.length > MAX_BYTES) {
      throw problem(file, "the file is larger than 1 MiB");
    }
    // Windows PowerShell redirects output as UTF-16, with a byte-order mark.
    boolean wide = bytes.length > 0 && (bytes[0] == (byte) 0xff || bytes[0] == (byte) 0xfe);
    String text = new String(bytes, wide ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8);
    if (text.isBlank()) {
      throw problem(file, "the file is empty");
    }
    if (!text.contains("-----BEGIN ")) {
      if (bytes[0] == 0x30) {
        throw problem(file, "the file looks like DER or PKCS#12; convert it to PEM");
      }
      if (text.startsWith("LS0tLS1CRUdJTi")) {
        throw problem(file, "the file is PEM in a second layer of base64; decode it once");
      }
    }
    return text;
  }

  private ServingCertificate parse(String certificatePem, String keyPem)
      throws GeneralSecurityException {
    List<X509Certificate> all;
    try {
      all = Pem.certificates(certificatePem);
    } catch (GeneralSecurityException e) {
      throw problem(certificate, e.getMessage());
    }
    PrivateKey privateKey;
    List<X509Certificate> forKey;
    try {
      privateKey = Pem.privateKey(keyPem);
      forKey = Certificates.forKey(privateKey, all);
    } catch (GeneralSecurityException e) {
      throw problem(key, e.getMessage());
    }
    if (forKey.isEmpty()) {
      throw problem(key, "the private key does not match any certificate in " + certificate);
    }
    return new ServingCertificate(privateKey, chain(forKey, all, clock.instant()));
  }

  private List<X509Certificate> chain(
      List<X509Certificate> forKey, List<X509Certificate> all, Instant now)
      throws GeneralSecurityException {
    Comparator<X509Certificate> fitness =
        Comparator.comparing((X509Certificate each) -> defect(each, now).isEmpty())
            .thenComparing(Certificates::notAfter);
    List<X509Certificate> chain = new ArrayList<>();
    List<X509Certificate> candidates = forKey;
    while (!candidates.isEmpty()) {
      X509Certificate link = Collections.max(candidates, fitness);
      Optional<String> defect = defect(link, now);
      if (defect.isPresent()) {
        // Above the direct issuer, this may be an outdated cross-signed certificate. Clients do not
        // need it, so the chain ends here.
        if (chain.size() > 1) {
          break;
        }
        String which = chain.isEmpty() ? "the certificate " : "the issuer's certificate ";
        throw problem(certificate, which + defect.get());
      }
      chain.add(link);
      if (Certificates.isIssuedBy(link, link)) {
        break;
      }
      candidates =
          all.stream()
              .filter(each -> !chain.contains(each) && Certificates.isIssuedBy(link, each))
              .toList();
    }
    return chain;
  }

  private static Optional<String> defect(X509Certificate certificate, Instant now) {
    if (Certificates.isExpired(certificate, now)) {
      return Optional.of("expired at " + Certificates.notAfter(certificate));
    }
    if (Certificates.notBefore(certificate).isAfter(now.plus(CLOCK_SKEW))) {
      return Optional.of("is not valid until " + Certificates.notBefore(certificate));
    }
    return Optional.empty();
  }

  private static GeneralSecurityException problem(Path file, @Nullable String cause) {
    return new GeneralSecurityException(file + ": " + cause);
  }
}
