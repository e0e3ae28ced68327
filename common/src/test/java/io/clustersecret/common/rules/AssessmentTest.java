package io.clustersecret.common.rules;

import static io.clustersecret.common.rules.Fixtures.data;
import static io.clustersecret.common.rules.Fixtures.valid;
import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.common.computed.BundleContext;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.SecretData;
import java.security.KeyPair;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Data does not get worse, and data that was never sound still flows. */
class AssessmentTest {
  private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");
  private static final Instant LATER = NOW.plus(Duration.ofDays(90));
  private static final Instant EARLIER = NOW.minus(Duration.ofDays(90));
  private static final Place A = new Place(Kind.SECRET, "n", "a");
  private static final Place B = new Place(Kind.SECRET, "n", "b");
  private static final String FROM_A = "{secretRef: {namespace: 'n', name: 'a'}";
  private static final String WHOLE = "sources: [" + FROM_A + "}]";
  private static final String BOTH =
      "sources: [" + FROM_A + "}, {secretRef: {namespace: 'n', name: 'b'}}]";
  private static final String LISTED =
      "data: {valueFrom: {secretKeyRef: {namespace: 'n', name: 'a', keys: ['user', 'pin']}}}";
  private static final String LOGIN = "{\"auths\":{\"a\":{\"auth\":\"dTpw\"}}}";

  private static final KeyPair OWN = Pem.keys("secp256r1");
  private static final String KEY = Pem.privateKey(OWN);
  private static final String OTHER_KEY = Pem.privateKey(Pem.keys("secp256r1"));
  private static final String GOOD = Pem.certificate(OWN, EARLIER, LATER);
  private static final String CA = Pem.certificate(Pem.keys("secp256r1"), EARLIER, LATER);
  private static final String EXPIRED = Pem.certificate(OWN, EARLIER, NOW.minusSeconds(1));
  private static final String EARLY =
      Pem.certificate(OWN, NOW.plusSeconds(60), LATER.plusSeconds(60));

  static Stream<Arguments> worseData() {
    String empty = "allowEmpty: ['*']";
    String off = "validCertificate: false";
    String template =
        WHOLE + ", computed: {url: {template: 'u:$(pin)@db'}}, target: {keys: ['url']}";
    String overriding = WHOLE + ", computed: {pin: {template: 'p=$(pin)'}}";
    String renamed = "sources: [" + FROM_A + ", rename: {'tls.crt': 'cert', 'tls.key': 'key'}}]";
    String withCa =
        "sources: ["
            + FROM_A
            + "}, {secretRef: {namespace: 'n', name: 'ca'}, keys: ['tls.crt'], rename: {'tls.crt': 'ca.crt'}}]";
    String store =
        WHOLE + ", computed: {p12: {truststore: {from: ['ca']}}}, target: {keys: ['p12']}";
    SecretData pair = pair(GOOD, KEY);
    return Stream.of(
        Arguments.of(withCa, pair, pair(GOOD, OTHER_KEY), "first certificate in tls.crt", off),
        Arguments.of(
            store, data("ca", GOOD.indent(2)), data("ca", EXPIRED.indent(2)), "expired at", off),
        Arguments.of(
            WHOLE,
            pair,
            pair(Pem.certificate(OWN, NOW.plusSeconds(60), LATER), KEY),
            "is not valid until",
            off),
        Arguments.of(
            WHOLE,
            data("c", LOGIN),
            data("c", LOGIN.replace("dTpw", "dT pw!")),
            "no registry's credential",
            empty),
        Arguments.of(
            WHOLE,
            data("c", LOGIN),
            data("c", LOGIN.replace("\"a\"", "\"\"")),
            "no registry's credential",
            empty),
        Arguments.of(
            WHOLE, data("c", LOGIN), data("c", LOGIN + "}"), "no registry's credential", empty),
        Arguments.of(
            WHOLE,
            data("pin", "1"),
            data("pin", ""),
            "\"pin\" from the Secret n/a is empty",
            "allowEmpty: ['pin']"),
        Arguments.of(WHOLE, data("pin", "1"), data("pin", " \r\n"), "is empty", empty),
        Arguments.of(
            template,
            data("pin", "1"),
            data("pin", ""),
            "\"pin\" from the Secret n/a is empty",
            empty),
        Arguments.of(
            overriding, data("pin", "1"), data("pin", ""), "is empty", "allowEmpty: ['pin']"),
        Arguments.of(
            WHOLE, data("pin", "1"), data(), "the Secret n/a gives no keys", "allowEmpty: ['pin']"),
        Arguments.of(
            WHOLE + ", stringData: {b: '1'}", data("pin", "1"), data(), "gives no keys", empty),
        Arguments.of(BOTH, data("pin", "1"), data(), "the Secret n/a gives no keys", empty),
        Arguments.of(
            LISTED,
            data("user", "u", "pin", "1"),
            data("user", "u"),
            "is missing",
            "allowEmpty: ['pin']"),
        Arguments.of(
            WHOLE,
            data(DockerConfig.KEY, LOGIN),
            data(DockerConfig.KEY, "{\"auths\":{}}"),
            "no registry's credential",
            empty),
        Arguments.of(
            WHOLE,
            data("config.json", LOGIN),
            data("config.json", LOGIN.replace("dTpw", "dTo=")),
            "no registry's credential",
            empty),
        Arguments.of(
            WHOLE,
            data(".dockercfg", "{\"a\":{\"password\":\"p\"}}"),
            data(".dockercfg", "{}"),
            "no registry's credential",
            empty),
        Arguments.of(
            BOTH,
            data(DockerConfig.KEY, LOGIN),
            data(DockerConfig.KEY, "{}"),
            "from the Secret n/a has no registry's",
            empty),
        Arguments.of(WHOLE, pair, pair("", KEY), "is empty", empty),
        Arguments.of(WHOLE, pair, pair(EXPIRED, KEY), "expired at", off),
        Arguments.of(WHOLE, pair, pair(EARLY, KEY), "is not valid until", off),
        Arguments.of(WHOLE, pair, pair(GOOD, OTHER_KEY), "does not belong", off),
        Arguments.of(renamed, pair, pair(GOOD, OTHER_KEY), "first certificate in cert", off),
        Arguments.of(WHOLE, pair, pair(GOOD, "hunter2"), "holds no PEM private key", off),
        Arguments.of(WHOLE, pair, pair(GOOD.strip() + GOOD, KEY), "no line break", off),
        Arguments.of(WHOLE, pair, pair(GOOD.indent(2), KEY), "is indented", off),
        Arguments.of(WHOLE, pair, pair("\ufeff" + GOOD, KEY), "byte-order mark", off),
        Arguments.of(
            WHOLE, data("roots", GOOD), data("roots", "hunter2"), "holds no PEM certificate", off),
        Arguments.of(
            WHOLE,
            data("roots", GOOD),
            data("roots", GOOD + GOOD.substring(0, 99)),
            "cut short",
            off),
        Arguments.of(
            WHOLE, data("roots", EXPIRED + GOOD), data("roots", EXPIRED), "expired at", off));
  }

