package io.clustersecret.cli.migrate;

import io.clustersecret.cli.kubectl.CommandFailure;
import io.clustersecret.cli.kubectl.Kubectl;
import io.clustersecret.common.kube.ApiFailure;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What {@code --from} takes. */
enum Tool {
  reflector,
  replicator,
  kubed,
  kyverno;

  /**
   * Finds what the tool was told to copy, and reports what has no translation.
   *
   * @param only the namespace whose sources are wanted; null for all
   */
  List<Replication> survey(Kubectl kubectl, ImportReport report, @Nullable String only)
      throws CommandFailure, ApiFailure {
    return switch (this) {
      case reflector -> new AnnotationSurvey(kubectl, report, Replicator.reflector, only).run();
      case replicator -> new AnnotationSurvey(kubectl, report, Replicator.replicator, only).run();
      case kubed -> new AnnotationSurvey(kubectl, report, Replicator.kubed, only).run();
      case kyverno -> new KyvernoSurvey(kubectl, report, only).run();
    };
  }
}
