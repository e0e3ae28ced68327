package io.clustersecret.common.kube;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Reads an object without the sets of fields in its {@code managedFields}. They repeat every key of
 * the object, and nothing here looks at them.
 */
final class WithoutFieldSets extends JsonParserDelegate {
  WithoutFieldSets(JsonParser json) {
    super(json);
  }

  @Override
  public @Nullable JsonToken nextToken() throws IOException {
    JsonToken token = delegate.nextToken();
    if (token == JsonToken.FIELD_NAME && delegate.currentName().equals("fieldsV1") && isInEntry()) {
      delegate.nextToken();
      delegate.skipChildren();
      return delegate.nextToken();
    }
    return token;
  }

  private boolean isInEntry() {
    JsonStreamContext list = delegate.getParsingContext().getParent();
    return list.inArray() && "managedFields".equals(list.getParent().getCurrentName());
  }
}
