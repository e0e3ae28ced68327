package io.clustersecret.common.kube;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Reads an object with only the top level of each set of fields in its {@code managedFields}. The
 * deeper levels repeat every key of the object, and nothing here looks at them.
 */
final class ShallowFieldSets extends JsonParserDelegate {
  ShallowFieldSets(JsonParser json) {
    super(json);
  }

  @Override
  public @Nullable JsonToken nextToken() throws IOException {
    if (delegate.hasToken(JsonToken.START_OBJECT) && isBelowTopLevel()) {
      return delegate.skipChildren().currentToken();
    }
    return delegate.nextToken();
  }

  /** Whether the object that has just begun is at {@code managedFields[].fieldsV1.*}. */
  private boolean isBelowTopLevel() {
    JsonStreamContext entry = delegate.getParsingContext().getParent().getParent();
    if (entry == null || !"fieldsV1".equals(entry.getCurrentName())) {
      return false;
    }
    JsonStreamContext list = entry.getParent();
    return list.inArray() && "managedFields".equals(list.getParent().getCurrentName());
  }
}
