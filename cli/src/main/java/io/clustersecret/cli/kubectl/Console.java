package io.clustersecret.cli.kubectl;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.clustersecret.common.text.Json;
import io.clustersecret.common.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.List;

/**
 * Where the plugin prints. Each line passes through here, so that no text from a file or a cluster
 * can steer the terminal.
 *
 * @param terminal whether {@code out} is a terminal
 */
public record Console(
    InputStream in, PrintWriter out, PrintWriter err, boolean terminal, boolean colour) {
  private static final String CLEAR_LINE = "\r\u001b[K";
  private static final String WRAP_OFF = "\u001b[?7l";
  private static final String WRAP_ON = "\u001b[?7h";
  private static final String RED = "\u001b[31m";
  private static final String PLAIN = "\u001b[0m";

  /**
   * The launcher script says whether standard output is a terminal, because Java cannot test that
   * stream alone.
   */
  public static Console ofProcess() {
    boolean terminal = Boolean.getBoolean("clustersecret.terminal");
    return new Console(
        System.in,
        new PrintWriter(System.out, true, UTF_8),
        new PrintWriter(System.err, true, UTF_8),
        terminal,
        terminal && System.getenv().getOrDefault("NO_COLOR", "").isEmpty());
  }

  public void print(String line) {
    out.println(Text.oneLine(line));
  }

  public void printFailure(String line) {
    out.println(colour ? RED + Text.oneLine(line) + PLAIN : Text.oneLine(line));
  }

  /** Prints to standard error, which takes everything but the command's result. */
  public void note(String line) {
    err.println(Text.oneLine(line));
  }

  /** Like {@link #note}, but leaves the cursor on the line. */
  public void prompt(String question) {
    err.print(Text.oneLine(question));
    err.flush();
  }

  public void printJson(Object value) throws IOException {
    out.println(Json.MAPPER.writerWithDefaultPrettyPrinter().writeValueAsString(value));
  }

  /** The first row is the heading. */
  public void printTable(List<List<String>> rows) {
    int[] widths = new int[rows.get(0).size()];
    for (List<String> row : rows) {
      Arrays.setAll(widths, i -> Math.max(widths[i], row.get(i).length()));
    }
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int i = 0; i < widths.length; i++) {
        line.append(row.get(i)).append(" ".repeat(widths[i] + 3 - row.get(i).length()));
      }
      print(line.toString().stripTrailing());
    }
  }

  /** For a terminal: replaces the present line, and cuts what does not fit. */
  public void redraw(String line) {
    out.print(CLEAR_LINE + WRAP_OFF + Text.oneLine(line) + WRAP_ON);
    out.flush();
  }
}
