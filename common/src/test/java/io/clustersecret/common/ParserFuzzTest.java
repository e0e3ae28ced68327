package io.clustersecret.common;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.computed.BundleContext;
import io.clustersecret.common.computed.ComputeException;
import io.clustersecret.common.computed.Template;
import io.clustersecret.common.computed.TemplateParser;
import io.clustersecret.common.computed.Workspace;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.Window;
import io.clustersecret.common.pattern.InvalidPatternException;
import io.clustersecret.common.pattern.Match;
import io.clustersecret.common.pattern.PythonPattern;
import io.clustersecret.common.pki.Certificate;
import io.clustersecret.common.pki.Chain;
import io.clustersecret.common.pki.KeyPairs;
import io.clustersecret.common.pki.PrivateKeyScan;
import io.clustersecret.common.pki.UnreadableException;
import io.clustersecret.common.rules.ClusterSecretParser;
import io.clustersecret.common.rules.Fixtures;
import io.clustersecret.common.rules.Settings;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The targets of {@code hack/fuzz}. A parser may refuse any input, but only in the way that it
 * declares.
 */
public class ParserFuzzTest {
  /** Each returns whether it accepts the input. */
  enum Parser {
    pattern(ParserFuzzTest::pattern),
    template(ParserFuzzTest::template),
    pem(ParserFuzzTest::pem),
    window(ParserFuzzTest::window);

    @SuppressWarnings("ImmutableEnumChecker") // A method reference has no state.
    private final Predicate<byte[]> parser;

    Parser(Predicate<byte[]> parser) {
      this.parser = parser;
    }
  }

  /** Jazzer's entry point. */
  public static void fuzzerTestOneInput(byte[] input) {
    var unused = Parser.valueOf(System.getProperty("fuzz.target")).parser.test(input);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      value = {
        "pattern # team-(a|b)+ # true",
        "pattern # (a # false",
        "template # $(a | url) # true",
        "template # $(a | # false",
        "pem # -----BEGIN CERTIFICATE----- # false",
        "window # Sun,02:30,03:00,Europe/Berlin,20000 # true",
        "window # Sun,25:00,03:00,UTC,0 # false"
      })
  void eachTargetReachesItsParser(Parser target, String input, boolean accepted) {
    assertThat(target.parser.test(input.getBytes(UTF_8))).isEqualTo(accepted);
  }

  private static boolean pattern(byte[] input) {
    try {
      PythonPattern pattern = PythonPattern.compile(new String(input, UTF_8));
      for (String name : List.of("a", "team-a1", "a".repeat(63))) {
        assertThat(pattern.matchesWhole(name) && pattern.match(name) == Match.NO).isFalse();
      }
      return true;
    } catch (InvalidPatternException refusal) {
      return false;
    }
  }

  private static boolean template(byte[] input) {
    List<String> complaints = new ArrayList<>();
    Template template = TemplateParser.parse("field", new String(input, UTF_8), complaints::add);
    try {
      if (complaints.isEmpty()) {
        assertThat(new Workspace(key -> input, BundleContext.NONE).compute("key", template).length)
            .isLessThanOrEqualTo(1 << 20);
      }
      return complaints.isEmpty();
    } catch (ComputeException refusal) {
      return false;
    }
  }

  private static boolean pem(byte[] input) {
    var unused = PrivateKeyScan.findsKeyIn(input);
    try {
      List<Certificate> certificates = Certificate.readLeniently(input);
      for (Certificate certificate : certificates) {
        assertThat(certificate.inWords() + certificate.issuerInWords()).isNotEmpty();
        var unusedVerdict = certificate.isIssuedBy(certificate);
      }
      var unusedAnchors = new Chain(certificates).anchorsIn(certificates, Instant.EPOCH);
      List<Certificate> strict = Certificate.readStrictly(input);
      return !strict.isEmpty() && KeyPairs.matches(input, strict.get(0));
    } catch (UnreadableException refusal) {
      return false;
    }
  }

  /** The input is a day, two times of day, a zone, and a number from which the present follows. */
  private static boolean window(byte[] input) {
    String[] parts = (new String(input, UTF_8) + ",,,,").split(",", -1);
    ObjectNode manifest = Fixtures.json("metadata: {name: 'db'}, stringData: {a: 'b'}");
    manifest
        .withArray("/rollout/windows")
        .addObject()
        .put("from", parts[1])
        .put("to", parts[2])
        .put("timeZone", parts[3])
        .putArray("days")
        .add(parts[0]);
    ClusterSecret valid = ClusterSecretParser.parse(manifest, Settings.DEFAULT).valid();
    if (valid == null) {
      return false;
    }
    Instant now =
        Instant.parse("2026-01-01T00:00:00Z")
            .plus(Math.floorMod(parts[4].hashCode(), 1 << 20), ChronoUnit.MINUTES);
    Instant open = Window.nextOpen(valid.rollout().windows(), now);
    assertThat(open).isBetween(now, now.plus(Duration.ofDays(8)));
    assertThat(Window.nextOpen(valid.rollout().windows(), open)).isEqualTo(open);
    return true;
  }
}
