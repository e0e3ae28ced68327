package io.clustersecret.webhook.review;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.rules.Problem;
import io.clustersecret.common.text.Json;
import io.clustersecret.common.text.Text;
import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.api.model.StatusCause;
import io.fabric8.kubernetes.api.model.StatusDetails;
import io.fabric8.kubernetes.api.model.admission.v1.AdmissionResponse;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.Collectors;

/** The response in an AdmissionReview. */
public final class Verdict {
  private static final int MOST_PROBLEMS = 100;

  /**
   * The reply. fabric8's AdmissionReview is not used, because its {@code toString} would show a
   * request's values.
   */
  public record Answer(String apiVersion, String kind, AdmissionResponse response) {}

  private final AdmissionResponse response = new AdmissionResponse();

  private Verdict(boolean allowed) {
    response.setAllowed(allowed);
  }

  public static Verdict allow() {
    return allow(List.of());
  }

  public static Verdict allow(List<String> warnings) {
    Verdict verdict = new Verdict(true);
    verdict.response.setWarnings(warnings.stream().map(Text::oneLine).toList());
    return verdict;
  }

  public static Verdict patch(ArrayNode operations) {
    Verdict verdict = new Verdict(true);
    verdict.response.setPatchType("JSONPatch");
    verdict.response.setPatch(Base64.getEncoder().encodeToString(Json.bytes(operations)));
    return verdict;
  }

  /**
   * Refuses a ClusterSecret with the reason {@code Invalid}. For that reason kubectl prints only
   * the causes. For any other, it also prints the patch that it sent, with the secret values.
   */
  public static Verdict invalid(String name, List<Problem> problems) {
    List<Problem> shown =
        new ArrayList<>(problems.subList(0, Math.min(problems.size(), MOST_PROBLEMS)));
    if (problems.size() > MOST_PROBLEMS) {
      shown.add(
          new Problem("...", "and " + Text.count(problems.size() - MOST_PROBLEMS, "more problem")));
    }
    StatusDetails details = new StatusDetails();
    details.setGroup("clustersecret.io");
    details.setKind("ClusterSecret");
    details.setName(name);
    details.setCauses(
        shown.stream()
            .map(
                problem -> new StatusCause(problem.field(), problem.message(), "FieldValueInvalid"))
            .toList());
    String message = shown.stream().map(Problem::toString).collect(Collectors.joining("; "));
    return deny(422, "Invalid", message, details);
  }

  /**
   * Denies a write with the cause that Kubernetes itself gives in a terminating namespace, so that
   * a client can tell it from other refusals.
   */
  public static Verdict namespaceTerminating(String message) {
    StatusDetails details = new StatusDetails();
    details.setCauses(
        List.of(new StatusCause("metadata.namespace", message, ApiFailure.NAMESPACE_TERMINATING)));
    return deny(403, "Forbidden", message, details);
  }

  private static Verdict deny(int code, String reason, String message, StatusDetails details) {
    Status status = new Status();
    status.setStatus("Failure");
    status.setCode(code);
    status.setReason(reason);
    status.setMessage(message);
    status.setDetails(details);
    Verdict verdict = new Verdict(false);
    verdict.response.setStatus(status);
    return verdict;
  }

  public boolean isAllowed() {
    return response.getAllowed();
  }

  /** The AdmissionReview that answers the request with this UID. */
  public Answer answering(String uid) {
    response.setUid(uid);
    return new Answer("admission.k8s.io/v1", "AdmissionReview", response);
  }
}
