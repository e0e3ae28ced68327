package io.clustersecret.webhook.spec;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.copy.CachedObject;
import io.clustersecret.common.desire.Action;
import io.clustersecret.common.desire.CopySpec;
import io.clustersecret.common.desire.Decision;
import io.clustersecret.common.desire.DesiredState;
import io.clustersecret.common.desire.Payload;
import io.clustersecret.common.desire.PlaceFacts;
import io.clustersecret.common.desire.Plan;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.ConflictPolicy;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.ObjectName;
import io.clustersecret.common.model.ReadyReason;
import io.clustersecret.common.model.Scope;
import io.clustersecret.common.model.SkipReason;
import io.clustersecret.common.text.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Warns of the objects that are in the copies' way, and says what becomes of each. */
final class ForeignObjects {
  /**
   * For an author who may not read the objects cluster-wide, at most this many namespaces are
   * checked one by one. Objects in the others are not mentioned.
   */
  private static final int MOST_QUESTIONS = 20;

  /** To list by name in the whole cluster, the API server goes through every object of the kind. */
  private static final int MOST_LISTED_SINGLY = 8;

  private static final int PAGE = 500;

  /** Whole objects can be large. */
  private static final int FIRST_PAGE_WITH_DATA = 8;

  private static final DesiredState SELECTED =
      new DesiredState.Keep(SkipReason.NO_DATA, DesiredState.Extent.VALUES, true, null);

  private enum Fate {
    STAYS,
    STAYS_AS_ANOTHERS_COPY,
    OVERWRITTEN,
    ADOPTED,
    NOT_ADOPTED,
    ADOPTED_IF_EQUAL
  }

  private final Api api;
  private final EachNamespace each;
  private final ObjectName name;
  private final CopySpec copySpec;
  private final Set<String> selected;
  private final Scope scope;

  ForeignObjects(Api api, EachNamespace each, ClusterSecret clusterSecret, Set<String> selected) {
    this.each = each;
    this.api = api;
    this.name = clusterSecret.target().objectName();
    this.copySpec = Plan.withoutData(clusterSecret.outline()).copySpec();
    this.selected = selected;
    this.scope = clusterSecret.scope();
  }

  /**
   * Names only objects that the author may read, or a dry run would tell anyone what exists.
   *
   * @param toAdopt what an object must hold to be adopted; null if that is not known
   */
  List<String> warnings(Author author, @Nullable Payload toAdopt)
      throws ApiFailure, InterruptedException {
    SortedMap<String, Fate> fates = new ConcurrentSkipListMap<>();
    // Version 0 is served from the API server's cache, and so costs etcd no scan of all objects.
    list(
        selected,
        named -> named.metadataList().with("resourceVersion", "0"),
        PAGE,
        object -> {
          String namespace = object.at("/metadata/namespace").asText();
          Fate fate =
              selected.contains(namespace)
                  ? fateOf(
                      factsOf(
                          namespace, CachedObject.of(name.kind(), object.path("metadata"), null)))
                  : null;
          if (fate != null) {
            fates.put(namespace, fate);
          }
        });
    fates.keySet().retainAll(visibleTo(author, fates.keySet()));
    if (toAdopt != null && fates.containsValue(Fate.ADOPTED_IF_EQUAL)) {
      compareData(toAdopt, fates);
    }
    Map<Fate, List<String>> namespaces = new EnumMap<>(Fate.class);
    fates.forEach(
        (namespace, fate) ->
            namespaces.computeIfAbsent(fate, unused -> new ArrayList<>()).add(namespace));
    return namespaces.entrySet().stream()
        .map(group -> warning(group.getKey(), group.getValue()))
        .toList();
  }

