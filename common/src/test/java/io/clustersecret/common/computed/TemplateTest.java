package io.clustersecret.common.computed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import com.sun.management.ThreadMXBean;
import io.clustersecret.common.text.Json;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

class TemplateTest {
  private static final int SEEDS = 2000;

  /** What could be taken for syntax, and text of every width. */
  private static final List<String> PIECES =
      List.of(
          "$(",
          "$$(",
          ")",
          "$",
          "|",
          " ",
          "a",
          "b",
          "$(a)",
          "$(b | url)",
          "%",
          "%41",
          "+",
          "/",
          "@",
          ":",
          "\"",
          "\\",
          "\\u0041",
          "\n",
          "\r",
          "\t",
          "\0",
          "\u007f",
          "é",
          "€",
          "\u2028",
          "😀",
          "{{ .a }}",
          "${a}");

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          $(a)                     ; ` p w/é~ `        ; ` p w/é~ `
          $(a | url)               ; ` p w/é~+*`       ; %20p%20w%2F%C3%A9~%2B%2A
          $( a|trim|base64 )       ; `  token `        ; dG9rZW4=
          $(a | json)              ; say "hi" \\ é     ; "say \\"hi\\" \\\\ é"
          $$(a) costs $5, or $$    ; x                 ; $(a) costs $5, or $$
          {{ .a }} ${a} ($(a))     ; x                 ; {{ .a }} ${a} (x)
          """)
  void examples(String template, String value, String expected) throws ComputeException {
    assertThat(render(template, Map.of("a", value))).isEqualTo(expected);
  }

  @Test
  void aValueIsNeverReadAsATemplate() throws ComputeException {
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random = new Random(seed);
      String a = text(random);
      String b = text(random);
      String literal = text(random).replaceAll("\\$+$", "");

      assertThat(
              render("$(a)$(b)." + literal.replace("$(", "$$(") + "$(a)", Map.of("a", a, "b", b)))
          .as("seed %d", seed)
          .isEqualTo(a + b + "." + literal + a);
    }
  }

  @Test
  void urlAndJsonRoundTripAnyTextThroughOtherDecoders() throws Exception {
    for (int seed = 0; seed < SEEDS; seed++) {
      Map<String, String> values = Map.of("a", text(new Random(seed)));
      String value = values.get("a");

      URI url = new URI(render("db://$(a | url)@host/$(a | url)?$(a | url)", values));
      assertThat(List.of(url.getUserInfo(), url.getHost(), url.getPath(), url.getQuery()))
          .as("seed %d", seed)
          .containsExactly(value, "host", "/" + value, value);
      assertThat(URLDecoder.decode(url.getRawQuery(), UTF_8)).as("seed %d", seed).isEqualTo(value);
      // Not Jackson, whose escapes the function uses. JSON is a part of YAML 1.2.
      String json = render("$(a | json)", values);
      assertThat(
              new Load(LoadSettings.builder().build())
                  .loadFromString(json.replace("\u007f", "\\x7f")))
          .as("seed %d", seed)
          .isEqualTo(value);
      assertThat(Json.MAPPER.readTree(json).asText()).as("seed %d", seed).isEqualTo(value);
    }
  }

  @Test
  void urlTakesAnyBytesAndJsonOnlyText() throws ComputeException {
    Workspace binary = new Workspace(key -> new byte[] {(byte) 0xff, 0}, BundleContext.NONE);

    assertThat(parse("$(a | url)").compute(binary)).asString(UTF_8).isEqualTo("%FF%00");
    assertThatThrownBy(() -> parse("x $(a | json)").compute(binary))
        .hasMessage("the key \"a\" at character 3 is not UTF-8 text, so JSON cannot hold it");
  }

  /** Work is counted in bytes allocated, which no speed of the machine changes. */
  @Test
  void outputStopsAtTheLimitQuicklyHoweverTheInputIsBuilt() {
    var thread = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    int stopped = 0;
    for (int seed = 0; seed < 100; seed++) {
      Random random = new Random(seed);
      byte[] value = new byte[1 << (8 + random.nextInt(13))];
      Arrays.fill(value, (byte) " \0\"%a".charAt(random.nextInt(5)));
      String filters =
          random
              .ints(random.nextInt(9), 0, 4)
              .mapToObj(i -> "|" + List.of(Filter.values()).get(i).word())
              .collect(Collectors.joining());
      Template template = parse(("$(a" + filters + ")").repeat(1000));
      Workspace workspace = new Workspace(key -> value, BundleContext.NONE);
      long before = thread.getCurrentThreadAllocatedBytes();

      long made = 0;
      try {
        for (int i = 0; i < 100; i++) {
          made += workspace.compute("computed", template).length;
        }
      } catch (ComputeException e) {
        stopped++;
      }

      assertThat(made).as("seed %d", seed).isLessThanOrEqualTo(1 << 20);
      assertThat(thread.getCurrentThreadAllocatedBytes() - before)
          .as("seed %d", seed)
          .isLessThan(150 << 20);
    }
    assertThat(stopped).isGreaterThan(90);
  }

  @Test
  void exactlyAMebibyteFits() throws ComputeException {
    Map<String, String> values = Map.of("a", "x".repeat(1 << 19));

    assertThat(render("$(a)$(a)", values).length()).isEqualTo(1 << 20);
    assertThatThrownBy(() -> render("$(a)$(a).", values))
        .hasMessageContaining("more than 1048576 bytes");
  }

  @Test
  void noComplaintQuotesTheTemplate() {
    List<String> complaints = new ArrayList<>();
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random = new Random(seed);
      TemplateParser.parse("field", text(random) + "hunter2!" + text(random), complaints::add);
    }

    assertThat(complaints)
        .isNotEmpty()
        .noneMatch(complaint -> complaint.contains("hunter2"))
        .allMatch(complaint -> complaint.matches(".* at (character|line) \\d.*"));
  }

  private static String text(Random random) {
    return random
        .ints(random.nextInt(12), 0, PIECES.size())
        .mapToObj(PIECES::get)
        .collect(Collectors.joining());
  }

  private static Template parse(String text) {
    return TemplateParser.parse("field", text, complaint -> fail(complaint));
  }

  private static String render(String template, Map<String, String> values)
      throws ComputeException {
    return new String(
        parse(template)
            .compute(new Workspace(key -> values.get(key).getBytes(UTF_8), BundleContext.NONE)),
        UTF_8);
  }
}
