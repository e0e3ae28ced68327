package io.clustersecret.controller.remote;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.http.Connections;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.process.Version;
import io.clustersecret.common.registration.Registration;
import io.clustersecret.common.registration.RegistrationParser;
import io.clustersecret.common.registration.Unreachable;
import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.queue.NotYet;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The connections to other clusters. It connects and watches only for sources that are read. */
public final class Remotes implements AutoCloseable {
  /** Each remote source costs a thread and a connection. */
  static final int MOST_SOURCES = 256;

  /** For all registrations in use. Parsed certificates take several times their size. */
  private static final int MOST_MEBIBYTES = 2;

  private static final String NO_ROOM =
      "the registrations in use would come to more than "
          + MOST_MEBIBYTES
          + " MiB; use fewer, or keep only the cluster's own CA in certificate-authority-data";

  private static final Duration TIMEOUT = Duration.ofSeconds(5);
  private static final Duration UNTIL_WATCH_CATCHES_UP = Duration.ofSeconds(1);

  private final Api local;
  private final Caches caches;
  private final Duration watchTimeout;
  private final InstantSource clock;
  private final ReadTurns turns = new ReadTurns();
  private final Map<String, RemoteCluster> connections = new HashMap<>();

  /** The bytes kept for each cluster whose changed registration has yet to be read. */
  private final Map<String, Integer> reserved = new HashMap<>();

  private volatile Consumer<Place> listener = source -> {};
  private boolean closed;

  public Remotes(Api local, Caches caches, Duration watchTimeout, InstantSource clock) {
    this.local = local;
    this.caches = caches;
    this.watchTimeout = watchTimeout;
    this.clock = clock;
  }

  /** The listener hears of each source that must be read again. It must not block. */
  public void reportTo(Consumer<Place> next) {
    listener = next;
  }

  /** Starts the watches of all the remote places, and postpones the job until each has answered. */
  public void awaitWatches(String clusterSecret, Set<Place> places) throws ApiFailure, NotYet {
    List<Place> remote = places.stream().filter(Place::isRemote).toList();
    if (remote.isEmpty()) {
      return;
    }
    try {
      List<RemoteSource> sources = new ArrayList<>();
      for (Place place : remote) {
        RemoteCluster connection = connect(clusterSecret, requireNonNull(place.cluster()));
        RemoteSource source = connection.api() == null ? null : follow(connection, place);
        if (source != null) {
          sources.add(source);
        }
      }
      for (RemoteSource source : sources) {
        source.awaitWatch();
      }
    } catch (ApiFailure | NotYet e) {
      // This reader may have been woken for a turn that it will not take.
      turns.wakeNext();
      throw e;
    }
  }

  /** For one job's reads. Close it as soon as they are over. */
  public RemoteReader readerFor(String clusterSecret) {
    return new RemoteReader(this, turns, clusterSecret);
  }

  /** Stops watching what nobody reads any more, and drops the connections of old registrations. */
  public synchronized void tidy() {
    if (connections.isEmpty() && reserved.isEmpty()) {
      return;
    }
    Set<Place> wanted =
        caches.interests().sources().stream()
            .filter(source -> source.isRemote() && hasValidReader(source))
            .collect(Collectors.toSet());
    Set<String> clusters =
        wanted.stream()
            .flatMap(source -> Stream.ofNullable(source.cluster()))
            .collect(Collectors.toSet());
    connections
        .entrySet()
        .removeIf(
            entry -> {
              boolean current =
                  clusters.contains(entry.getKey()) && isCurrent(entry.getKey(), entry.getValue());
              entry.getValue().closeSources(source -> !current || !wanted.contains(source));
              if (!current && !entry.getValue().awaitsRoom()) {
                reserved.put(entry.getKey(), entry.getValue().bytes());
              }
              return !current;
            });
    reserved.keySet().retainAll(clusters);
  }

  /** For each cluster in use, whether all its sources can be read. */
  public synchronized Map<String, Boolean> health() {
    Map<String, Boolean> health = new TreeMap<>();
    connections.forEach((cluster, connection) -> health.put(cluster, connection.isUp()));
    return health;
  }

