package io.clustersecret.common.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.text.Text;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;

/** A field of a Secret or a ConfigMap that maps keys to values, and how it spells them in JSON. */
public enum Section {
  SECRET_DATA("data", true),
  TEXT_DATA("data", false),
  BINARY_DATA("binaryData", true);

  private final String field;
  private final boolean base64;

  Section(String field, boolean base64) {
    this.field = field;
    this.base64 = base64;
  }

  public String field() {
    return field;
  }

  /** Writes the bytes of the parser's current value to the stream, decoding base64 if need be. */
  public void read(JsonParser json, OutputStream into) throws IOException {
    if (!json.hasToken(JsonToken.VALUE_STRING)) {
      return;
    }
    if (base64) {
      json.readBinaryValue(into);
    } else {
      Writer text = new OutputStreamWriter(into, UTF_8);
      json.getText(text);
      text.flush();
    }
  }

  /** The members of its JSON object, without the braces. No valid key needs escaping. */
  public byte[] encode(SecretData values) {
    ByteArrayOutputStream members = new ByteArrayOutputStream();
    values.forEach(
        (key, value) -> {
          members.writeBytes(((members.size() > 0 ? ",\"" : "\"") + key + "\":\"").getBytes(UTF_8));
          members.writeBytes(
              base64
                  ? Base64.getEncoder().encode(value)
                  : JsonStringEncoder.getInstance().quoteAsUTF8(new String(value, UTF_8)));
          members.write('"');
        });
    return members.toByteArray();
  }

  /** This section of an object that the API server returned. */
  public SecretData valuesOf(JsonNode object) {
    Map<String, byte[]> values = new HashMap<>();
    object
        .path(field)
        .forEachEntry(
            (key, value) ->
                values.put(
                    key,
                    base64
                        ? Base64.getDecoder().decode(value.asText(""))
                        : value.asText("").getBytes(UTF_8)));
    return new SecretData(values);
  }

  boolean canHold(byte[] value) {
    return base64 || Text.isUtf8(value);
  }
}