  @ParameterizedTest(name = "{index}: {3}")
  @MethodSource("worseData")
  void worseDataIsNamedWithTheWayOn(
      String fields, SecretData before, SecretData after, String message, String waiver) {
    assertThat(losses(fields, before, after))
        .singleElement()
        .asString()
        .contains(message, "If that is meant", "safeguards." + waiver.split(":", 2)[0])
        .doesNotContain("hunter2", "dTpw", "MII");
    assertThat(losses(fields + ", safeguards: {" + waiver + "}", before, after)).isEmpty();
    assertThat(losses(fields, after, after)).as("if it was never sound").isEmpty();
    assertThat(losses(fields, after, before)).as("once it is mended").isEmpty();
  }

  @Test
  void aKeyThatNobodyListsMayGoAndANewOneMayBeEmpty() {
    assertThat(losses(WHOLE, data("a", "1", "b", "2"), data("a", "3", "c", ""))).isEmpty();
    assertThat(losses(WHOLE + ", stringData: {a: '1'}", data("a", "2"), data())).isEmpty();
    assertThat(losses(WHOLE, pair(GOOD, KEY), data("tls.key", KEY))).isEmpty();
    assertThat(losses(WHOLE, data("roots", GOOD), data("roots", EXPIRED + GOOD))).isEmpty();
  }

  @Test
  void aValueThatNoCopyGetsMayBecomeEmpty() {
    assertThat(
            losses(
                WHOLE + ", target: {keys: ['a']}",
                data("a", "1", "b", "2"),
                data("a", "1", "b", "")))
        .isEmpty();
    assertThat(
            losses(
                WHOLE + ", stringData: {b: '3'}",
                data("a", "1", "b", "2"),
                data("a", "1", "b", "")))
        .isEmpty();
  }

  @Test
  void aListedKeyThatIsMisspeltInAnEditIsHeldBackAndAFurtherOneIsNot() {
    SecretData source = data("user", "u", "pin", "1");
    Soundness before = stored(assess(LISTED, source, NOW), null);

    assertThat(assess(LISTED.replace("pin", "pni"), source, NOW).lossesSince(before))
        .singleElement()
        .asString()
        .contains("\"pni\"", "is missing");
    assertThat(assess(LISTED.replace("'pin'", "'pin', 'more'"), source, NOW).lossesSince(before))
        .isEmpty();
  }

