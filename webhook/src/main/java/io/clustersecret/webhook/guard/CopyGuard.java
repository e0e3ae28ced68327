package io.clustersecret.webhook.guard;

import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.Section;
import io.clustersecret.webhook.review.Review;
import io.clustersecret.webhook.review.Reviewer;
import io.clustersecret.webhook.review.Verdict;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/** Keeps new values out of terminating namespaces, and warns people who edit a copy. */
public final class CopyGuard implements Reviewer {
  private final Function<String, Optional<NamespaceView>> namespaces;
  private final BooleanSupplier watching;
  private final EditWarnings warnings;
  private final String controllerUser;

  /** {@code namespaces} must answer from memory: every write of a copy waits for it. */
  public CopyGuard(
      Function<String, Optional<NamespaceView>> namespaces,
      BooleanSupplier watching,
      EditWarnings warnings,
      String controllerUser) {
    this.warnings = warnings;
    this.watching = watching;
    this.namespaces = namespaces;
    this.controllerUser = controllerUser;
  }

  @Override
  public Verdict review(Review review) {
    Kind kind = Kind.named(review.object().path("kind").asText()).orElse(Kind.SECRET);
    // Removing a finalizer or an owner must work everywhere, or a namespace could never go.
    if (review.isUpdate()
        && kind.sections().stream()
            .map(Section::field)
            .allMatch(
                field -> review.object().path(field).equals(review.oldObject().path(field)))) {
      return Verdict.allow();
    }
    // Deny only while the watch works. A lagging cache may show a namespace as terminating after it
    // was deleted and created again.
    if (watching.getAsBoolean()
        && namespaces.apply(review.namespace()).filter(NamespaceView::isTerminating).isPresent()) {
      return Verdict.namespaceTerminating(
          "the namespace "
              + review.namespace()
              + " is terminating, so a ClusterSecret's copy cannot be created or given new data there; its"
              + " metadata can still be changed, and it can be deleted");
    }
    String owner = Marks.ownerOf(kind, review.oldObject().path("metadata"));
    if (owner == null || review.username().equals(controllerUser)) {
      return Verdict.allow();
    }
    return Verdict.allow(warnings.forCopyOf(owner, kind));
  }
}
