package io.clustersecret.cli.rollout;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.cli.kubectl.CommandFailure;
import io.clustersecret.cli.kubectl.Kubectl;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.ChangeTime;
import io.clustersecret.common.model.Marks;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;

/** Tells from the Lease whether a controller leads. Without one, status may be out of date. */
final class Leader {
  /** The Lease's times are by a node's clock. */
  private static final Duration CLOCK_SKEW = Duration.ofSeconds(5);

  private final Kubectl kubectl;
  private boolean warned;

  Leader(Kubectl kubectl) {
    this.kubectl = kubectl;
  }

  /** False too if that cannot be known, and the caller is then told so once. */
  boolean isKnownAbsent(ClusterSecretStatus status) throws CommandFailure, ApiFailure {
    String[] place = Objects.requireNonNullElse(status.lease(), "").split("/", -1);
    if (place.length != 2 || !Marks.isName(place[0]) || !Marks.isName(place[1])) {
      // Without a status, nothing is complete anyway.
      return status.readyCondition().isPresent()
          && unknown("the controller is too old to name its Lease");
    }
    try {
      Api api = kubectl.api();
      return api.find(
              Request.get(
                  "/apis/coordination.k8s.io/v1/namespaces/" + place[0] + "/leases/" + place[1]))
          .filter(lease -> isHeld(lease.path("spec"), api.serverClock().instant()))
          .isEmpty();
    } catch (ApiFailure e) {
      if (!e.isLackOfRights()) {
        throw e;
      }
      return unknown("you may not get the Lease " + status.lease());
    }
  }

  private boolean unknown(String why) {
    if (!warned) {
      kubectl.console().note("warning: " + why + ", so it is not known whether a controller leads");
    }
    warned = true;
    return false;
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
