package io.clustersecret.cli.check;

import org.jspecify.annotations.Nullable;

/** Both parts are null for a stored ClusterSecret, and {@code line} is null for a whole file. */
record Location(@Nullable String file, @Nullable Integer line) {
  static final Location CLUSTER = new Location(null, null);

  String inWords() {
    return (file == null ? "" : file) + (line == null ? "" : ":" + line);
  }
}
