package io.clustersecret.cli.why;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.cli.kubectl.CommandFailure;
import io.clustersecret.cli.kubectl.ReadyCondition;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.model.ChangeTime;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.ReadyReason;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Answers from what one namespace shows, for a caller who may not read the ClusterSecret or the
 * Namespace.
 */
final class TenantInquiry {
  private static final Set<String> NO_DATA =
      Set.of(
          ReadyReason.SourceNotFound.name(),
          ReadyReason.SourceUnreachable.name(),
          ReadyReason.DataRejected.name(),
          ReadyReason.WaitingForTrust.name());

  private final PermittedReads reader;
  private final String namespace;
  private final @Nullable NamespaceView view;

  /** {@code view} is null if the caller may not read the namespace itself. */
  TenantInquiry(PermittedReads reader, String namespace, @Nullable NamespaceView view) {
    this.reader = reader;
    this.namespace = namespace;
    this.view = view;
  }

  /**
   * Answers for the ClusterSecret of this name.
   *
   * @param orCopy whether the name may be the copy's instead, which may be all that a tenant knows
   * @param stored null if the ClusterSecret does not exist, or the caller may not read it
   */
  Diagnosis answer(String name, boolean orCopy, @Nullable JsonNode stored)
      throws CommandFailure, ApiFailure {
    Diagnosis.Ruling cause = null;
    for (Map.Entry<Place, JsonNode> copy : reader.copiesIn(namespace).entrySet()) {
      String owner = Marks.ownerOf(copy.getKey().kind(), copy.getValue());
      if (owner != null && (owner.equals(name) || (orCopy && copy.getKey().name().equals(name)))) {
        ChangeTime changed =
            ChangeTime.parse(copy.getValue().path("annotations").path(Marks.CHANGED_AT).asText());
        cause =
            new Diagnosis.Ruling(
                "HasCopy",
                copy.getKey().inWords()
                    + " has the marks of the ClusterSecret "
                    + owner
                    + (changed == null
                        ? ""
                        : ", which last wrote its data at "
                            + changed.instant().truncatedTo(ChronoUnit.SECONDS)),
                null);
      }
    }
    boolean hasCopy = cause != null;
    List<String> notes = new ArrayList<>();
    Optional<String> failure =
        FailureEvent.in(reader, namespace).stream()
            .filter(
                event ->
                    event.clusterSecret().equals(name) || (orCopy && event.copy().equals(name)))
            .reduce((earlier, later) -> later)
            .map(FailureEvent::inWords);
    String ask =
        "ask whoever manages the ClusterSecret to run kubectl clustersecret why "
            + name
            + " -n "
            + namespace;
    if (cause != null) {
      // An Event remains after its failure is over, so it is only a note when the copy exists.
      failure.ifPresent(notes::add);
    } else if (view != null && view.excludes(name)) {
      cause = Selections.optedOut(name, view);
    } else if (view != null && view.isTerminating()) {
      cause = new Diagnosis.Ruling("NamespaceTerminating", "it is being deleted", null);
    } else {
      cause =
          failure
              .map(event -> new Diagnosis.Ruling("Failed", event, "remove that cause, or " + ask))
              .or(() -> lackOfData(stored, ask))
              .orElse(
                  new Diagnosis.Ruling(
                      "Unknown",
                      "nothing that you may read shows a copy or a failure. Only the ClusterSecret"
                          + " shows which namespaces it selects, and whether a source is missing",
                      ask));
    }
    notes.addAll(reader.notes());
    return Diagnosis.of(
        name,
        namespace,
        (!hasCopy && reader.isHidden(PermittedReads.allInWords(Kind.SECRET))) ? null : hasCopy,
        cause,
        notes);
  }

  private static Optional<Diagnosis.Ruling> lackOfData(@Nullable JsonNode stored, String remedy) {
    return Optional.ofNullable(stored)
        .flatMap(ReadyCondition::current)
        .filter(ready -> ready.getReason() != null && NO_DATA.contains(ready.getReason()))
        .map(
            ready ->
                new Diagnosis.Ruling(
                    ready.getReason(),
                    "the ClusterSecret has no data to write in any namespace: "
                        + ready.getMessage(),
                    remedy));
  }
}
