package io.clustersecret.common.http;

import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.util.Collections;
import java.util.List;

/**
 * A request's body. fabric8 takes a body in parts only as a stream, and sends the request again
 * after it has renewed a token. {@link #writeTo} therefore always writes all of it.
 */
public final class BodyParts extends FilterInputStream {
  private final List<byte[]> parts;

  public BodyParts(List<byte[]> parts) {
    super(
        new SequenceInputStream(
            Collections.enumeration(parts.stream().map(ByteArrayInputStream::new).toList())));
    this.parts = parts;
  }

  void writeTo(OutputStream out) throws IOException {
    for (byte[] part : parts) {
      out.write(part);
    }
  }
}
