package io.clustersecret.cli.why;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.cli.kubectl.CommandFailure;
import io.clustersecret.cli.kubectl.ReadyCondition;
import io.clustersecret.common.computed.BundleContext;
import io.clustersecret.common.copy.CachedObject;
import io.clustersecret.common.desire.DesiredState;
import io.clustersecret.common.desire.Holdback;
import io.clustersecret.common.desire.PlaceFacts;
import io.clustersecret.common.desire.Plan;
import io.clustersecret.common.desire.Supply;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.ObjectName;
import io.clustersecret.common.model.Outline;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.ReadyReason;
import io.clustersecret.common.model.SecretData;
import io.clustersecret.common.model.Source;
import io.clustersecret.common.model.Stage;
import io.clustersecret.common.pki.Certificate;
import io.clustersecret.common.rules.Bundles;
import io.clustersecret.common.rules.ClusterSecretParser;
import io.clustersecret.common.rules.ParseResult;
import io.clustersecret.common.rules.Problem;
import io.clustersecret.common.rules.Settings;
import io.clustersecret.common.rules.WantedData;
import io.fabric8.kubernetes.api.model.Condition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers what the controller would know of one ClusterSecret in one namespace, and answers. */
final class Inquiry {
  private final PermittedReads reader;
  private final String name;
  private final NamespaceView namespace;
  private final List<String> notes = new ArrayList<>();

  Inquiry(PermittedReads reader, String name, NamespaceView namespace) {
    this.reader = reader;
    this.name = name;
    this.namespace = namespace;
  }

  /** {@code stored} is null if the ClusterSecret does not exist. */
  Diagnosis answer(@Nullable JsonNode stored) throws CommandFailure, ApiFailure {
    Map<Place, CachedObject> copies = new LinkedHashMap<>();
    reader
        .copiesIn(namespace.name())
        .forEach(
            (place, metadata) -> {
              if (name.equals(Marks.ownerOf(place.kind(), metadata))) {
                copies.put(place, CachedObject.of(place.kind(), metadata, null));
              }
            });
    ClusterSecretStatus status =
        stored == null ? ClusterSecretStatus.NONE : ClusterSecretStatus.of(stored);
    ParseResult parsed =
        stored == null
            ? null
            : ClusterSecretParser.parse(stored, Settings.DEFAULT.within(status.scope()));
    ClusterSecret valid = parsed == null ? null : parsed.valid();
    Plan plan =
        stored == null || parsed == null ? Plan.deleted(name) : plan(stored, parsed, status);
    Outline outline = valid == null ? null : valid.outline();

    Place target =
        (outline == null ? new ObjectName(Kind.SECRET, name) : outline.target())
            .in(namespace.name());
    CachedObject there = copies.remove(target);
    if (outline != null) {
      there =
          reader
              .find(Request.get(Paths.of(target)), target.inWords())
              .map(object -> CachedObject.of(target.kind(), object))
              .orElse(there);
    }
    boolean hasTarget = there != null && there.isCopyOf(name);
    Case main = new Case(outline, plan, namespace, facts(plan, target, there, false), status);
    for (Map.Entry<Place, CachedObject> copy : copies.entrySet()) {
      Case old =
          new Case(
              outline,
              plan,
              namespace,
              facts(plan, copy.getKey(), copy.getValue(), hasTarget),
              status);
      if (outline == null && main.facts().existing() == null) {
        main = old;
      } else {
        notes.add(RulingWording.ofOldCopy(old));
      }
    }
    if (stored == null) {
      others(new ObjectName(Kind.SECRET, name)).stream()
          .filter(other -> other.target().name().equals(name))
          .forEach(
              other ->
                  notes.add(
                      "the ClusterSecret "
                          + other.name()
                          + " makes copies of this name; ask about that one"));
    }

    boolean unseen =
        reader.isHidden(
            outline == null ? PermittedReads.allInWords(Kind.SECRET) : target.inWords());
    Diagnosis.Ruling cause =
        unseen && main.desire() instanceof DesiredState.Present
            ? RulingWording.byStatus(main)
            : RulingWording.of(main);
    notes.addAll(reader.notes());
    boolean hasCopy = hasTarget || !copies.isEmpty();
    return Diagnosis.of(
        name, namespace.name(), (unseen && !hasCopy) ? null : hasCopy, cause, notes);
  }

  private Plan plan(JsonNode stored, ParseResult parsed, ClusterSecretStatus status)
      throws CommandFailure, ApiFailure {
    ClusterSecret valid = parsed.valid();
    Set<Place> sources = Source.places(parsed.partial().sources());
    if (stored.path("metadata").hasNonNull("deletionTimestamp")) {
      return Plan.frozen(
          name, sources, false, new Explanation(ReadyReason.Syncing, "it is being deleted"));
    }
    if (valid == null) {
      return Plan.frozen(
          name,
          sources,
          false,
          new Explanation(ReadyReason.Invalid, Problem.summary(parsed.problems())));
    }
    Supply supply = supply(valid, status);
    ReadyCondition.current(stored)
        .filter(ready -> ReadyReason.WrongType.name().equals(ready.getReason()))
        .ifPresent(ready -> notes.add("status says " + ready.getMessage()));
    // Only the controller knows of cycles, and of features that the installation has switched off.
    Optional<Condition> invalid =
        ReadyCondition.current(stored)
            .filter(
                ready ->
                    ReadyReason.Invalid.name().equals(ready.getReason())
                        && Objects.equals(status.failed(), 0));
    if (invalid.isPresent() && supply instanceof Supply.Available) {
      return Plan.frozen(
          name, sources, false, new Explanation(ReadyReason.Invalid, invalid.get().getMessage()));
    }
    return Plan.of(valid.outline(), stored.at("/metadata/uid").asText(), supply);
  }

