package io.clustersecret.common.rules;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.clustersecret.common.computed.Bundle;
import io.clustersecret.common.computed.Computed;
import io.clustersecret.common.computed.KeyUse;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.SecretData;
import io.clustersecret.common.model.Source;
import io.clustersecret.common.model.Target;
import io.clustersecret.common.pki.UnreadableException;
import io.clustersecret.common.rules.Soundness.Grade;
import io.clustersecret.common.text.Text;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Grades the values that would reach the copies, as they are or through a template. */
final class Grader {
  static final String SOURCE = "source:";

  /** Begins the name of a bundle's input, and of a template's that a computed value replaces. */
  static final String INPUT = "input:";

  private final ClusterSecret clusterSecret;
  private final Instant now;
  private final SortedMap<String, GradedValue> graded = new TreeMap<>();
  private final SortedSet<Instant> laterStarts = new TreeSet<>();

  /** The key of the certificate that belongs to each key of a private key. */
  private final Map<String, String> pairs = new HashMap<>();

  private Grader(ClusterSecret clusterSecret, Instant now) {
    this.clusterSecret = clusterSecret;
    this.now = now;
  }

  /**
   * Grades {@code output}, which is what the copies get.
   *
   * @param found the data of the sources that were read
   * @param whole false if the sources were not read, so that only the manifest's own values count
   */
  static Assessment assess(
      ClusterSecret clusterSecret,
      Map<Place, SecretData> found,
      SecretData output,
      boolean whole,
      Instant now) {
    Grader grader = new Grader(clusterSecret, now);
    Layers layers = Layers.of(clusterSecret, found);
    grader.findPairs(layers);
    grader.gradeKeys(layers, output);
    grader.gradeBundleInputs(layers);
    if (whole) {
      grader.noteAbsentComputedKeys(layers.data(), output);
    }
    for (Source source : clusterSecret.sources()) {
      SecretData data = found.get(source.place());
      if (data != null) {
        grader.noteAbsentKeys(source, data);
        grader.gradeSource(source, source.take(data));
      }
    }
    return new Assessment(
        clusterSecret,
        grader.graded,
        whole && output.keys().isEmpty(),
        now,
        grader.laterStarts.isEmpty() ? null : grader.laterStarts.first());
  }

  /** A pair keeps its bond under other names, if one source gives both its halves. */
  private void findPairs(Layers layers) {
    pairs.put(CertificateCheck.KEY, CertificateCheck.CERTIFICATE);
    for (Source source : clusterSecret.sources()) {
      String key = source.rename().getOrDefault(CertificateCheck.KEY, CertificateCheck.KEY);
      String certificate =
          source.rename().getOrDefault(CertificateCheck.CERTIFICATE, CertificateCheck.CERTIFICATE);
      if (source.equals(layers.originOf(key)) && source.equals(layers.originOf(certificate))) {
        pairs.put(key, certificate);
      }
    }
  }

  /** Only their dates can get worse unnoticed: a bundle refuses an input that it cannot read. */
  private void gradeBundleInputs(Layers layers) {
    SecretData inputs = layers.data();
    List<String> keys =
        Output.wanted(clusterSecret).values().stream()
            .filter(Bundle.class::isInstance)
            .flatMap(recipe -> recipe.uses().stream())
            .map(KeyUse::key)
            .distinct()
            .toList();
    for (String key : keys) {
      byte[] value = inputs.get(key);
      if (value != null) {
        CertificateCheck.ofBundle(value, now)
            .ifPresent(
                check -> graded.putIfAbsent(INPUT + key, dated(key, layers.originOf(key), check)));
      }
    }
  }

  private void gradeKeys(Layers layers, SecretData output) {
    Map<String, byte[]> values = new HashMap<>();
    output.forEach(values::put);
    SecretData inputs = layers.data();
    Map<String, Computed> recipes = Output.wanted(clusterSecret);
    recipes.values().stream()
        .flatMap(recipe -> recipe.templates().stream())
        .flatMap(template -> template.uses().stream())
        .map(KeyUse::key)
        .filter(key -> inputs.get(key) != null)
        .forEach(key -> values.put(recipes.containsKey(key) ? INPUT + key : key, inputs.get(key)));
    values.forEach(
        (name, value) -> {
          String key = name.startsWith(INPUT) ? name.substring(INPUT.length()) : name;
          Source origin = recipes.containsKey(name) ? null : layers.originOf(key);
          // The order of a bundle's certificates does not make them a chain.
          graded.put(
              name,
              recipes.get(name) instanceof Bundle bundle && bundle.format() == Bundle.Format.PEM
                  ? dated(key, null, CertificateCheck.ofBundle(value, now).orElseThrow())
                  : grade(key, origin, value, values));
        });
  }

