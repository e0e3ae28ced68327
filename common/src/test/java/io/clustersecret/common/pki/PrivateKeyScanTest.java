package io.clustersecret.common.pki;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.common.computed.Bundle;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.bouncycastle.crypto.util.OpenSSHPrivateKeyUtil;
import org.bouncycastle.crypto.util.PrivateKeyFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PrivateKeyScanTest {
  private static final char[] PASSWORD = "changeit".toCharArray();

  @ParameterizedTest
  @ValueSource(strings = {"RSA", "EC", "Ed25519"})
  void aKeyIsFoundInEachFormAndEncoding(String algorithm) throws Exception {
    PrivateKey key = KeyPairGenerator.getInstance(algorithm).generateKeyPair().getPrivate();
    byte[] der = key.getEncoded();
    String pem =
        "-----BEGIN PRIVATE KEY-----\n"
            + Base64.getMimeEncoder().encodeToString(der)
            + "\n-----END PRIVATE KEY-----\n";
    Map<String, byte[]> forms = new TreeMap<>();
    forms.put("PKCS#8", der);
    forms.put("PEM", pem.getBytes(UTF_8));
    forms.put("PEM in UTF-16", pem.getBytes(UTF_16LE));
    // For RSA and EC these are OpenSSL's older forms, and for Ed25519 OpenSSH's own.
    forms.put("OpenSSH", OpenSSHPrivateKeyUtil.encodePrivateKey(PrivateKeyFactory.createKey(der)));
    forms.put(
        "JWK",
        ("{\"keys\":[{\"kty\":\"EC\",\"d\":\"" + "a1_-".repeat(11) + "\"}]}").getBytes(UTF_8));
    for (String type : List.of("PKCS12", "JKS", "JCEKS")) {
      forms.put(type, store(type, key));
    }

    forms.forEach(
        (name, form) -> {
          String base64 = Base64.getEncoder().encodeToString(form);
          assertThat(
                  List.of(
                      form,
                      (new String(certificatePem(), ISO_8859_1) + new String(form, ISO_8859_1))
                          .getBytes(ISO_8859_1),
                      base64.getBytes(UTF_8),
                      Base64.getMimeEncoder().encode(form),
                      Base64.getUrlEncoder().withoutPadding().encode(form),
                      Base64.getEncoder().encode(("client-key-data: " + base64).getBytes(UTF_8))))
              .as(name)
              .allMatch(PrivateKeyScan::findsKeyIn);
        });
  }

  @Test
  void whatIsPublicIsNotTakenForAKey() throws Exception {
    List<byte[]> values =
        new ArrayList<>(
            List.of(
                certificatePem(),
                certificate().getEncoded(),
                certificate().getPublicKey().getEncoded(),
                "{\"kty\":\"RSA\",\"e\":\"AQAB\",\"n\":\"%s\"}"
                    .formatted("a1_-".repeat(80))
                    .getBytes(UTF_8),
                "Never share a PRIVATE KEY.".getBytes(UTF_8)));
    for (String type : List.of("PKCS12", "JKS")) {
      values.add(store(type, null));
    }
    Random random = new Random(7);
    for (int i = 0; i < 8; i++) {
      byte[] noise = new byte[1 << 18];
      random.nextBytes(noise);
      values.add(noise);
    }

    assertThat(values)
        .noneMatch(PrivateKeyScan::findsKeyIn)
        .noneMatch(value -> PrivateKeyScan.findsKeyIn(Base64.getMimeEncoder().encode(value)));
  }

  /** {@code key} is null for a store of certificates alone. */
  private static byte[] store(String type, PrivateKey key) throws Exception {
    KeyStore store = KeyStore.getInstance(type);
    store.load(null, null);
    store.setCertificateEntry("ca", certificate());
    if (key != null) {
      store.setKeyEntry("own", key, PASSWORD, new X509Certificate[] {certificate()});
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    store.store(bytes, PASSWORD);
    return bytes.toByteArray();
  }

  private static X509Certificate certificate() throws GeneralSecurityException {
    return (X509Certificate)
        CertificateFactory.getInstance("X.509")
            .generateCertificate(new ByteArrayInputStream(certificatePem()));
  }

  private static byte[] certificatePem() {
    try (InputStream in = Bundle.class.getResourceAsStream("first.pem")) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
