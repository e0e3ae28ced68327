package io.clustersecret.common.computed;

/** Why a value cannot be computed. The message holds no value. */
public final class ComputeException extends Exception {
  private final String field;

  ComputeException(String field, String message) {
    super(message);
    this.field = field;
  }

  /** The field of the manifest that it concerns. */
  public String field() {
    return field;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
