package io.clustersecret.cli.check;

import com.fasterxml.jackson.core.ErrorReportConfiguration;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.core.io.ContentReference;
import com.fasterxml.jackson.core.io.IOContext;
import com.fasterxml.jackson.core.json.ByteSourceJsonBootstrapper;
import com.fasterxml.jackson.core.util.BufferRecycler;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The text of a file, one document at a time, split as kubectl splits it. kubectl cuts a file at
 * each line of {@code ---} before it parses anything, so a parser of YAML streams would disagree
 * with it about directives, byte-order marks and {@code ...}.
 */
final class DocumentText extends Reader {
  private static final int END = -1;
  private static final char BYTE_ORDER_MARK = '\ufeff';
  private static final int LOOKAHEAD = 256;

  /** The parser holds a value several times over while it reads it. */
  private static final int MOST_MEBIBYTES_IN_A_VALUE = 8;

  private static final Pattern SEPARATOR = Pattern.compile("---[ \\t\\r]*(#|\\n|\\z)");
  private static final Pattern JSON = Pattern.compile("(---)?\\s*(\\[\\s*)?\\{\\s*\"");

  private final BufferedReader file;
  private final Clues clues = new Clues();
  private int line = 1;
  private boolean atLineStart = true;
  private boolean lineHasText;
  private boolean endOfFile;
  private boolean separated;

  private int firstLine;
  private boolean started;
  private boolean ended = true;
  private int sinceLastValue;
  private @Nullable UnreadableDocument fault;
  private @Nullable JsonNesting json;

  DocumentText(InputStream bytes) throws IOException {
    // Like kubectl, and unlike the YAML parser's reader, this one replaces bytes that are not text.
    var decoder =
        new ByteSourceJsonBootstrapper(
            new IOContext(
                StreamReadConstraints.defaults(),
                StreamWriteConstraints.defaults(),
                ErrorReportConfiguration.defaults(),
                new BufferRecycler(),
                ContentReference.redacted(),
                false),
            bytes);
    decoder.detectEncoding();
    file = new BufferedReader(decoder.constructReader());
  }

  /** Starts the next document, if there is one. The one before must have been finished. */
  boolean nextDocument() throws IOException {
    if (endOfFile) {
      return false;
    }
    firstLine = line;
    started = false;
    ended = false;
    sinceLastValue = 0;
    fault = null;
    while (peek(1).indexOf(BYTE_ORDER_MARK) == 0) {
      file.read();
    }
    String start = peek(LOOKAHEAD);
    json = JSON.matcher(start).lookingAt() ? new JsonNesting() : null;
    if (start.startsWith("%")) {
      fail("has a directive, such as %YAML, which kubectl cannot read; remove the line");
    }
    return true;
  }

  /** Passes over the rest of the document. Returns why kubectl could not cut it out, or null. */
  @Nullable UnreadableDocument finishDocument() throws IOException {
    while (!ended) {
      take();
    }
    return fault;
  }

  int firstLine() {
    return firstLine;
  }

  Clues clues() {
    return clues;
  }

  /** The parser has handed over a value, and no longer holds its text. */
  void valueEnded() {
    sinceLastValue = 0;
  }

  @Override
  public int read(char[] buffer, int offset, int length) throws IOException {
    // The parser needs a free place to complete a surrogate pair, and overruns a full buffer.
    int most = length > 1 ? length - 1 : length;
    int count = 0;
    while (count < most && !ended) {
      int c = take();
      if (c != END) {
        buffer[offset + count++] = (char) c;
      }
    }
    sinceLastValue += count;
    if (sinceLastValue > MOST_MEBIBYTES_IN_A_VALUE << 20) {
      fail("has a value or comment longer than " + MOST_MEBIBYTES_IN_A_VALUE + " MiB; split it");
    }
    if (fault != null) {
      throw fault;
    }
    return count == 0 ? END : count;
  }

  /** Leaves the file open, since it may be standard input. */
  @Override
  public void close() {}

  private int take() throws IOException {
    if ((atLineStart && takeSeparator()) || startsAnotherJsonObject()) {
      ended = true;
      return END;
    }
    int c = file.read();
    if (c == END) {
      ended = true;
      endOfFile = true;
      if (atLineStart) {
        return END;
      }
      // kubectl ends the last line, which shows in a block of text.
      c = '\n';
    }
    if (c == BYTE_ORDER_MARK && atLineStart) {
      fail("has a byte-order mark here, which kubectl reads as text; remove it");
    }
    clues.see((char) c, line);
    if (json != null) {
      json.see(c);
    }
    started = true;
    atLineStart = c == '\n';
    if (atLineStart || (c == '\r' && !peek(1).equals("\n"))) {
      line++;
      lineHasText = false;
    } else if (c == '\t' && (lineHasText || json != null)) {
      // kubectl takes a tab between tokens, and the parser does not. A tab inside a value becomes a
      // space too, which makes no difference to our rules.
      return ' ';
    } else if (c != ' ' && c != '\t' && c != '-') {
      lineHasText = true;
    }
    return c;
  }

  /** kubectl leaves a separator in the document if nothing comes before it. */
  private boolean takeSeparator() throws IOException {
    if (!peek(3).equals("---")) {
      return false;
    }
    separated = true;
    if (!SEPARATOR.matcher(peek(LOOKAHEAD)).lookingAt()) {
      fail("has text after ---, which kubectl refuses; move it to the next line, or indent it");
      return false;
    }
    if (!started) {
      return false;
    }
    int c;
    do {
      c = file.read();
    } while (c != '\n' && c != END);
    line++;
    return true;
  }

  /** kubectl reads JSON objects in a row, unless the file has turned out to be YAML. */
  private boolean startsAnotherJsonObject() throws IOException {
    return json != null && json.isComplete() && !separated && peek(1).equals("{");
  }

  private String peek(int length) throws IOException {
    StringBuilder text = new StringBuilder();
    file.mark(length + 1);
    for (int c = file.read(); c != END && text.length() < length; c = file.read()) {
      text.append((char) c);
    }
    file.reset();
    return text.toString();
  }

  private void fail(String message) {
    if (fault == null) {
      fault = new UnreadableDocument(line, message);
    }
  }

  /** Finds the end of a JSON object. */
  private static final class JsonNesting {
    private int depth;
    private boolean opened;
    private boolean inString;
    private boolean escaped;

    void see(int c) {
      if (inString) {
        inString = escaped || c != '"';
        escaped = !escaped && c == '\\';
      } else if (c == '"') {
        inString = true;
      } else if (c == '{' || c == '[') {
        opened = true;
        depth++;
      } else if (c == '}' || c == ']') {
        depth--;
      }
    }

    boolean isComplete() {
      return opened && depth == 0;
    }
  }
}
