package io.clustersecret.common.pki;

/** Why a value cannot be read. The message continues a sentence that names the value's key. */
public final class UnreadableException extends Exception {
  public UnreadableException(String message) {
    super(message, null, false, false);
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