  private GradedValue grade(
      String key, @Nullable Source origin, byte[] value, Map<String, byte[]> all) {
    if (Text.isBlank(value)) {
      return new GradedValue(key, origin, Grade.Blank);
    }
    String certificate = pairs.get(key);
    if (certificate != null && all.containsKey(certificate)) {
      return gradePrivateKey(key, origin, value, certificate, all.get(certificate));
    }
    String text = new String(value, ISO_8859_1);
    if ((key.equals(DockerConfig.LEGACY_KEY) || text.contains("\"auths\""))
        && DockerConfig.hasCredential(key, value)) {
      return new GradedValue(key, origin, Grade.Credential);
    }
    // Other values cannot be certificates. Those under such a name are read for a better message.
    return text.contains("CERTIFICATE") || key.endsWith(".crt") || key.endsWith(".pem")
        ? gradeCertificates(key, origin, value)
        : new GradedValue(key, origin, Grade.Value);
  }

  private GradedValue gradeCertificates(String key, @Nullable Source origin, byte[] pem) {
    try {
      return dated(key, origin, CertificateCheck.of(pem, pairs.containsValue(key), now));
    } catch (UnreadableException e) {
      return new GradedValue(
          key, origin, Grade.Value, Map.of(Grade.Certificates, e.getMessage()), null);
    }
  }

  private GradedValue dated(String key, @Nullable Source origin, CertificateCheck check) {
    if (now.isBefore(check.dated().start())) {
      laterStarts.add(check.dated().start());
    }
    String flaw = check.flawOfDates(now);
    return new GradedValue(
        key,
        origin,
        Grade.Certificates,
        flaw == null ? Map.of() : Map.of(Grade.Certificates, flaw),
        check.dated().end());
  }

  private GradedValue gradePrivateKey(
      String key, @Nullable Source origin, byte[] pem, String certificateKey, byte[] certificate) {
    try {
      String flaw =
          CertificateCheck.of(certificate, true, now).flawOfPrivateKey(pem, certificateKey);
      return flaw == null
          ? new GradedValue(key, origin, Grade.MatchingKey)
          : new GradedValue(key, origin, Grade.Value, Map.of(Grade.MatchingKey, flaw), null);
    } catch (UnreadableException toldOfTheCertificate) {
      return new GradedValue(key, origin, Grade.Value);
    }
  }

  private void noteAbsentComputedKeys(SecretData inputs, SecretData output) {
    Output.wanted(clusterSecret)
        .forEach(
            (key, recipe) -> {
              if (output.get(key) == null) {
                String why = MissingKeys.ofOptionalInput(recipe, inputs);
                graded.put(
                    key, new GradedValue(key, null, Grade.Absent, Map.of(Grade.Absent, why), null));
              }
            });
  }

  private void noteAbsentKeys(Source source, SecretData data) {
    if (source.need() == Source.Need.OBJECT) {
      source.missingKeys(data).stream()
          .filter(key -> clusterSecret.target().holds(key) || !clusterSecret.computed().isEmpty())
          .forEach(key -> graded.putIfAbsent(key, new GradedValue(key, source, Grade.Absent)));
    }
  }

  /** What other layers give would hide that this source has been emptied, or has lost its login. */
  private void gradeSource(Source source, SecretData taken) {
    Target target = clusterSecret.target();
    if (clusterSecret.sources().size() == 1
        && clusterSecret.inline().keys().isEmpty()
        && clusterSecret.computed().isEmpty()) {
      return;
    }
    String name = SOURCE + source.place();
    byte[] config = target.holds(DockerConfig.KEY) ? taken.get(DockerConfig.KEY) : null;
    if (config != null) {
      Grade grade =
          DockerConfig.hasCredential(DockerConfig.KEY, config) ? Grade.Credential : Grade.Value;
      graded.put(name, new GradedValue(DockerConfig.KEY, source, grade));
    } else if (source.keys() == null
        && target.keys() == null
        && source.need() != Source.Need.NOTHING) {
      graded.putIfAbsent(
          name, new GradedValue("*", source, taken.keys().isEmpty() ? Grade.Blank : Grade.Value));
    }
  }
}