  private Supply supply(ClusterSecret valid, ClusterSecretStatus status)
      throws CommandFailure, ApiFailure {
    if (valid.sources().stream().anyMatch(source -> source.place().isRemote())) {
      notes.add("a source is in another cluster, which only the controller reads");
      return new Supply.Withheld(lackByStatus(status), false);
    }
    Map<Place, SecretData> found = new HashMap<>();
    Set<String> types = new HashSet<>();
    for (Place source : Source.places(valid.sources())) {
      reader
          .find(Request.get(Paths.of(source)), source.inWords())
          .ifPresent(
              object -> {
                found.put(source, source.kind().valuesOf(object));
                types.add(object.path("type").asText());
              });
      if (reader.isHidden(source.inWords())) {
        return new Supply.Withheld(RulingWording.UNREAD, false);
      }
    }
    WantedData wanted =
        WantedData.of(
            valid, found, types, new BundleContext(reader.now(), retainedIn(valid, status)));
    Supply supply = Supply.of(valid, wanted);
    if (supply instanceof Supply.Available available) {
      Explanation lack = lackByStatus(status);
      if (lack.reason() == ReadyReason.DataRejected
          || lack.reason() == ReadyReason.WaitingForTrust) {
        // Only the controller has the record of what the copies were given before.
        return new Supply.Withheld(lack, false);
      }
      return new Supply.Available(
          available.payload(), holdback(valid.outline().stages(), status.rollout()));
    }
    return supply;
  }

  /** The certificates of this namespace's copy that status lists as retained. */
  private Map<String, Set<Certificate>> retainedIn(ClusterSecret valid, ClusterSecretStatus status)
      throws CommandFailure, ApiFailure {
    Map<String, Set<Certificate>> retained = new HashMap<>();
    if (status.retained() != null) {
      List<String> listed =
          status.retained().stream().map(ClusterSecretStatus.Retained::certificate).toList();
      Place target = valid.outline().target().in(namespace.name());
      reader
          .find(Request.get(Paths.of(target)), target.inWords())
          .ifPresent(
              copy ->
                  Bundles.contents(valid, target.kind().valuesOf(copy))
                      .forEach(
                          (key, held) ->
                              retained.put(
                                  key,
                                  held.stream()
                                      .filter(each -> listed.contains(each.inWords()))
                                      .collect(Collectors.toSet()))));
    }
    return retained;
  }

  private static Explanation lackByStatus(ClusterSecretStatus status) {
    return status.readyCondition().stream()
        .flatMap(
            ready ->
                Stream.of(
                        ReadyReason.SourceUnreachable,
                        ReadyReason.SourceNotFound,
                        ReadyReason.DataRejected,
                        ReadyReason.WaitingForTrust)
                    .filter(reason -> reason.name().equals(ready.getReason()))
                    .map(reason -> new Explanation(reason, ready.getMessage())))
        .findFirst()
        .orElse(RulingWording.UNREAD);
  }

  /**
   * Which stages are open, according to status. The plugin does not read the older revision, which
   * is stored in the controller's namespace.
   */
  private static @Nullable Holdback holdback(
      List<Stage> stages, ClusterSecretStatus.@Nullable Staged rollout) {
    if (rollout == null || stages.isEmpty()) {
      return null;
    }
    if (Objects.equals(rollout.undone(), true)) {
      return new Holdback(stages, 0);
    }
    int waiting =
        stages.stream()
            .map(Stage::name)
            .toList()
            .indexOf(Objects.requireNonNullElse(rollout.stage(), ""));
    return waiting < 0 ? null : new Holdback(stages, waiting + 1);
  }

  private PlaceFacts facts(
      Plan plan, Place place, @Nullable CachedObject existing, boolean superseded)
      throws CommandFailure, ApiFailure {
    if (existing == null || (existing.isCopyOf(name) && !superseded)) {
      return new PlaceFacts(plan.copySpec(), place, existing, superseded, false, true, null);
    }
    List<Outline> others = others(place.objectName());
    String owner = existing.marks().owner();
    boolean ownerExists =
        owner != null
            && reader
                .find(
                    Request.get(Paths.clusterSecret(owner)).metadataOnly(),
                    "the ClusterSecret " + owner)
                .isPresent();
    String heir =
        others.stream()
            .filter(
                other ->
                    superseded
                        && other.target().equals(place.objectName())
                        && other.objection(namespace) == null)
            .map(Outline::name)
            .findFirst()
            .orElse(null);
    return new PlaceFacts(
        plan.copySpec(),
        place,
        existing,
        superseded,
        others.stream().anyMatch(other -> other.sources().contains(place)),
        ownerExists,
        heir);
  }

  /** The other valid ClusterSecrets that write objects of this name, or read the one here. */
  private List<Outline> others(ObjectName object) throws CommandFailure, ApiFailure {
    List<Outline> others = new ArrayList<>();
    reader.forEach(
        Request.get(Paths.CLUSTER_SECRETS),
        "the other ClusterSecrets",
        stored -> {
          ClusterSecret other = ClusterSecretParser.parse(stored, Settings.DEFAULT).valid();
          if (other != null
              && !other.name().equals(name)
              && (other.target().name().equals(object.name())
                  || other.outline().sources().contains(object.in(namespace.name())))) {
            others.add(other.outline());
          }
        });
    return others;
  }
}
