package io.clustersecret.webhook.spec;

import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.Outline;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.ReadyReason;
import io.clustersecret.common.model.Selection;
import io.clustersecret.common.model.Source;
import io.clustersecret.common.rules.Problem;
import io.clustersecret.webhook.review.Review;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Holds one edit against the revocation limit. */
final class Revocations {
  private static final int FIRST_PAGE = 500;

  private final Api api;
  private final Review review;
  private final ClusterSecret next;
  private final @Nullable ClusterSecret old;

  /** Where the stored manifest puts copies; null for a create, and if its selection is invalid. */
  private final @Nullable Outline stored;

  private volatile boolean selectionChecked;
  private volatile boolean sourcesChecked;

  /** {@code old} is null for a create, and if the stored manifest is invalid. */
  Revocations(
      Api api,
      Review review,
      ClusterSecret next,
      @Nullable ClusterSecret old,
      @Nullable Selection storedSelection) {
    this.api = api;
    this.review = review;
    this.next = next;
    this.old = old;
    stored =
        old != null
            ? old.outline()
            : storedSelection == null ? null : next.outline().selecting(storedSelection);
    // What an edit keeps revokes nothing, so a failed look-up must not get it refused.
    selectionChecked = stored == null || stored.selection().equals(next.selection());
    sourcesChecked =
        stored == null
            || !next.policies().revokeWithoutSource()
            || (old != null
                && old.sources().equals(next.sources())
                && old.policies().revokeWithoutSource());
  }

  /** Whether the edit may revoke copies, and its checks did not get to their end. */
  boolean isUnchecked() {
    return !selectionChecked || !sourcesChecked;
  }

  /** The namespaces that the stored manifest selects; null if that cannot be told. */
  @Nullable SortedSet<String> selectedBefore(Collection<NamespaceView> namespaces)
      throws InterruptedException {
    if (stored == null) {
      return review.isUpdate() ? null : new TreeSet<>();
    }
    SelectedNamespaces before = SelectedNamespaces.of(stored, namespaces);
    return before.tooCostly().isEmpty() ? before.selected() : null;
  }

  Optional<Problem> checkSelection(@Nullable SortedSet<String> before, Set<String> after)
      throws ApiFailure, InterruptedException {
    Optional<Problem> problem =
        selectionChecked
            ? Optional.empty()
            : check(before, after, RevocationLimit.Ground.SELECTION);
    if (problem.isPresent()) {
      // The cache may lack a namespace that was made or labelled a moment ago for this very edit.
      List<NamespaceView> fresh = new ArrayList<>();
      api.list(
          Request.get(Paths.NAMESPACES).metadataList(),
          FIRST_PAGE,
          Api.TREE,
          object -> fresh.add(NamespaceView.of(object)));
      problem =
          check(
              selectedBefore(fresh),
              SelectedNamespaces.of(next.outline(), fresh).selected(),
              RevocationLimit.Ground.SELECTION);
    }
    selectionChecked = true;
    return problem;
  }

  Optional<Problem> checkSources(
      @Nullable SortedSet<String> before,
      SourceLookups.Result storedData,
      SourceLookups.Result data) {
    if (sourcesChecked) {
      return Optional.empty();
    }
    sourcesChecked = true;
    boolean unread = data.equals(SourceLookups.Result.UNKNOWN);
    if (unread
        ? wasWithoutSource() && (old == null || !old.policies().revokeWithoutSource())
        : data.revokes() && !storedData.revokes()) {
      return check(before, Set.of(), RevocationLimit.Ground.SOURCE_GONE);
    }
    return unread && !wasWithoutSource() && needsANewSource()
        ? check(before, Set.of(), RevocationLimit.Ground.SOURCE_UNSEEN)
        : Optional.empty();
  }

  private Optional<Problem> check(
      @Nullable SortedSet<String> before, Set<String> after, RevocationLimit.Ground ground) {
    return before == null ? Optional.empty() : RevocationLimit.check(next, before, after, ground);
  }

  private boolean wasWithoutSource() {
    return ClusterSecretStatus.of(review.oldObject())
        .readyCondition()
        .filter(ready -> ReadyReason.SourceNotFound.name().equals(ready.getReason()))
        .isPresent();
  }

  private boolean needsANewSource() {
    Set<Place> known = old == null ? Set.of() : Source.places(old.sources());
    boolean allOptional =
        next.sources().stream().allMatch(source -> source.need() == Source.Need.NOTHING);
    return allOptional
        ? Collections.disjoint(known, Source.places(next.sources()))
        : next.sources().stream()
            .anyMatch(
                source -> source.need() != Source.Need.NOTHING && !known.contains(source.place()));
  }
}
