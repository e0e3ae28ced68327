package io.clustersecret.common.registration;

/** Why nothing can be read from another cluster. Its message quotes no credential. */
public final class Unreachable extends Exception {
  public Unreachable(String why) {
    super(why, null, false, false);
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
