package io.clustersecret.common.kube;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.IOException;
import java.util.function.Consumer;

/**
 * Reads a list. The API server holds a page in memory, and each is a round trip, so later pages are
 * sized by the bytes of the last.
 */
final class Pages {
  private static final long PAGE_BYTES = 16 << 20;
  private static final int LARGEST_PAGE = 500;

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
      String token = page.metadata().path("continue").asText("");
      if (token.isEmpty()) {
        return page.metadata().path("resourceVersion").asText();
      }
      next = request.with("continue", token);
      limit = nextLimit(limit, page.bytes());
    }
  }

  /**
   * Grows by steps, as larger items may follow. The largest page is that of Kubernetes' own
   * clients.
   */
  static int nextLimit(int limit, long bytes) {
    return (int)
        Math.max(1, Math.min(Math.min(LARGEST_PAGE, 2L * limit), limit * PAGE_BYTES / bytes));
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
    if (!metadata.path("resourceVersion").asText("").matches("\\d{1,18}")) {
      // Some proxy's idea of a reply must not pass for an empty list.
      throw new ApiFailure(ApiFailure.Reason.ServerError, "the API server's reply is not a list");
    }
    return new Page(metadata, json.currentLocation().getByteOffset());
  }
}