  /** Null if the object is not in the way. */
  private @Nullable Fate fateOf(PlaceFacts facts) {
    if (Decision.decide(SELECTED, facts) instanceof Action.Blocked blocked
        && blocked.why().reason() == ReadyReason.Conflict) {
      return requireNonNull(facts.existing()).marks().owner() == null
          ? Fate.STAYS
          : Fate.STAYS_AS_ANOTHERS_COPY;
    }
    if (!facts.isForeign()) {
      return null;
    }
    return copySpec.conflictPolicy() == ConflictPolicy.Adopt
        ? Fate.ADOPTED_IF_EQUAL
        : Fate.OVERWRITTEN;
  }

  private void compareData(Payload toAdopt, Map<String, Fate> fates)
      throws ApiFailure, InterruptedException {
    list(
        fates.keySet().stream()
            .filter(namespace -> fates.get(namespace) == Fate.ADOPTED_IF_EQUAL)
            .toList(),
        named -> named.with("labelSelector", "!" + Marks.LABEL),
        FIRST_PAGE_WITH_DATA,
        object -> {
          String namespace = object.at("/metadata/namespace").asText();
          if (fates.get(namespace) == Fate.ADOPTED_IF_EQUAL) {
            Action action =
                Decision.decide(
                    new DesiredState.Present(toAdopt),
                    factsOf(namespace, CachedObject.of(name.kind(), object)));
            fates.put(namespace, action instanceof Action.Update ? Fate.ADOPTED : Fate.NOT_ADOPTED);
          }
        });
  }

  /**
   * Lists the objects that have the copies' name. It lists each of these namespaces if they are
   * few, or the installation is confined. Otherwise it lists the whole cluster, so the caller must
   * filter.
   */
  private void list(
      Collection<String> namespaces,
      UnaryOperator<Request> options,
      int firstPage,
      Consumer<JsonNode> objects)
      throws ApiFailure, InterruptedException {
    each.all(
        scope.isConfined() || namespaces.size() <= MOST_LISTED_SINGLY ? namespaces : scope.parts(),
        part -> {
          try {
            api.list(options.apply(Request.named(name, part)), firstPage, Api.TREE, objects);
          } catch (ApiFailure e) {
            // One namespace without its Role must not hide the others.
            if (!scope.isConfined() || !e.isLackOfRights()) {
              throw e;
            }
          }
          return true;
        });
  }

  private PlaceFacts factsOf(String namespace, CachedObject object) {
    return new PlaceFacts(copySpec, name.in(namespace), object, false, false, true, null);
  }

  private Set<String> visibleTo(Author author, Set<String> namespaces) throws ApiFailure {
    if (namespaces.isEmpty() || author.mayRead(name.in(""))) {
      return Set.copyOf(namespaces);
    }
    Set<String> visible = new HashSet<>();
    for (String namespace : namespaces.stream().limit(MOST_QUESTIONS).toList()) {
      if (author.mayRead(name.in(namespace))) {
        visible.add(namespace);
      }
    }
    return visible;
  }

  private String warning(Fate fate, List<String> where) {
    String stays = "it stays, and there will be no copy there";
    String outcome =
        switch (fate) {
          case STAYS -> stays;
          case STAYS_AS_ANOTHERS_COPY ->
              copySpec.conflictPolicy() == ConflictPolicy.Skip
                  ? stays
                  : "it stays while that ClusterSecret exists";
          case OVERWRITTEN -> "it will be overwritten, unless it is another ClusterSecret's source";
          case ADOPTED ->
              "it holds the wanted data and will be adopted, unless it is another ClusterSecret's source";
          case NOT_ADOPTED -> "it differs from the wanted copy, so " + stays;
          case ADOPTED_IF_EQUAL -> "it will be adopted only if it holds exactly the wanted data";
        };
    return "%s named %s is in the way in %s (%s); %s"
        .formatted(
            fate == Fate.STAYS_AS_ANOTHERS_COPY
                ? "another ClusterSecret's copy"
                : "a foreign " + name.kind(),
            name.name(),
            Text.count(where.size(), "namespace"),
            Text.some(where),
            outcome);
  }
}
