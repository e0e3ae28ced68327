package io.clustersecret.common.rules;

import static io.clustersecret.common.rules.Fixtures.data;
import static io.clustersecret.common.rules.Fixtures.valid;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.computed.BundleContext;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.SecretData;
import io.clustersecret.common.text.Json;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CompositionTest {
  private static final Place A = new Place(Kind.SECRET, "ns", "a");
  private static final Place B = new Place(Kind.SECRET, "ns", "b");
  private static final String FROM_A = "secretRef: {namespace: 'ns', name: 'a'}";
  private static final String BOTH =
      "sources: [{" + FROM_A + "}, {secretRef: {namespace: 'ns', name: 'b'}}]";

  @Test
  void laterSourcesWinThenDataThenStringData() {
    Composition result =
        compose(
            valid(BOTH + ", data: {y: 'ZA==', z: 'ZA=='}, stringData: {z: 's'}"),
            Map.of(
                A,
                data("w", "a", "x", "a", "y", "a", "z", "a"),
                B,
                data("x", "b", "y", "b", "z", "b")));

    assertThat(result).isEqualTo(complete(data("w", "a", "x", "b", "y", "d", "z", "s")));
  }

  @Test
  void theSourcesTogetherHaveALimitOfKeysAndOfBytesWhateverIsTaken() {
    ClusterSecret one =
        valid(
            "sources: [{" + FROM_A + ", keys: ['k0']}, {secretRef: {namespace: 'ns', name: 'b'}}]");

    Map<String, byte[]> wide = new HashMap<>();
    IntStream.range(0, 49_999).forEach(i -> wide.put("k" + i, new byte[0]));
    SecretData keys = new SecretData(wide);
    SecretData bytes = new SecretData(Map.of("k0", new byte[0], "k1", new byte[(32 << 20) - 1]));

    for (SecretData large : List.of(keys, bytes)) {
      assertThat(compose(one, Map.of(A, large, B, data("x", "1"))))
          .isEqualTo(complete(data("k0", "", "x", "1")));
      assertThat(compose(one, Map.of(A, large, B, data("x", "1", "y", "2"))))
          .isEqualTo(new Composition.Unfit(List.of(SourcesSize.TOO_LARGE)));
    }
  }

  @Test
  void dataWhoseKeysNoRequestCouldCarryIsUnfit() {
    Map<String, byte[]> keys = new HashMap<>();
    IntStream.range(0, 13_000).forEach(i -> keys.put("%0250d".formatted(i), new byte[0]));

    assertThat(compose(valid(BOTH), Map.of(A, new SecretData(keys), B, data())).lack().message())
        .contains("its keys alone come to 3250000 bytes");
  }

  @Test
  void onlyTheNamedKeysAreTakenAndRenamesMaySwapOrDisplace() {
    SecretData source = data("x", "1", "y", "2", "z", "3");

    assertThat(fromA("keys: ['x'], rename: {x: 'ca'}", source))
        .isEqualTo(complete(data("ca", "1")));
    assertThat(fromA("rename: {x: 'y', y: 'x'}", source))
        .isEqualTo(complete(data("x", "2", "y", "1", "z", "3")));
    assertThat(fromA("rename: {x: 'y'}", source)).isEqualTo(complete(data("y", "1", "z", "3")));
    assertThat(fromA("rename: {z: 'y'}", source)).isEqualTo(complete(data("x", "1", "y", "3")));
  }

  @Test
  void aMissingKeyStopsSourcesUnlessOptionalAndIsSkippedByValueFrom() {
    List<Problem> noY = List.of(new Problem("sources[0]", "the Secret ns/a has no key y"));
    ClusterSecret valueFrom =
        valid("data: {valueFrom: {secretKeyRef: {namespace: 'ns', name: 'a', keys: ['x', 'y']}}}");

    assertThat(fromA("keys: ['x', 'y']", data("x", "1")))
        .isEqualTo(new Composition.Missing(noY, false));
    assertThat(fromA("keys: ['x', 'y'], optional: true", data("x", "1")))
        .isEqualTo(complete(data("x", "1")));
    assertThat(compose(valueFrom, Map.of(A, data("x", "1"))))
        .isEqualTo(
            new Composition.Complete(
                data("x", "1"),
                List.of(
                    new Problem("data.valueFrom.secretKeyRef", "the Secret ns/a has no key y"))));
  }

  @Test
  void aMissingSourceNeverComesToEmptyData() {
    for (String optional : List.of("true", "false")) {
      assertThat(
              compose(valid("sources: [{" + FROM_A + ", optional: " + optional + "}]"), Map.of()))
          .isInstanceOfSatisfying(
              Composition.Missing.class, missing -> assertThat(missing.sourceGone()).isTrue());
    }
  }

  @Test
  void whatNoSecretOfTheTypeCouldHoldIsUnfit() {
    String half = "x".repeat(SecretRules.MAX_BYTES / 2);

    assertThat(compose(valid(BOTH), Map.of(A, data("x", half), B, data("y", half))))
        .isInstanceOf(Composition.Complete.class);
    assertThat(compose(valid(BOTH), Map.of(A, data("x", half), B, data("y", half + "x"))))
        .isInstanceOf(Composition.Unfit.class);
    assertThat(
            compose(
                valid(BOTH + ", type: 'kubernetes.io/tls'"),
                Map.of(A, data("tls.crt", ""), B, data())))
        .isInstanceOf(Composition.Unfit.class);
  }

  @Property(seed = "404", tries = 300)
  void dockerConfigsMergeByRegistryAndALaterEntryWinsWholeUnlessItLosesACredential(
      @ForAll("registries") Map<String, Map<String, String>> earlier,
      @ForAll("registries") Map<String, Map<String, String>> later)
      throws IOException {
    Map<String, Map<String, String>> expected = new HashMap<>(earlier);
    Predicate<Map<String, String>> logsIn =
        entry ->
            DockerConfig.hasCredential(DockerConfig.KEY, Json.bytes(config(Map.of("a", entry))));
    later.forEach(
        (registry, entry) ->
            expected.merge(
                registry,
                entry,
                (old, next) -> logsIn.test(old) && !logsIn.test(next) ? old : next));

    Composition result = docker(config(earlier).toString(), config(later).toString());

    assertThat(Json.MAPPER.readTree(((Composition.Complete) result).data().get(DockerConfig.KEY)))
        .isEqualTo(config(expected));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'a':{}}",
        "{'a':null}",
        "{'a':{'auth':''}}",
        "{'a':{'auth':'dTo=','password':'p'}}",
        "{'a':{'username':'u','password':' '}}",
        "{}",
        "[]",
        "null"
      })
  void aLaterEntryWithoutACredentialWipesNone(String registries) {
    String earlier = "{'auths':{'a':{'auth':'dTpw'}}}".replace('\'', '"');

    assertThat(docker(earlier, ("{'auths':" + registries + "}").replace('\'', '"')))
        .isEqualTo(new Composition.Complete(data(DockerConfig.KEY, earlier), List.of()));
  }

  @Test
  void aDockerConfigOnItsOwnKeepsItsBytes() {
    SecretData source = data(DockerConfig.KEY, "{ \"auths\": {} }\n");

    assertThat(fromA("optional: false", source)).isEqualTo(complete(source));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "hunter2", "[]", "null", "{} {}"})
  void aDockerConfigThatIsNoObjectCannotBeMerged(String other) {
    Composition unfit =
        new Composition.Unfit(
            List.of(
                new Problem(
                    "sources[1]",
                    ".dockerconfigjson cannot be merged with the one before it; each must be a JSON object")));

    assertThat(docker("{}", other)).isEqualTo(unfit);
    assertThat(docker(other, "{}")).isEqualTo(unfit);
  }

  @Provide
  Arbitrary<Map<String, Map<String, String>>> registries() {
    return Arbitraries.maps(
        Arbitraries.of("a.example", "b.example:5000", "https://c.example/v1/"),
        Arbitraries.maps(
            Arbitraries.of("auth", "username", "password"), Arbitraries.strings().ofMaxLength(4)));
  }

  private static JsonNode config(Map<String, Map<String, String>> registries) {
    return Json.MAPPER.valueToTree(Map.of("auths", registries));
  }

  private static Composition docker(String earlier, String later) {
    return compose(
        valid(BOTH), Map.of(A, data(DockerConfig.KEY, earlier), B, data(DockerConfig.KEY, later)));
  }

  private static Composition fromA(String fields, SecretData source) {
    return compose(valid("sources: [{" + FROM_A + ", " + fields + "}]"), Map.of(A, source));
  }

  private static Composition complete(SecretData data) {
    return new Composition.Complete(data, List.of());
  }

  private static Composition compose(ClusterSecret clusterSecret, Map<Place, SecretData> found) {
    return Composition.of(clusterSecret, found, BundleContext.NONE);
  }
}
