package io.clustersecret.common.http;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.apache.hc.client5.http.impl.io.LenientHttpResponseParser;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.MessageConstraintException;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.io.SessionInputBuffer;

/**
 * Limits the total size of a reply's headers, which stay in memory for as long as a watch lasts.
 * The library limits only their number and the length of each.
 */
final class HeadParser extends LenientHttpResponseParser {
  private static final Http1Config CONFIG = Http1Config.custom().setMaxHeaderCount(256).build();

  private final int mostBytes;

  HeadParser(int mostBytes) {
    super(CONFIG);
    this.mostBytes = mostBytes;
  }

  @Override
  public ClassicHttpResponse parse(SessionInputBuffer buffer, InputStream socket)
      throws IOException, HttpException {
    return super.parse(
        buffer,
        new FilterInputStream(socket) {
          private int left = mostBytes;

          @Override
          public int read(byte[] into, int offset, int length) throws IOException {
            if (left == 0) {
              throw new MessageConstraintException("the headers are too large");
            }
            int count = super.read(into, offset, Math.min(length, left));
            left -= Math.max(0, count);
            return count;
          }
        });
  }
}
