package io.clustersecret.cli.why;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.cli.kubectl.CommandFailure;
import io.clustersecret.cli.kubectl.Kubectl;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.Place;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Reads what the caller may, and remembers what they may not. */
final class PermittedReads {
  private record Listed(List<JsonNode> items, boolean forbidden) {}

  private final Kubectl kubectl;
  private final Map<String, Listed> listsByPath;
  private final Set<String> hidden;

  PermittedReads(Kubectl kubectl) {
    this(kubectl, new HashMap<>(), Set.of());
  }

  private PermittedReads(Kubectl kubectl, Map<String, Listed> listsByPath, Set<String> hidden) {
    this.kubectl = kubectl;
    this.listsByPath = listsByPath;
    this.hidden = new LinkedHashSet<>(hidden);
  }

  /** A reader for one of several answers. It shares {@link #listOnce}, but has its own notes. */
  PermittedReads fork() {
    return new PermittedReads(kubectl, listsByPath, hidden);
  }

  /**
   * Empty if the object does not exist or the caller may not read it. {@link #isHidden} tells
   * which.
   */
  Optional<JsonNode> find(Request request, String what) throws CommandFailure, ApiFailure {
    try {
      return kubectl.find(request, what);
    } catch (ApiFailure e) {
      hide(what, e);
      return Optional.empty();
    }
  }

  void forEach(Request list, String what, Consumer<JsonNode> items)
      throws CommandFailure, ApiFailure {
    try {
      kubectl.forEach(list, what, items);
    } catch (ApiFailure e) {
      hide(what, e);
    }
  }

  /** For a small list that every answer needs. Empty if the caller may not read it. */
  List<JsonNode> listOnce(Request list, String what) throws CommandFailure, ApiFailure {
    Listed listed = listsByPath.get(list.path());
    if (listed == null) {
      List<JsonNode> items = new ArrayList<>();
      forEach(list, what, items::add);
      listed = new Listed(items, isHidden(what));
      listsByPath.put(list.path(), listed);
    }
    if (listed.forbidden()) {
      hidden.add(what);
    }
    return listed.items();
  }

  /** The metadata of every ClusterSecret's copies in a namespace. */
  Map<Place, JsonNode> copiesIn(String namespace) throws CommandFailure, ApiFailure {
    Map<Place, JsonNode> copies = new LinkedHashMap<>();
    for (Kind kind : Kind.values()) {
      Request list =
          Request.get(Paths.all(kind, namespace))
              .metadataList()
              .with("labelSelector", Marks.SELECTOR);
      for (JsonNode object : listOnce(list, allInWords(kind))) {
        copies.put(Place.of(kind, object.path("metadata")), object.path("metadata"));
      }
    }
    return copies;
  }

  static String allInWords(Kind kind) {
    return "the namespace's " + kind + "s";
  }

  boolean isHidden(String what) {
    return hidden.contains(what);
  }

  List<String> notes() {
    return hidden.isEmpty()
        ? List.of()
        : List.of("you may not read " + String.join(", or ", hidden));
  }

  Instant now() throws CommandFailure {
    return kubectl.api().serverClock().instant();
  }

  private void hide(String what, ApiFailure failure) throws ApiFailure {
    if (!failure.isLackOfRights()) {
      throw failure;
    }
    hidden.add(what);
  }
}
