package io.clustersecret.common.kube;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import io.clustersecret.common.text.Json;
import java.io.IOException;
import java.io.InputStream;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads another cluster's list or watch, and passes on only what says whether an object has
 * changed. Hundreds of these can be open at once, so each must hold next to nothing whatever it is
 * sent.
 */
final class VersionsOnly extends JsonParserDelegate {
  private static final Set<String> KEPT =
      Set.of(
          "type",
          "object",
          "items",
          "metadata",
          "resourceVersion",
          "continue",
          "code",
          "details",
          "causes",
          "reason");

  /** The most tokens that one event, or one list, may pass on. */
  private static final int MOST_KEPT_TOKENS = 100;

  private static final JsonFactory PARSERS =
      WatchParsers.from(
          Json.forUsersKeys()
              .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
              // The limit on strings applies only to those that we keep, because the parser does
              // not hold a string that it skips.
              .streamReadConstraints(
                  StreamReadConstraints.builder()
                      .maxDocumentLength(RemoteTransport.LONGEST_REPLY)
                      .maxStringLength(1024)
                      .build()));

  private int kept;

  VersionsOnly(InputStream body) throws IOException {
    super(PARSERS.createParser(body));
  }

  @Override
  public @Nullable JsonToken nextToken() throws IOException {
    kept = delegate.getParsingContext().inRoot() ? 0 : kept + 1;
    if (kept > MOST_KEPT_TOKENS) {
      throw new StreamConstraintsException("too many tokens");
    }
    JsonToken token = delegate.nextToken();
    while (token == JsonToken.FIELD_NAME && !KEPT.contains(delegate.currentName())) {
      delegate.nextToken();
      delegate.skipChildren();
      token = delegate.nextToken();
    }
    return token;
  }
}