  @Override
  public synchronized void close() {
    closed = true;
    connections.values().forEach(connection -> connection.closeSources(source -> true));
    connections.clear();
  }

  RemoteCluster connect(String reader, String cluster) throws ApiFailure, NotYet {
    synchronized (this) {
      RemoteCluster known = connections.get(cluster);
      if (known != null && isCurrent(cluster, known)) {
        return known;
      }
    }
    // Connecting takes a turn, so that several planners do not each make a client.
    turns.begin(cluster, reader);
    try {
      return keep(cluster, load(cluster));
    } finally {
      turns.end(cluster);
    }
  }

  private synchronized RemoteCluster keep(String cluster, RemoteCluster made) throws NotYet {
    if (closed || !isCurrent(cluster, made)) {
      throw NotYet.before(UNTIL_WATCH_CATCHES_UP).forItsGroup();
    }
    tidy();
    reserved.remove(cluster);
    connections.putIfAbsent(
        cluster,
        hasRoomFor(made) ? made : new RemoteCluster(made.version(), null, NO_ROOM, made.bytes()));
    return requireNonNull(connections.get(cluster));
  }

  private RemoteCluster load(String cluster) throws ApiFailure {
    Place place = caches.registrations().placeOf(cluster);
    ResourceVersion version = caches.registrations().versionOf(cluster);
    Unreachable problem;
    try {
      Registration registration =
          RegistrationParser.parse(
              place,
              version == null ? null : local.find(Request.get(Paths.of(place))).orElse(null));
      Api api =
          Api.connectRemote(
              registration.server(),
              Connections.toRemote(RemoteTls.of(registration), registration.serverName()),
              registration.token(),
              Marks.MANAGER + "/" + Version.NUMBER,
              TIMEOUT);
      return new RemoteCluster(version, api, "", registration.bytes());
    } catch (Unreachable e) {
      problem = e;
    } catch (GeneralSecurityException e) {
      problem = RegistrationParser.refused(place, String.valueOf(e.getMessage()));
    }
    return new RemoteCluster(version, null, problem.getMessage(), 0);
  }

  /** The watch of this source, started if need be. Null if the limit on sources is reached. */
  synchronized @Nullable RemoteSource follow(RemoteCluster connection, Place place) throws NotYet {
    if (!connection.equals(connections.get(place.cluster())) || !hasValidReader(place)) {
      // tidy() has dropped the connection or the source, so nothing would close a new watch.
      throw NotYet.before(UNTIL_WATCH_CATCHES_UP).forItsGroup();
    }
    RemoteSource source = connection.sources().get(place);
    if (source == null
        && connections.values().stream().mapToInt(each -> each.sources().size()).sum()
            < MOST_SOURCES) {
      source =
          new RemoteSource(
              requireNonNull(connection.api()),
              place,
              watchTimeout,
              clock,
              () -> listener.accept(place));
      connection.sources().put(place, source);
      source.start();
    }
    if (source == null) {
      connection.pastTheLimit().add(place);
    } else {
      connection.pastTheLimit().remove(place);
    }
    return source;
  }

  private boolean hasValidReader(Place source) {
    return caches.interests().readersOf(source).stream()
        .map(caches.clusterSecrets()::get)
        .anyMatch(reader -> reader != null && reader.outline() != null);
  }

  /** False if it must be made again from its registration. */
  private boolean isCurrent(String cluster, RemoteCluster connection) {
    return Objects.equals(connection.version(), caches.registrations().versionOf(cluster))
        && !(connection.awaitsRoom() && hasRoomFor(connection));
  }

  private boolean hasRoomFor(RemoteCluster another) {
    int used =
        connections.values().stream()
            .filter(connection -> !connection.awaitsRoom())
            .mapToInt(RemoteCluster::bytes)
            .sum();
    int kept = reserved.values().stream().mapToInt(Integer::intValue).sum();
    return used + kept + another.bytes() <= MOST_MEBIBYTES << 20;
  }
}
