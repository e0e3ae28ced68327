package io.clustersecret.common.kube;

import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.http.TunnelRefusedException;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLHandshakeException;
import org.apache.hc.core5.http.MessageConstraintException;

/**
 * A request that did not succeed. Its message is made of our own words and of names: the server's
 * text can quote a value, as when another webhook explains its denial.
 */
public final class ApiFailure extends IOException {
  public static final String NAMESPACE_TERMINATING = "NamespaceTerminating";

  /** Why a request failed. The names are label values of a metric. */
  public enum Reason {
    NotFound,
    AlreadyExists,
    Conflict,
    Expired,
    NamespaceTerminating,
    Quota,
    Denied,
    /** A PodDisruptionBudget allows no eviction now. */
    Disruption,
    Forbidden,
    Invalid,
    Throttled,
    ServerError,
    Unreachable,
    /** Never sent, because this replica may no longer write. */
    NotLeader;

    /** Whether we merely lost a race or must wait, which is nobody's error. */
    public boolean isExpected() {
      return switch (this) {
        case NotFound, AlreadyExists, Conflict, NamespaceTerminating, Disruption, NotLeader -> true;
        default -> false;
      };
    }
  }

  private static final String NAME = "([-a-z0-9.]{1,253})";
  private static final String FORBIDDEN = "\\w+ \"[-a-z0-9.]+\" is forbidden: ";
  private static final Pattern WEBHOOK =
      Pattern.compile("admission webhook \"" + NAME + "\" denied");

  /** Matches a denial by our own webhook, whose text we may pass on because it quotes no value. */
  private static final Pattern OUR_REJECTION =
      Pattern.compile(
          "admission webhook \"(spec|release)\\.clustersecret\\.io\" denied the request: ");

  private static final Pattern WEBHOOK_DOWN =
      Pattern.compile("Internal error occurred: failed calling webhook \"" + NAME + "\"");
  private static final Pattern POLICY =
      Pattern.compile(FORBIDDEN + "ValidatingAdmissionPolicy '" + NAME + "'");
  private static final Pattern QUOTA =
      Pattern.compile(FORBIDDEN + "(?:exceeded|status unknown for) quota: " + NAME);

  private static final Pattern BUDGET = Pattern.compile("The disruption budget " + NAME);

  private final Reason reason;
  private final Duration retryAfter;
  private final boolean unknownCaller;

  public ApiFailure(Reason reason, String message) {
    this(reason, message, Duration.ZERO, false);
  }

  private ApiFailure(Reason reason, String message, Duration retryAfter, boolean unknownCaller) {
    super(message);
    this.unknownCaller = unknownCaller;
    this.reason = reason;
    this.retryAfter = retryAfter;
  }

  /** From an HTTP status code and the Status object that came with it, if any did. */
  static ApiFailure of(int code, JsonNode status, Duration retryAfter) {
    if (status.at("/details/causes").findValuesAsText("reason").contains(NAMESPACE_TERMINATING)) {
      return new ApiFailure(Reason.NamespaceTerminating, "the namespace is terminating");
    }
    for (JsonNode cause : status.at("/details/causes")) {
      if (cause.path("reason").asText().equals("DisruptionBudget")) {
        String words = "refused by the PodDisruptionBudget ";
        return named(cause.path("message").asText(), BUDGET, Reason.Disruption, words)
            .orElse(new ApiFailure(Reason.Disruption, "refused by a PodDisruptionBudget"));
      }
    }
    String text = status.path("message").asText("");
    Matcher ours = OUR_REJECTION.matcher(text);
    if (code == 422 && ours.lookingAt()) {
      return new ApiFailure(Reason.Denied, text.substring(ours.end()));
    }
    Optional<ApiFailure> named =
        named(text, WEBHOOK, Reason.Denied, "denied by the admission webhook ")
            .or(() -> named(text, POLICY, Reason.Denied, "denied by the admission policy "))
            .or(() -> named(text, QUOTA, Reason.Quota, "refused by the resource quota "))
            .or(
                () ->
                    named(
                        text,
                        WEBHOOK_DOWN,
                        Reason.ServerError,
                        "no answer from the admission webhook "));
    if (named.isPresent()) {
      return named.get();
    }
    if (code / 100 == 3) {
      return new ApiFailure(
          Reason.Invalid, "the API server answered with a redirect, which is not followed");
    }
    if (code == 401) {
      return new ApiFailure(
          Reason.Forbidden,
          "the API server does not accept the credentials (401)",
          Duration.ZERO,
          true);
    }
    Reason reason =
        switch (code) {
          case 403 -> Reason.Forbidden;
          case 404 -> Reason.NotFound;
          case 409 ->
              status.path("reason").asText().equals("AlreadyExists")
                  ? Reason.AlreadyExists
                  : Reason.Conflict;
          case 410 -> Reason.Expired;
          case 429 -> Reason.Throttled;
          default -> code >= 500 ? Reason.ServerError : Reason.Invalid;
        };
    return new ApiFailure(
        reason, "the API server answered " + code + " (" + reason + ")", retryAfter, false);
  }

  /** From a broken connection, or a reply that could not be read. */
  static ApiFailure of(Throwable cause) {
    if (cause instanceof ApiFailure failure) {
      return failure;
    }
    if (cause instanceof StreamConstraintsException) {
      return new ApiFailure(Reason.Unreachable, "the API server's reply is too large");
    }
    if (cause instanceof MessageConstraintException) {
      return new ApiFailure(
          Reason.Unreachable, "the headers of the API server's reply are too large");
    }
    if (cause instanceof TunnelRefusedException refusal) {
      return new ApiFailure(
          Reason.Unreachable,
          "the proxy answered " + refusal.code() + ", and did not connect to the API server");
    }
    if (cause instanceof SSLHandshakeException) {
      return new ApiFailure(
          Reason.Unreachable,
          "the TLS handshake with the API server failed; check its CA and its name");
    }
    return new ApiFailure(
        Reason.Unreachable,
        "no answer from the API server (" + cause.getClass().getSimpleName() + ")");
  }

  private static Optional<ApiFailure> named(
      String text, Pattern shape, Reason reason, String words) {
    Matcher matcher = shape.matcher(text);
    return matcher.lookingAt()
        ? Optional.of(new ApiFailure(reason, words + matcher.group(1)))
        : Optional.empty();
  }

  public Reason reason() {
    return reason;
  }

  /** How long the server asked us to wait; zero if it did not. */
  public Duration retryAfter() {
    return retryAfter;
  }

  /** The same failure, to be retried no sooner than this. */
  public ApiFailure notBefore(Duration wait) {
    return wait.compareTo(retryAfter) > 0
        ? new ApiFailure(reason, getMessage(), wait, unknownCaller)
        : this;
  }

  /** The same failure, with a message that begins by saying what was being done. */
  public ApiFailure during(String what) {
    return new ApiFailure(reason, what + ": " + getMessage(), retryAfter, unknownCaller);
  }

  /** The same failure, with a message that goes on to say more. */
  public ApiFailure adding(String more) {
    return new ApiFailure(reason, getMessage() + "; " + more, retryAfter, unknownCaller);
  }

  public boolean isExpected() {
    return reason.isExpected();
  }

  /** Whether the server accepted our credentials, but forbade the request (403 and not 401). */
  public boolean isLackOfRights() {
    return reason == Reason.Forbidden && !unknownCaller;
  }

  /** Whether the request may have been carried out all the same. */
  public boolean isInconclusive() {
    return reason == Reason.ServerError || reason == Reason.Unreachable;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