  @Test
  void aCertificateThatExpiresInTheCopiesHoldsNothingUpAndIsReplacedOnlyByAValidOne() {
    Soundness valid = stored(assess(WHOLE, pair(GOOD, KEY), NOW), null);
    Assessment expired = assess(WHOLE, pair(GOOD, KEY), LATER);

    assertThat(expired.lossesSince(valid)).isEmpty();
    assertThat(stored(expired, valid)).isEqualTo(valid);
    assertThat(assess(WHOLE, pair(EXPIRED, KEY), LATER).lossesSince(valid)).hasSize(1);
  }

  @Test
  void anEarlyCertificateIsJudgedAgainWhenItBecomesValid() {
    Instant start = NOW.plusSeconds(60);
    Soundness before = stored(assess(WHOLE, pair(GOOD, KEY), NOW), null);

    assertThat(assess(WHOLE, pair(EARLY, KEY), NOW).changesAt()).isEqualTo(start);
    assertThat(assess(WHOLE, pair(EARLY, KEY), start).lossesSince(before)).isEmpty();
    assertThat(assess(WHOLE, pair(EARLY, KEY), start).changesAt()).isNull();
  }

  @Test
  void theStoredFormStaysAndBearsWithWhatALaterReleaseAdds() {
    String form =
        "{'grades':{'ca.crt':'Blank','pin':'Value','tls.crt':'Certificates','tls.key':'MatchingKey'},'validUntil':{'tls.crt':'2030-04-01T00:00:00Z'}}"
            .replace('\'', '"');
    Soundness soundness =
        assess(WHOLE, data("ca.crt", "", "pin", "hunter2", "tls.crt", GOOD, "tls.key", KEY), NOW)
            .soundness(null);

    assertThat(soundness.toJson()).isEqualTo(form);
    assertThat(
            Soundness.parse(
                form.replace("{\"grades\":{", "{\"new\":[1],\"grades\":{\"x\":\"New\",")))
        .contains(soundness);
    assertThat(List.of("", "{", "[]", form.replace("2030", "soon")))
        .allMatch(text -> Soundness.parse(text).isEmpty());
  }

  @Test
  void tenThousandLongKeysFitAnAnnotationAndEachIsGuarded() {
    Map<String, byte[]> values = new HashMap<>();
    IntStream.range(0, 10_000).forEach(i -> values.put("k".repeat(90) + i, new byte[] {'x'}));
    values.put("unused", new byte[0]);
    SecretData before = new SecretData(values);
    values.put("k".repeat(90) + 9999, new byte[0]);

    assertThat(assess(WHOLE, before, NOW).soundness(null).toJson()).hasSizeLessThan(250_000);
    assertThat(losses(WHOLE, before, new SecretData(values))).hasSize(1);
    assertThat(losses(WHOLE, before, data())).hasSize(1);
  }

  @Test
  void admissionHoldsInlineValuesAgainstTheStoredOnes() {
    ClusterSecret old = valid("stringData: {pin: '1', spare: ''}");

    assertThat(InlineValues.check(valid("stringData: {pin: '', spare: ''}"), old, NOW))
        .singleElement()
        .asString()
        .startsWith("data: the key \"pin\" is empty");
    assertThat(InlineValues.check(valid("data: {}"), old, NOW))
        .singleElement()
        .asString()
        .contains("there are no keys");
    assertThat(InlineValues.check(valid("stringData: {pin: ''}"), null, NOW)).isEmpty();
    assertThat(InlineValues.check(valid(WHOLE), old, NOW)).as("a move to a source").isEmpty();
  }

  private static SecretData pair(String certificate, String key) {
    return data("tls.crt", certificate, "tls.key", key);
  }

  private static List<Problem> losses(String fields, SecretData before, SecretData after) {
    return assess(fields, after, NOW).lossesSince(stored(assess(fields, before, NOW), null));
  }

  private static Soundness stored(Assessment assessment, Soundness before) {
    return Soundness.parse(assessment.soundness(before).toJson()).orElseThrow();
  }

  private static Assessment assess(String fields, SecretData source, Instant now) {
    SecretData other = data(DockerConfig.KEY, LOGIN.replace("\"a\"", "\"b\""));
    return WantedData.of(
            valid(fields),
            Map.of(A, source, B, other, new Place(Kind.SECRET, "n", "ca"), data("tls.crt", CA)),
            Set.of(),
            new BundleContext(now, Map.of()))
        .assessment();
  }
}
