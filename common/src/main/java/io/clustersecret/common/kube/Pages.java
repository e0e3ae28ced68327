package io.clustersecret.common.kube;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.IOException;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * Reads a list page by page. A large page costs the API server memory, and small pages cost round
 * trips, so each page's limit follows from the bytes of the one before.
 */
final class Pages {
  private static final long PAGE_BYTES = 16 << 20;
  private static final int LARGEST_PAGE = 500;
  private static final Pattern VERSION = Pattern.compile("\\d{1,18}");

  private Pages() {}

  static <T> String read(
      Api api, Request request, int firstPage, Api.Reader<T> reader, Consumer<T> items)
      throws ApiFailure {
    Request next = request;
    int limit = firstPage;
    while (true) {
      Page page =
          api.send(
              next.with("limit", Integer.toString(limit)), json -> readPage(json, reader, items));
      String version = versionIn(page.metadata());
      String token = page.metadata().path("continue").asText("");
      if (token.isEmpty()) {
        return version;
      }
      next = request.with("continue", token);
      limit = nextLimit(limit, page.bytes());
    }
  }

  /**
   * The limit at most doubles, because larger items may follow. It never passes 500, the page size
   * of Kubernetes' own clients.
   */
  static int nextLimit(int limit, long bytes) {
    return (int)
        Math.max(1, Math.min(Math.min(LARGEST_PAGE, 2L * limit), limit * PAGE_BYTES / bytes));
  }

  /**
   * Fails if there is no valid resourceVersion, so that a proxy's own reply cannot pass for an
   * empty list or an event.
   */
  static String versionIn(JsonNode metadata) throws ApiFailure {
    String version = metadata.path("resourceVersion").asText("");
    if (!VERSION.matcher(version).matches()) {
      throw new ApiFailure(
          ApiFailure.Reason.ServerError, "the API server's reply has no resourceVersion");
    }
    return version;
  }

  private record Page(JsonNode metadata, long bytes) {}

  private static <T> Page readPage(JsonParser json, Api.Reader<T> reader, Consumer<T> items)
      throws IOException {
    JsonNode metadata = MissingNode.getInstance();
    for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
      JsonToken token = json.nextToken();
      if (field.equals("items") && token == JsonToken.START_ARRAY) {
        while (json.nextToken() == JsonToken.START_OBJECT) {
          items.accept(reader.read(json));
        }
      } else if (field.equals("metadata")) {
        metadata = Api.TREE.read(json);
      } else {
        json.skipChildren();
      }
    }

    return new Page(metadata, json.currentLocation().getByteOffset());
  }
}
