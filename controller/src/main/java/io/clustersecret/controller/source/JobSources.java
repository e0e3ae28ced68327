package io.clustersecret.controller.source;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.clustersecret.common.computed.BundleContext;
import io.clustersecret.common.copy.DataAge;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.model.SecretData;
import io.clustersecret.common.model.Section;
import io.clustersecret.common.model.Source;
import io.clustersecret.common.rules.ClusterSecretParser;
import io.clustersecret.common.rules.Composition;
import io.clustersecret.common.rules.Problem;
import io.clustersecret.common.rules.SecretRules;
import io.clustersecret.common.rules.Settings;
import io.clustersecret.common.rules.SourcesSize;
import io.clustersecret.common.rules.Syntax;
import io.clustersecret.common.rules.WantedData;
import io.clustersecret.controller.cache.MemoryUse;
import io.clustersecret.controller.queue.ByteBudget;
import io.clustersecret.controller.queue.NotYet;
import io.clustersecret.controller.remote.RemoteReader;
import io.clustersecret.controller.remote.Remotes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The sources that one job has read so far. */
final class JobSources {
  /** Parsing and encoding hold a Secret's worth of data this many times over. */
  private static final int WORKING_COPIES = 5;

  /** Gives the object to the parser, and returns its metadata; empty if there is no object. */
  private interface Fetch {
    Optional<JsonNode> send(Place place, Api.Reader<JsonNode> parser) throws ApiFailure, NotYet;
  }

  final Map<Place, SecretData> found = new HashMap<>();
  final Map<Place, ResourceVersion> versions = new HashMap<>();
  final Map<Place, DataAge> ages = new HashMap<>();
  final Set<String> types = new HashSet<>();
  final List<Problem> ownCopies = new ArrayList<>();
  long held;
  RemoteReader.@Nullable Failed unreachable;

  private final Api api;
  private final Settings settings;
  private final String reader;
  private final ByteBudget.Share share;
  private final @Nullable SourcesSize size;
  private @Nullable NotYet noRoom;

  /** {@code size} is null for a stored revision, which is always read whole. */
  JobSources(
      Api api,
      Settings settings,
      String reader,
      ByteBudget.Share share,
      long held,
      @Nullable SourcesSize size) {
    this.api = api;
    this.settings = settings;
    this.size = size;
    this.reader = reader;
    this.share = share;
    this.held = held;
  }

  /** The share of the budget that a job needs while it holds this many bytes. */
  static long need(long held) {
    return held <= ByteBudget.FREE_BYTES
        ? 0
        : held + WORKING_COPIES * Math.min(held, SecretRules.MAX_BYTES);
  }

  void readLocal(Source source) throws ApiFailure, NotYet {
    read(source, this::fetchLocal);
  }

  /** Reads those that are in other clusters, until one cannot be reached. */
  void readRemote(Remotes remotes, List<Source> all) throws ApiFailure, NotYet {
    List<Source> byCluster =
        all.stream()
            .filter(source -> source.place().isRemote())
            .sorted(Comparator.comparing(source -> requireNonNull(source.place().cluster())))
            .toList();
    try (RemoteReader remote = remotes.readerFor(reader)) {
      for (Source source : byCluster) {
        if (unreachable == null) {
          read(source, (place, parser) -> metadataOf(remote.read(place, parser)));
        }
      }
    }
  }

  private void read(Source source, Fetch fetch) throws ApiFailure, NotYet {
    Place place = source.place();
    if (found.containsKey(place)) {
      return;
    }
    Map<String, byte[]> values = new HashMap<>();
    Optional<JsonNode> metadata = fetch.send(place, json -> readObject(place.kind(), json, values));
    if (noRoom != null) {
      throw noRoom;
    }
    if (metadata.isPresent()) {
      found.put(place, new SecretData(values));
      versions.put(place, ResourceVersion.ofMetadata(metadata.get()));
      ages.put(place, DataAge.ofSource(metadata.get()));
      // In another cluster, a ClusterSecret of our name is another ClusterSecret.
      if (!place.isRemote() && reader.equals(Marks.ownerOf(place.kind(), metadata.get()))) {
        ownCopies.add(ClusterSecretParser.ownCopy(source));
      }
    }
  }

