package io.clustersecret.common.pki;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Recognises the start of a private key in DER, at any offset. PKCS#12, JKS and JCEKS stores hold
 * each key in one of these forms, so they are covered without their passwords. A parser would not
 * do: it needs to know where the key begins, and fails on one that is cut short.
 */
final class DerKeys {
  private static final int INTEGER = 0x02;
  private static final int OCTETS = 0x04;
  private static final int OID = 0x06;
  private static final int SEQUENCE = 0x30;

  /** The starts of the OIDs that encrypt a key: PKCS#5, PKCS#12, and Sun's for JKS and JCEKS. */
  private static final List<byte[]> CIPHERS =
      oids("2a864886f70d0105", "2a864886f70d010c01", "2b060104012a0211", "2b060104012a0213");

  /** PBMAC1 is among PKCS#5's, and signs a store that may hold only certificates. */
  private static final List<byte[]> NOT_CIPHERS = oids("2a864886f70d01050e");

  /** PKCS#12's two bags for keys, in case a streaming writer has cut the key into pieces. */
  private static final List<byte[]> KEY_BAGS =
      oids("060b2a864886f70d010c0a0101", "060b2a864886f70d010c0a0102");

  /** An element's tag, and the offsets of its content. That may end past the value's end. */
  private record Element(int tag, int start, int end) {
    int length() {
      return end - start;
    }
  }

  private final byte[] value;

  private DerKeys(byte[] value) {
    this.value = value;
  }

  static boolean areIn(byte[] value) {
    DerKeys der = new DerKeys(value);
    for (int at = 0; at < value.length; at++) {
      if ((value[at] == SEQUENCE && der.isKeyAt(at))
          || (value[at] == OID && der.hasAnyAt(at, KEY_BAGS))) {
        return true;
      }
    }
    return false;
  }

  private boolean isKeyAt(int at) {
    Element key = elementAt(at, Integer.MAX_VALUE);
    Element first = key == null ? null : elementAt(key.start(), key.end());
    Element second = key == null || first == null ? null : elementAt(first.end(), key.end());
    if (key == null || first == null || second == null) {
      return false;
    }
    if (first.tag() == SEQUENCE) {
      return isEncryptedKey(key, first, second);
    }
    if (first.tag() != INTEGER || first.length() != 1 || (value[first.start()] & ~1) != 0) {
      return false;
    }
    Element third = elementAt(second.end(), key.end());
    return switch (second.tag()) {
      // PKCS#8: a version, an algorithm, and the key.
      case SEQUENCE ->
          byteAt(second.start()) == OID
              && third != null
              && third.tag() == OCTETS
              && third.length() >= 32;
      // PKCS#1 and DSA: a version, and then large numbers.
      case INTEGER ->
          second.length() >= 64 && third != null && third.tag() == INTEGER && key.length() >= 240;
      // SEC 1: a version, the secret number, and perhaps a curve and the public half.
      case OCTETS ->
          second.length() >= 20
              && second.length() <= 72
              && (second.end() == key.end() || (third != null && (third.tag() & ~1) == 0xa0));
      default -> false;
    };
  }

  private boolean isEncryptedKey(Element key, Element algorithm, Element encrypted) {
    int oid = algorithm.start() + 2;
    return byteAt(algorithm.start()) == OID
        && hasAnyAt(oid, CIPHERS)
        && !hasAnyAt(oid, NOT_CIPHERS)
        && encrypted.tag() == OCTETS
        && encrypted.end() == key.end();
  }

  /** Null if no element begins there and ends by {@code limit}. */
  private @Nullable Element elementAt(int at, int limit) {
    int length = byteAt(at + 1);
    int start = at + 2;
    if (length == 0x81) {
      length = byteAt(start++);
    } else if (length == 0x82) {
      length = byteAt(start++) << 8 | byteAt(start++);
    } else if (length >= 0x80) {
      return null;
    }
    return length < 0 || start + length > limit
        ? null
        : new Element(byteAt(at), start, start + length);
  }

  /** -1 past the end. */
  private int byteAt(int at) {
    return at < value.length ? Byte.toUnsignedInt(value[at]) : -1;
  }

  private boolean hasAnyAt(int at, List<byte[]> candidates) {
    for (byte[] bytes : candidates) {
      int end = at + bytes.length;
      if (end <= value.length && Arrays.equals(value, at, end, bytes, 0, bytes.length)) {
        return true;
      }
    }
    return false;
  }

  private static List<byte[]> oids(String... hex) {
    return Arrays.stream(hex).map(HexFormat.of()::parseHex).toList();
  }
}
