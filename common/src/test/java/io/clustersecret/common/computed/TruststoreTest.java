package io.clustersecret.common.computed;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class TruststoreTest {
  private static final String FIRST = resource("first.pem");
  private static final String SECOND = resource("second.pem");
  private static final String KEY =
      "-----BEGIN PRIVATE KEY-----\nc2VjcmV0\n-----END PRIVATE KEY-----\n";

  @Test
  void javaReadsItWithAnyPasswordOrNoneAndTrustsEachCertificate() throws Exception {
    for (char[] password : new char[][] {null, "changeit".toCharArray()}) {
      KeyStore store = KeyStore.getInstance("PKCS12");
      store.load(new ByteArrayInputStream(store(FIRST + KEY, SECOND)), password);

      List<String> subjects = new ArrayList<>();
      for (String alias : Collections.list(store.aliases())) {
        assertThat(store.isCertificateEntry(alias)).isTrue();
        subjects.add(
            ((X509Certificate) store.getCertificate(alias)).getSubjectX500Principal().getName());
      }
      assertThat(subjects).containsExactlyInAnyOrder("CN=first test CA", "CN=second test CA");
    }
  }

  static Stream<List<String>> variants() {
    return Stream.of(
        List.of(SECOND, FIRST),
        List.of(FIRST + SECOND + FIRST, SECOND),
        List.of((FIRST + SECOND).replace("\n", "\r\n")),
        List.of((FIRST + SECOND).replace("\n", "\r")),
        List.of("# Zürich\n" + FIRST + "\nsubject=CN = second\n\n" + SECOND + "the end"),
        List.of("\ufeff" + FIRST + "\ufeff" + SECOND),
        List.of(FIRST.strip() + SECOND.strip()),
        List.of(FIRST.strip() + " " + SECOND),
        List.of(FIRST + "Paste below, from BEGIN CERTIFICATE on\n" + SECOND),
        List.of((FIRST + SECOND).indent(4).replace("\n", " \n")),
        List.of(FIRST.replace("CERTIFICATE", "X509 CERTIFICATE") + KEY + SECOND, KEY));
  }

  @ParameterizedTest
  @MethodSource("variants")
  void pemAsPeopleSaveItGivesTheSameStore(List<String> values) throws ComputeException {
    assertThat(store(values.toArray(String[]::new))).isEqualTo(store(FIRST + SECOND));
  }

  @ParameterizedTest
  @MethodSource("variants")
  void andTheSameBundle(List<String> values) throws ComputeException {
    byte[] bundle =
        compute(
            Bundle.Format.PEM,
            values.stream().map(value -> value.getBytes(UTF_8)).toArray(byte[][]::new));

    assertThat(new String(bundle, UTF_8)).isEqualTo(FIRST + SECOND);
  }

  @Test
  void aCertificateThatIsCommentedOutIsNotTrusted() throws ComputeException {
    assertThat(store(FIRST + SECOND.replaceAll("(?m)^", "# "))).isEqualTo(store(FIRST));
  }

  @Test
  void whatCannotBeTrustedIsNamedAndNeverPassedOver() {
    Map.of(
            "",
            "the key \"1\" holds no PEM certificate",
            SECOND.substring(0, 200),
            "the key \"1\" has a PEM block, number 1, that is cut short",
            SECOND + KEY.replace("PRIVATE KEY", "CERTIFICATE"),
            "the key \"1\" has a certificate, number 2, that Java cannot read",
            FIRST + SECOND.replace('\n', ' '),
            "the key \"1\" has a PEM block, number 2, that is cut short, has lost its line breaks",
            SECOND + KEY.replace("PRIVATE KEY", "PKCS7"),
            "the key \"1\" has a PKCS7 block",
            SECOND.replace("CERTIFICATE", "TRUSTED CERTIFICATE"),
            "the key \"1\" has a TRUSTED CERTIFICATE block")
        .forEach(
            (value, message) ->
                assertThatThrownBy(() -> store(FIRST, value)).hasMessageStartingWith(message));
    assertThatThrownBy(() -> store(KEY)).hasMessage("none of these keys holds a certificate");
  }

  @Test
  void aKeyInUtf16OrDerIsReadAndSoIsOneThatLostItsLastDash() throws ComputeException {
    for (byte[] second :
        List.of(
            SECOND.getBytes(UTF_16),
            ("\ufeff" + SECOND).getBytes(UTF_16LE),
            der(SECOND),
            SECOND.replaceFirst("-\\s*$", "").getBytes(UTF_8))) {
      assertThat(storeOf(FIRST.getBytes(UTF_8), second)).isEqualTo(store(FIRST + SECOND));
    }
  }

  static Stream<Arguments> damagedCertificates() {
    return Stream.of(
        Arguments.of(("\ufeff" + SECOND).getBytes(UTF_16LE), "has text in UTF-16"),
        Arguments.of(der(SECOND), "has binary DER"),
        Arguments.of(("\"" + SECOND.strip() + "\"").getBytes(UTF_8), "number 2, that is quoted"),
        Arguments.of(SECOND.replaceAll("(?m)^", "> ").getBytes(UTF_8), "number 2, that is quoted"),
        Arguments.of(SECOND.substring(1).getBytes(UTF_8), "damaged BEGIN line"),
        Arguments.of(
            SECOND.replaceFirst("CERTIFICATE-", "CERTIFICATE").getBytes(UTF_8), "number 2"),
        Arguments.of(SECOND.replaceFirst(".*\n", "").getBytes(UTF_8), "number 2"),
        Arguments.of(Base64.getEncoder().encode(SECOND.getBytes(UTF_8)), "encoded twice"),
        Arguments.of(SECOND.replace("CERTIFICATE", "CERTIFCATE").getBytes(UTF_8), "unknown label"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("damagedCertificates")
  void aDamagedCertificateBehindAGoodOneIsNeverLeftOutInSilence(byte[] second, String message) {
    byte[] both = (FIRST + new String(second, ISO_8859_1)).getBytes(ISO_8859_1);

    assertThatThrownBy(() -> storeOf(both)).hasMessageContaining(message);
  }

  @Test
  void deeplyNestedBytesAreNoCertificate() {
    byte[] nested = new byte[60_000];
    for (int i = 0; i < nested.length; i++) {
      nested[i] = (byte) (i % 2 == 0 ? 0x30 : 0x80);
    }
    String pem =
        "-----BEGIN CERTIFICATE-----\n"
            + Base64.getEncoder().encodeToString(nested)
            + "\n-----END CERTIFICATE-----";

    assertThatThrownBy(() -> store(pem)).isInstanceOf(ComputeException.class);
  }

  private static byte[] der(String pem) {
    return Base64.getMimeDecoder().decode(pem.replaceAll("-----.*-----", ""));
  }

  private static byte[] store(String... values) throws ComputeException {
    return storeOf(Stream.of(values).map(value -> value.getBytes(UTF_8)).toArray(byte[][]::new));
  }

  private static byte[] storeOf(byte[]... values) throws ComputeException {
    return compute(Bundle.Format.PKCS12, values);
  }

  /** Each value is a key of its own, named by its position. */
  private static byte[] compute(Bundle.Format format, byte[]... values) throws ComputeException {
    List<KeyUse> uses =
        IntStream.range(0, values.length)
            .mapToObj(i -> new KeyUse(Integer.toString(i), "from", ""))
            .toList();
    return new Bundle(format, uses, null, false)
        .compute(new Workspace(key -> values[Integer.parseInt(key)], BundleContext.NONE));
  }

  private static String resource(String name) {
    try (InputStream in = TruststoreTest.class.getResourceAsStream(name)) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
