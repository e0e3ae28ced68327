package io.clustersecret.cli.why;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.cli.kubectl.Refusal;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.ChangeTime;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.Place;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Answers from what one namespace shows, for a caller who may not read the ClusterSecret. */
final class TenantInquiry {
  private static final Pattern FAILURE =
      Pattern.compile("the ClusterSecret (\\S+) cannot keep this \\w+ right: (.*)");

  private TenantInquiry() {}

  /**
   * A tenant may know only the copy's name, so {@code name} may be that too.
   *
   * @param view null if the caller may not read the namespace itself
   */
  static Answer answer(Reader reader, String name, String namespace, @Nullable NamespaceView view)
      throws Refusal, ApiFailure {
    Answer.Cause cause = null;
    for (Map.Entry<Place, JsonNode> copy : reader.copiesIn(namespace).entrySet()) {
      String owner = Marks.ownerOf(copy.getKey().kind(), copy.getValue());
      if (owner != null && (owner.equals(name) || copy.getKey().name().equals(name))) {
        ChangeTime changed =
            ChangeTime.parse(copy.getValue().path("annotations").path(Marks.CHANGED_AT).asText());
        cause =
            new Answer.Cause(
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
    Optional<String> failure = lastFailure(reader, name, namespace);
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
      cause = new Answer.Cause("NamespaceTerminating", "it is being deleted", null);
    } else {
      cause =
          failure
              .map(event -> new Answer.Cause("Failed", event, "remove that cause, or " + ask))
              .orElse(
                  new Answer.Cause(
                      "Unknown",
                      "nothing that you may read shows a copy or a failure. It may not be selected",
                      ask));
    }
    notes.addAll(reader.notes());
    return Answer.of(
        name,
        namespace,
        (!hasCopy && reader.isHidden(Reader.allInWords(Kind.SECRET))) ? null : hasCopy,
        cause,
        notes);
  }

  private static Optional<String> lastFailure(Reader reader, String name, String namespace)
      throws Refusal, ApiFailure {
    NavigableMap<String, String> byTime = new TreeMap<>();
    Request events =
        Request.get(Paths.namespace(namespace) + "/events")
            .with("fieldSelector", "source=" + Marks.MANAGER);
    reader.forEach(
        events,
        "the namespace's Events",
        event -> {
          Matcher failure = FAILURE.matcher(event.path("message").asText());
          if (failure.matches()
              && (failure.group(1).equals(name)
                  || event.at("/involvedObject/name").asText().equals(name))) {
            String time = event.path("lastTimestamp").asText();
            byTime.put(time, "an Event of " + time + " says that " + failure.group());
          }
        });
    return Optional.ofNullable(byTime.lastEntry()).map(Map.Entry::getValue);
  }
}
