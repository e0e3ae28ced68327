package io.clustersecret.webhook.spec;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.copy.ObjectMarks;
import io.clustersecret.common.copy.ObjectRecord;
import io.clustersecret.common.desire.Action;
import io.clustersecret.common.desire.Claim;
import io.clustersecret.common.desire.Decision;
import io.clustersecret.common.desire.Desire;
import io.clustersecret.common.desire.Facts;
import io.clustersecret.common.desire.Plan;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.ObjectName;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.Reason;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.model.Why;
import io.clustersecret.common.text.Text;
import io.clustersecret.common.time.Moment;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Warns of the objects that are in the copies' way. */
final class ForeignObjects {
  /** Past this, an author with rights in single namespaces is told of no more. */
  private static final int MOST_QUESTIONS = 20;

  private static final int PAGE = 500;

  private static final Desire SELECTED =
      new Desire.Keep(Why.NO_DATA, Desire.Extent.VALUES, true, null);

  private ForeignObjects() {}

  /** Names only objects that the author may read, or a dry run would tell anyone what exists. */
  static void check(
      Api api, Author author, ClusterSecret clusterSecret, Set<String> selected, Findings findings)
      throws ApiFailure {
    ObjectName name = clusterSecret.target().objectName();
    Claim claim = Plan.withoutData(clusterSecret.outline()).claim();
    SortedSet<String> taken = new TreeSet<>();
    Set<String> byCopies = new HashSet<>();
    // Version 0 is served from the API server's cache, and so costs etcd no scan of all objects.
    Request list =
        Request.get(Paths.all(name.kind()))
            .metadataList()
            .with("fieldSelector", "metadata.name=" + name.name())
            .with("resourceVersion", "0");
    api.list(
        list,
        PAGE,
        Api.TREE,
        object -> {
          JsonNode metadata = object.path("metadata");
          String namespace = metadata.path("namespace").asText();
          ObjectMarks marks = ObjectMarks.of(name.kind(), metadata);
          if (selected.contains(namespace) && isInTheWay(claim, name.in(namespace), marks)) {
            taken.add(namespace);
            if (marks.owner() != null) {
              byCopies.add(namespace);
            }
          }
        });
    Map<Boolean, List<String>> visible =
        visibleTo(author, name, taken).stream()
            .collect(Collectors.partitioningBy(byCopies::contains));
    visible.forEach(
        (isCopy, where) -> {
          if (!where.isEmpty()) {
            findings.warnings().add(warning(clusterSecret, isCopy, where));
          }
        });
  }

  /** Whether it takes Replace, or more, to have a copy there. */
  private static boolean isInTheWay(Claim claim, Place place, ObjectMarks marks) {
    ObjectRecord object = new ObjectRecord(ResourceVersion.NONE, marks, null, Moment.NEVER, null);
    Facts facts = new Facts(claim.withoutReplace(), place, object, false, false, true, null);
    return Decision.decide(SELECTED, facts) instanceof Action.Blocked blocked
        && blocked.why().reason() == Reason.Conflict;
  }

  private static List<String> visibleTo(
      Author author, ObjectName name, SortedSet<String> namespaces) throws ApiFailure {
    if (namespaces.isEmpty() || author.mayRead(name.in(""))) {
      return List.copyOf(namespaces);
    }
    List<String> visible = new ArrayList<>();
    for (String namespace : namespaces.stream().limit(MOST_QUESTIONS).toList()) {
      if (author.mayRead(name.in(namespace))) {
        visible.add(namespace);
      }
    }
    return visible;
  }

  private static String warning(ClusterSecret clusterSecret, boolean isCopy, List<String> where) {
    String outcome = "it stays, and there will be no copy there";
    if (clusterSecret.policies().replace()) {
      outcome =
          isCopy
              ? "it stays while that ClusterSecret exists"
              : "it will be overwritten, unless it is a source or another controller's";
    }
    return "%s named %s is in the way in %s (%s); %s"
        .formatted(
            isCopy ? "another ClusterSecret's copy" : "a foreign " + clusterSecret.target().kind(),
            clusterSecret.target().name(),
            Text.count(where.size(), "namespace"),
            Text.some(where),
            outcome);
  }
}
