package io.clustersecret.controller.remote;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.model.Place;
import io.clustersecret.controller.queue.NotYet;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads one job's sources in other clusters. It keeps its {@linkplain ReadTurns turn} from one
 * source of a cluster to the next. A job that must wait drops all it has read, so jobs that took
 * turns source by source might never finish.
 */
public final class RemoteReader implements AutoCloseable {
  private static final Duration UNTIL_THERE_MAY_BE_ROOM = Duration.ofSeconds(30);

  /** What came of a read. */
  public sealed interface Answer {}

  /** {@code metadata} is empty if the other cluster says that the object does not exist. */
  public record Read(Optional<JsonNode> metadata) implements Answer {}

  /** {@code retryAfter} is null if a watch will tell when to try again. */
  public record Failed(String why, @Nullable Duration retryAfter) implements Answer {}

  private final Remotes remotes;
  private final ReadTurns turns;
  private final String clusterSecret;

  /** The cluster at which it has a turn. */
  private @Nullable String turnAt;

  RemoteReader(Remotes remotes, ReadTurns turns, String clusterSecret) {
    this.remotes = remotes;
    this.turns = turns;
    this.clusterSecret = clusterSecret;
  }

  /**
   * Reads one source. Call it in the order of the clusters' names, so that some job always gets to
   * its end.
   *
   * @param parser reads the whole object, and returns its metadata
   * @throws ApiFailure only for a request to our own cluster
   */
  public Answer read(Place place, Api.Reader<JsonNode> parser) throws ApiFailure, NotYet {
    String cluster = requireNonNull(place.cluster());
    RemoteCluster connection = remotes.connect(clusterSecret, cluster);
    if (connection.api() == null) {
      return new Failed(
          connection.problem(), connection.awaitsRoom() ? UNTIL_THERE_MAY_BE_ROOM : null);
    }
    RemoteSource source = remotes.follow(connection, place);
    if (source == null) {
      return new Failed(
          "the limit of "
              + Remotes.MOST_SOURCES
              + " sources in other clusters is reached; use fewer",
          UNTIL_THERE_MAY_BE_ROOM);
    }
    try {
      source.requireReadable();
      takeTurn(cluster);
      return new Read(source.read(parser));
    } catch (ApiFailure e) {
      return new Failed(
          "cannot read " + place.inWords() + ": " + e.getMessage() + advice(e),
          source.untilNextRead());
    }
  }

  @Override
  public void close() {
    endTurn();
    turns.wakeNext();
  }

  private void takeTurn(String cluster) throws NotYet {
    if (!cluster.equals(turnAt)) {
      endTurn();
      turns.begin(cluster, clusterSecret);
      turnAt = cluster;
      turns.wakeNext();
    }
  }

  private void endTurn() {
    if (turnAt != null) {
      turns.end(turnAt);
      turnAt = null;
    }
  }

  private static String advice(ApiFailure failure) {
    if (failure.reason() != ApiFailure.Reason.Forbidden) {
      return "";
    }
    return failure.isLackOfRights()
        ? "; grant get, list and watch on it there"
        : "; renew them in the registration";
  }
}
