package io.clustersecret.webhook.server;

/** A request that gets an HTTP error rather than a review. The message quotes nothing from it. */
final class HttpError extends Exception {
  final int status;

  HttpError(int status, String message) {
    super(message, null, false, false);
    this.status = status;
  }
}
