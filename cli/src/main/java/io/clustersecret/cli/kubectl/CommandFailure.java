package io.clustersecret.cli.kubectl;

/** A command cannot go on. The message is for the user, and quotes no value. */
public final class CommandFailure extends Exception {
  public CommandFailure(String message) {
    super(message);
  }
}
