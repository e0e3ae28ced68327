package io.clustersecret.webhook.spec;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.computed.BundleContext;
import io.clustersecret.common.desire.Payload;
import io.clustersecret.common.desire.Supply;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.SecretData;
import io.clustersecret.common.model.Source;
import io.clustersecret.common.registration.RegistrationParser;
import io.clustersecret.common.registration.Unreachable;
import io.clustersecret.common.rules.Assessment;
import io.clustersecret.common.rules.ClusterSecretParser;
import io.clustersecret.common.rules.Composition;
import io.clustersecret.common.rules.SecretRules;
import io.clustersecret.common.rules.SourcesSize;
import io.clustersecret.common.rules.WantedData;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** Reads a ClusterSecret's sources, to warn about them. */
final class SourceLookups {
  /**
   * A review stops reading sources past this size, and only {@link #MOST_READERS} reviews read at a
   * time. That bounds the memory, since each source may hold 1 MiB.
   */
  private static final int MOST_MEBIBYTES = 4;

  private static final int MOST_READERS = 2;

  /**
   * What a ClusterSecret's data comes to, without the values.
   *
   * @param inputs the keys that computed values can read; null if that cannot be told
   * @param keys those that the copies would hold; null if they would not be written
   * @param revokes whether the copies would go for want of a source
   * @param payload what the copies would hold; null if they would not be written
   * @param assessment null likewise
   */
  record Result(
      @Nullable Set<String> inputs,
      @Nullable Set<String> keys,
      boolean revokes,
      @Nullable Payload payload,
      @Nullable Assessment assessment) {
    static final Result UNKNOWN = new Result(null, null, false, null, null);
  }

  private final Api api;
  private final String home;
  private final boolean enabled;
  private final Semaphore readers = new Semaphore(MOST_READERS, true);

  /** Unless {@code enabled}, nothing is known of a ClusterSecret that has sources. */
  SourceLookups(Api api, String home, boolean enabled) {
    this.home = home;
    this.api = api;
    this.enabled = enabled;
  }

  /**
   * Call this only if the author may read every source, because the findings describe the sources.
   */
  Result check(ClusterSecret clusterSecret, Findings findings)
      throws ApiFailure, InterruptedException {
    if (clusterSecret.sources().isEmpty()) {
      return resultOf(
          clusterSecret,
          Map.of(),
          WantedData.of(
              clusterSecret,
              Map.of(),
              Set.of(),
              new BundleContext(api.serverClock().instant(), Map.of())));
    }
    if (!enabled) {
      return Result.UNKNOWN;
    }
    readers.acquire();
    try {
      return read(clusterSecret, findings);
    } finally {
      readers.release();
    }
  }

  private Result read(ClusterSecret clusterSecret, Findings findings) throws ApiFailure {
    Map<Place, SecretData> found = new HashMap<>();
    Map<Source, String> types = new LinkedHashMap<>();
    for (Source source : clusterSecret.sources()) {
      if (source.place().cluster() != null) {
        checkRegistration(source, source.place().cluster(), findings);
        continue;
      }
      JsonNode object = api.find(Request.get(Paths.of(source.place()))).orElse(null);
      if (object == null) {
        continue;
      }
      if (clusterSecret
          .name()
          .equals(Marks.ownerOf(source.place().kind(), object.path("metadata")))) {
        findings.problems().add(ClusterSecretParser.ownCopy(source));
      }
      types.put(source, object.path("type").asText());
      found.put(source.place(), source.place().kind().valuesOf(object));
      if (SourcesSize.isTooLarge(found.values())) {
        findings
            .warnings()
            .addAll(
                SourceAdvice.onData(
                    new Composition.Unfit(List.of(SourcesSize.TOO_LARGE)),
                    clusterSecret.policies()));
        return Result.UNKNOWN;
      }
      long held = found.values().stream().mapToLong(data -> data.size() + data.sizeOfKeys()).sum();
      if (held > (long) MOST_MEBIBYTES * SecretRules.MAX_BYTES) {
        findings
            .warnings()
            .add(
                "sources: together they hold more than "
                    + MOST_MEBIBYTES
                    + " MiB, which is too much to check here; see the status afterwards");
        return Result.UNKNOWN;
      }
    }
    WantedData wanted =
        WantedData.of(
            clusterSecret,
            found,
            Set.copyOf(types.values()),
            new BundleContext(api.serverClock().instant(), Map.of()));
    boolean remote = clusterSecret.sources().stream().anyMatch(source -> source.place().isRemote());
    Result result = remote ? Result.UNKNOWN : resultOf(clusterSecret, found, wanted);
    Payload payload = result.payload();
    if (payload != null || !clusterSecret.inheritsType()) {
      String type = payload == null ? clusterSecret.type() : payload.content().type();
      types.forEach(
          (source, its) ->
              findings.warnings().addAll(SourceAdvice.onType(source, its, clusterSecret, type)));
    }
    if (!remote) {
      findings
          .warnings()
          .addAll(SourceAdvice.onData(wanted.composition(), clusterSecret.policies()));
    }
    return result;
  }

  /** The webhook never calls another cluster, so a slow one cannot hold up an apply. */
  private void checkRegistration(Source source, String cluster, Findings findings)
      throws ApiFailure {
    Place place = new Place(Kind.SECRET, home, cluster);
    try {
      RegistrationParser.parse(place, api.find(Request.get(Paths.of(place))).orElse(null));
    } catch (Unreachable e) {
      findings
          .warnings()
          .add(source.field() + ": " + e.getMessage() + ". Until then, no copy is written");
    }
  }

  private static Result resultOf(
      ClusterSecret clusterSecret, Map<Place, SecretData> found, WantedData wanted) {
    Composition composition = wanted.composition();
    Set<String> inputs = null;
    if (found.keySet().containsAll(Source.places(clusterSecret.sources()))) {
      inputs = new HashSet<>(clusterSecret.inline().keys());
      for (Source source : clusterSecret.sources()) {
        inputs.addAll(source.givenKeys(requireNonNull(found.get(source.place())).keys()));
      }
    }
    Supply supply = Supply.of(clusterSecret, wanted);
    return new Result(
        inputs,
        composition instanceof Composition.Complete complete
            ? new TreeSet<>(complete.data().keys())
            : null,
        supply instanceof Supply.Withheld none && none.revoked(),
        supply instanceof Supply.Available available ? available.payload() : null,
        wanted.assessment());
  }
}
