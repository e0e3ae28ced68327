package io.clustersecret.common.computed;

/** Why a value cannot be computed. The message holds no value. */
public final class ComputeException extends Exception {
  private final String field;
  private final boolean badInput;

  ComputeException(String field, String message) {
    this(field, message, false);
  }

  private ComputeException(String field, String message, boolean badInput) {
    super(message);
    this.field = field;
    this.badInput = badInput;
  }

  /** {@code what} continues a sentence that names the key. */
  static ComputeException ofInput(KeyUse use, String what) {
    return ofInput(use.field(), use.inWords() + " " + what);
  }

  static ComputeException ofInput(String field, String message) {
    return new ComputeException(field, message, true);
  }

  /** Whether the recipe is right, and the value of one of its keys is damaged or blank. */
  public boolean isBadInput() {
    return badInput;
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
