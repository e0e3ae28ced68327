package io.clustersecret.common.kube;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.util.BufferRecycler;
import com.fasterxml.jackson.core.util.JsonRecyclerPools;

/**
 * Parsers with small buffers. A watch holds its parser while it waits, and there can be a thousand.
 */
final class WatchParsers extends JsonRecyclerPools.NonRecyclingPool {
  private static final long serialVersionUID = 1;
  private static final int BYTES = 1024;
  private static final int CHARACTERS = 200;

  private WatchParsers() {}

  static JsonFactory from(JsonFactoryBuilder settings) {
    return settings.recyclerPool(new WatchParsers()).build();
  }

  @Override
  public BufferRecycler acquirePooled() {
    return new BufferRecycler() {
      @Override
      protected int byteBufferLength(int purpose) {
        return BYTES;
      }

      @Override
      protected int charBufferLength(int purpose) {
        return CHARACTERS;
      }
    };
  }
}
