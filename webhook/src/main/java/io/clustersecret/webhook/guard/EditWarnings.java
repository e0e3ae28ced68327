package io.clustersecret.webhook.guard;

import io.clustersecret.common.model.Kind;
import io.clustersecret.webhook.known.KnownClusterSecret;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/** Tells a person who edits a copy's data what will come of the edit. */
public final class EditWarnings {
  private static final String INSTEAD = "; change the ClusterSecret or its source instead";

  private final Function<String, Optional<KnownClusterSecret>> clusterSecrets;
  private final BooleanSupplier watching;

  /** {@code watching} is false while {@code clusterSecrets} cannot be trusted. */
  public EditWarnings(
      Function<String, Optional<KnownClusterSecret>> clusterSecrets, BooleanSupplier watching) {
    this.clusterSecrets = clusterSecrets;
    this.watching = watching;
  }

  /**
   * Gives no warning if the ClusterSecret is known to be gone, because nothing will undo the edit.
   */
  List<String> forCopyOf(String owner, Kind kind) {
    String copy = "this " + kind + " is a copy of the ClusterSecret " + owner;
    if (!watching.getAsBoolean()) {
      return List.of(
          copy + ", which undoes changes to its data unless it is suspended or gone" + INSTEAD);
    }
    return clusterSecrets.apply(owner).stream()
        .map(
            known ->
                known.writes()
                    ? copy + ", so this change to its data will be undone" + INSTEAD
                    : copy + ", which writes no copies at present; this change stays until it does")
        .toList();
  }
}