  Map<Place, DataAge> agesFor(ClusterSecret clusterSecret) {
    ages.keySet()
        .removeIf(
            place ->
                clusterSecret.rollout() == null
                    || place.isRemote()
                    || !place.objectName().equals(clusterSecret.target().objectName()));
    return Map.copyOf(ages);
  }

  Reading withoutData(
      ClusterSecret clusterSecret, Reading.NoData result, @Nullable Duration retryAfter) {
    return new Reading(clusterSecret.sources(), versions, Map.of(), ownCopies, result, retryAfter);
  }

  /** Templates can produce far more than they read, so the share grows before encoding. */
  WantedData compose(ClusterSecret clusterSecret, BundleContext context) throws NotYet {
    WantedData wanted = WantedData.of(clusterSecret, found, types, context);
    if (wanted.composition() instanceof Composition.Complete complete
        && complete.data().size() > held) {
      held = complete.data().size();
      share.growTo(need(held), held);
    }
    return wanted;
  }

  private Optional<JsonNode> fetchLocal(Place place, Api.Reader<JsonNode> parser)
      throws ApiFailure {
    try {
      return api.find(Request.get(Paths.of(place)), parser);
    } catch (ApiFailure e) {
      throw e.isLackOfRights() && settings.scope().isConfined()
          ? e.adding(
              "run helm upgrade to make the Role in the namespace " + place.namespace() + " again")
          : e;
    }
  }

  private Optional<JsonNode> metadataOf(RemoteReader.Answer answer) {
    if (answer instanceof RemoteReader.Read read) {
      return read.metadata();
    }
    unreachable = (RemoteReader.Failed) answer;
    return Optional.empty();
  }

  /** Puts the object's data into {@code values}, and returns its metadata. */
  private JsonNode readObject(Kind kind, JsonParser json, Map<String, byte[]> values)
      throws IOException {
    JsonNode metadata = MissingNode.getInstance();
    String type = "";
    for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
      json.nextToken();
      Section section = kind.section(field);
      if (field.equals("metadata")) {
        metadata = Api.TREE.read(json);
      } else if (field.equals("type") && json.hasToken(JsonToken.VALUE_STRING)) {
        type = json.getText();
      } else if (section != null && json.isExpectedStartObjectToken()) {
        for (String key = json.nextFieldName(); key != null; key = json.nextFieldName()) {
          // Keys go into our requests unescaped, and another cluster could send anything.
          if (Syntax.DATA_KEY.objection("", key).isPresent()) {
            throw new ApiFailure(
                ApiFailure.Reason.ServerError, "the reply has a key that no " + kind + " can have");
          }
          json.nextToken();
          ByteArrayOutputStream value = new ByteArrayOutputStream();
          section.read(json, value);
          hold(key, value.toByteArray(), values);
        }
      } else {
        json.skipChildren();
      }
    }
    types.add(type);
    return metadata;
  }

  /**
   * Keeps a value if the sources are within their limit and the budget has room. It counts the
   * bytes even without room, so that the next attempt reserves enough for the whole source.
   */
  private void hold(String key, byte[] value, Map<String, byte[]> values) {
    if (size != null) {
      size.add(value);
      if (size.isTooLarge()) {
        return;
      }
    }
    // A key takes memory in each map that it passes through.
    held += value.length + key.length() + 2L * MemoryUse.ENTRY_BYTES;
    if (noRoom == null) {
      try {
        share.growTo(need(held), held);
        values.put(key, value);
      } catch (NotYet wait) {
        noRoom = wait;
      }
    }
  }
}
