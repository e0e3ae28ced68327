package io.clustersecret.cli.rollout;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.cli.kubectl.Kubectl;
import io.clustersecret.cli.kubectl.Refusal;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.ChangeTime;
import io.clustersecret.common.model.Marks;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Tells from the Lease whether a controller leads. Without one, status may be out of date. */
final class Leader {
  /** The Lease's times are by a node's clock. */
  private static final Duration CLOCK_SKEW = Duration.ofSeconds(5);

  private final Kubectl kubectl;
  private boolean forbidden;

  Leader(Kubectl kubectl) {
    this.kubectl = kubectl;
  }

  /** False too if the caller may not read the Lease, and is then told so once. */
  boolean isKnownAbsent() throws Refusal, ApiFailure {
    if (forbidden) {
      return false;
    }
    List<JsonNode> leases = new ArrayList<>();
    try {
      kubectl.forEach(
          Request.get("/apis/coordination.k8s.io/v1/leases").with("labelSelector", Marks.LEASE),
          "Leases",
          leases::add);
    } catch (ApiFailure e) {
      if (!e.isLackOfRights()) {
        throw e;
      }
      forbidden = true;
      kubectl
          .console()
          .note("warning: you may not list Leases, so it is not known whether a controller leads");
      return false;
    }
    Instant now = kubectl.api().serverClock().instant();
    return leases.stream().noneMatch(lease -> isHeld(lease.path("spec"), now));
  }

  private static boolean isHeld(JsonNode spec, Instant now) {
    ChangeTime renewed = ChangeTime.parse(spec.path("renewTime").asText());
    return !spec.path("holderIdentity").asText().isEmpty()
        && renewed != null
        && now.isBefore(
            renewed
                .instant()
                .plusSeconds(spec.path("leaseDurationSeconds").asInt())
                .plus(CLOCK_SKEW));
  }
}
