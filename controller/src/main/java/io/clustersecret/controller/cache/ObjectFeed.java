package io.clustersecret.controller.cache;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.copy.CachedObject;
import io.clustersecret.common.copy.DataAge;
import io.clustersecret.common.copy.ObjectMarks;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Store;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.model.Scope;
import io.clustersecret.common.time.Moment;
import io.clustersecret.common.time.Signal;
import io.clustersecret.controller.queue.NotYet;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Feeds the {@link ObjectIndex} from the watch of one kind and from the replies to our own
 * requests, so that a worker never acts on a version older than the one that it wrote.
 *
 * <p>While a request for an object is under way, the feed holds back the watch's events for it, and
 * applies them after the reply. So the event of our own write is not mistaken for someone else's
 * change, and a late reply cannot bring back a deleted object.
 */
public final class ObjectFeed implements Store {
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(30);

  /** Sends the requests for one object. The result is empty if the object then does not exist. */
  public interface Requests {
    Optional<ObjectReply> send() throws ApiFailure;
  }

  private record UnderWay(List<Runnable> events, Signal over) {}

  private final Kind kind;
  private final String part;
  private final ObjectIndex index;
  private final Interests interests;
  private final Consumer<Change> listener;
  private final Map<Place, UnderWay> underWay = new HashMap<>();
  private int listNumber;
  private boolean listing;
  private boolean everListed;
  private ResourceVersion newest = ResourceVersion.NONE;
  private ResourceVersion newestBeforeList = ResourceVersion.NONE;

  /**
   * @param part the namespace that its watch covers, or {@link Scope#EVERYWHERE}
   * @param listener is called under this feed's lock
   */
  ObjectFeed(
      Kind kind, String part, ObjectIndex index, Interests interests, Consumer<Change> listener) {
    this.kind = kind;
    this.part = part;
    this.index = index;
    this.interests = interests;
    this.listener = listener;
  }

  /** Notes what an object holds, if the index still has that version. */
  public synchronized void learn(ObjectReply reply) {
    CachedObject known = index.get(reply.place());
    if (known != null && known.version().equals(reply.version()) && reply.content() != null) {
      index.put(
          reply.place(),
          new CachedObject(
              known.version(), known.marks(), reply.content(), known.seenAt(), known.age()));
    }
  }

  /**
   * Caches an object that the watch's first list has yet to reach. After that list, it is {@link
   * #learn}.
   */
  public synchronized void learnAhead(ObjectReply reply) {
    whenIdle(
        reply.place(),
        () -> {
          if (everListed) {
            learn(reply);
          } else {
            store(reply.place(), reply, false);
          }
        });
  }

  public void read(Place place, Requests requests) throws ApiFailure, NotYet {
    send(place, requests, false);
  }

  public Optional<ObjectReply> write(Place place, Requests requests) throws ApiFailure, NotYet {
    return send(place, requests, true);
  }

  private Optional<ObjectReply> send(Place place, Requests requests, boolean writes)
      throws ApiFailure, NotYet {
    UnderWay ours = new UnderWay(new ArrayList<>(), new Signal());
    synchronized (this) {
      UnderWay other = underWay.putIfAbsent(place, ours);
      if (other != null) {
        throw NotYet.before(other.over(), LONGEST_WAIT);
      }
    }
    try {
      Optional<ObjectReply> reply = requests.send();
      synchronized (this) {
        if (reply.isPresent()) {
          store(place, reply.get(), writes);
        } else {
          replace(place, null, writes);
        }
      }
      return reply;
    } finally {
      synchronized (this) {
        underWay.remove(place);
        ours.events().forEach(Runnable::run);
      }
      ours.over().fire();
    }
  }

  @Override
  public synchronized void beginList() {
    listNumber++;
    listing = true;
    newestBeforeList = newest;
  }

  @Override
  public synchronized void put(JsonNode object) {
    ObjectReply event = new ObjectReply(kind, object.path("metadata"), null);
    Place place = event.place();
    boolean listed = listing;
    whenIdle(
        place,
        () -> {
          CachedObject known = listed ? index.get(place) : null;
          if (known != null
              && known.version().isAfter(event.version())
              && !known.version().isAfter(newestBeforeList)) {
            // The list is older than what we knew before we asked for it: etcd was restored.
            replace(place, null, false);
          }
          store(place, event, false);
          if (listed) {
            index.listed(place, listNumber);
          }
        });
  }

  @Override
  public synchronized void remove(JsonNode object) {
    ObjectReply event = new ObjectReply(kind, object.path("metadata"), null);
    whenIdle(
        event.place(),
        () -> {
          tellOfUnrecordedSource(event.place());
          removeUpTo(event.place(), event.version());
        });
  }

  @Override
  public synchronized void endList(ResourceVersion version) {
    listing = false;
    everListed = true;
    int ended = listNumber;
    ResourceVersion gone = version.orLater(newestBeforeList);
    interests.sources().stream()
        .filter(
            source ->
                !source.isRemote()
                    && source.kind() == kind
                    && Scope.covers(part, source.namespace()))
        .forEach(this::tellOfUnrecordedSource);
    Set<Place> unlisted = index.missingFrom(kind, part, ended);
    unlisted.addAll(underWay.keySet());
    for (Place place : unlisted) {
      whenIdle(
          place,
          () -> {
            if (index.isMissingFrom(place, ended)) {
              removeUpTo(place, gone);
            }
          });
    }
    newest = version;
  }

  /**
   * Tells the listener that a source that is not cached may be gone, so that it is read again. A
   * source that is older than its ClusterSecret is not cached, and its deletion would go unnoticed.
   */
  private void tellOfUnrecordedSource(Place place) {
    if (!interests.readersOf(place).isEmpty() && index.get(place) == null) {
      listener.accept(new Change.OfObject(place, null, null, false));
    }
  }

  private void whenIdle(Place place, Runnable event) {
    UnderWay request = underWay.get(place);
    if (request == null) {
      event.run();
    } else {
      request.events().add(event);
    }
  }

  private void store(Place place, ObjectReply reply, boolean byUs) {
    ResourceVersion version = reply.version();
    newest = newest.orLater(version);
    CachedObject known = index.get(place);
    if (known != null && !version.isAfter(known.version())) {
      learn(reply);
      return;
    }
    boolean watched = interests.isWatched(place.objectName());
    JsonNode annotations = reply.metadata().path("annotations");
    if (watched
        || known != null
        || annotations.has(Marks.OWNER)
        || annotations.has(Marks.CREATED_BY)) {
      ObjectMarks marks = ObjectMarks.of(kind, reply.metadata());
      Moment seenAt = byUs ? Moment.NEVER : Moment.now();
      CachedObject cached =
          new CachedObject(
              version, marks, reply.content(), seenAt, DataAge.ofCopy(reply.metadata()));
      replace(place, watched || marks.isMarked() ? cached : null, byUs);
    }
  }

  private void removeUpTo(Place place, ResourceVersion version) {
    CachedObject known = index.get(place);
    if (known != null && !known.version().isAfter(version)) {
      replace(place, null, false);
    }
  }

  private void replace(Place place, @Nullable CachedObject after, boolean byUs) {
    CachedObject before = index.get(place);
    if (after != null) {
      index.put(place, after);
    } else if (before != null) {
      index.remove(place, byUs);
    } else {
      return;
    }
    listener.accept(new Change.OfObject(place, before, after, byUs));
  }
}
