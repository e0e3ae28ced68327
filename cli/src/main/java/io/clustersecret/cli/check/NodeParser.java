package io.clustersecret.cli.check;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.common.Anchor;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.parser.Parser;
import org.snakeyaml.engine.v2.parser.ParserImpl;
import org.snakeyaml.engine.v2.scanner.StreamReader;

/** Parses one document. It hands on the items of a List one by one, and keeps none of them. */
final class NodeParser {
  /** Far more than an object that the API server would take. */
  private static final int MOST_CHARACTERS = 16 << 20;

  private static final int MOST_RECURSION = 500;
  private static final String OPEN_QUOTE = "a quote is not closed";

  /**
   * The buffer is large because the parser copies all that it has read of a long value at each
   * refill.
   */
  private static final LoadSettings SETTINGS =
      LoadSettings.builder().setCodePointLimit(Integer.MAX_VALUE).setBufferSize(64 << 10).build();

  /**
   * Maps the start of a parser's message to our own message, because the parser's can quote a
   * value.
   */
  private static final Map<String, String> CAUSES =
      Map.of(
          "found character '\\t", "a tab cannot indent; use spaces",
          "found character", "a value cannot start with this character; put it in quotes",
          "mapping values are not allowed",
              "a colon is out of place; check the indentation, or put the value in quotes",
          "could not find expected ':'", "the line before has no colon after its key",
          "found unexpected end of stream", OPEN_QUOTE,
          "found unknown escape",
              "a backslash in double quotes starts an escape; use single quotes");

  private final DocumentText text;
  private final Parser events;
  private final BiConsumer<YamlNode, YamlNode> items;
  private final Map<Anchor, YamlNode> anchors = new HashMap<>();
  private int line;
  private int values;
  private long characters;

  /**
   * @param items takes the root as far as it has been read, and one item of it. The root is a list,
   *     or a map with {@code items}.
   */
  NodeParser(DocumentText text, BiConsumer<YamlNode, YamlNode> items) {
    this.text = text;
    this.items = items;
    events = new ParserImpl(SETTINGS, new StreamReader(SETTINGS, text));
    line = text.firstLine();
  }

  /** The document's value; null if it has none. Like kubectl, it stops at the end of that value. */
  @Nullable YamlNode parse() throws IOException {
    try {
      next();
      if (next().getEventId() == Event.ID.StreamEnd) {
        return null;
      }
      YamlNode root = value(0, null);
      return root instanceof YamlNode.Scalar scalar && scalar.value().isNull() ? null : root;
    } catch (MarkedYamlEngineException e) {
      String cause =
          CAUSES.keySet().stream()
              .filter(String.valueOf(e.getProblem())::startsWith)
              .max(Comparator.comparing(String::length))
              .map(CAUSES::get)
              .orElse("check the indentation, the quotes and the brackets here and just above");
      // An open quote, or a template's action on a line of its own, is noticed only further down.
      int start = lineOf(e.getContextMark());
      boolean atStart = cause.equals(OPEN_QUOTE) || text.clues().hasAction(start);
      throw new UnreadableDocument(
          atStart ? start : lineOf(e.getProblemMark()), "is not valid YAML or JSON: " + cause);
    } catch (YamlEngineException e) {
      if (e.getCause() instanceof IOException cause) {
        throw cause;
      }
      throw new UnreadableDocument(
          text.firstLine(),
          "is not YAML or JSON text; save it as UTF-8, without control characters");
    }
  }

  /** The line on which parsing stopped. */
  int line() {
    return line;
  }

  /**
   * If {@code list} is given and the value is a sequence, its items are handed on as the list's.
   */
  private YamlNode value(int level, @Nullable YamlNode list) {
    NodeEvent event = (NodeEvent) next();
    int start = line;
    if (level > MOST_RECURSION) {
      throw new UnreadableDocument(start, "is nested too deeply to read");
    }
    values++;
    if (event instanceof AliasEvent alias) {
      YamlNode anchored = anchors.get(alias.getAlias());
      if (anchored == null) {
        throw new UnreadableDocument(
            start,
            "is not valid YAML or JSON: a value that starts with * names an anchor; put it in quotes");
      }
      return anchored;
    }
    // An alias inside its own anchor would expand without end.
    event.getAnchor().ifPresent(anchor -> anchors.put(anchor, tooComplex()));
    YamlNode node;
    if (event instanceof ScalarEvent scalar) {
      characters += scalar.getValue().length();
      node = Scalars.of(scalar, start);
    } else if (event.getEventId() == Event.ID.MappingStart) {
      node = mapping(level, ((CollectionStartEvent) event).isFlow());
    } else {
      node = sequence(level, list);
    }
    event.getAnchor().ifPresent(anchor -> anchors.put(anchor, node));
    return node;
  }

  private YamlNode sequence(int level, @Nullable YamlNode list) {
    YamlNode.Sequence sequence = new YamlNode.Sequence(line, new ArrayList<>());
    YamlNode owner = level == 0 ? sequence : list;
    while (!events.checkEvent(Event.ID.SequenceEnd)) {
      if (owner != null) {
        items.accept(owner, value(level + 1, null));
        values = 0;
        characters = 0;
      } else {
        YamlNode item = value(level + 1, null);
        if (!isFull()) {
          sequence.items().add(item);
        }
      }
    }
    next();
    return isFull() ? tooComplex() : sequence;
  }

  private YamlNode mapping(int level, boolean flow) {
    Map<String, YamlNode.Entry> entries = new LinkedHashMap<>();
    YamlNode mapping = new YamlNode.Mapping(line, flow, entries);
    while (!events.checkEvent(Event.ID.MappingEnd)) {
      boolean merges =
          events.peekEvent() instanceof ScalarEvent key
              && key.isPlain()
              && key.getValue().equals("<<");
      YamlNode key = value(level + 1, null);
      String name = key instanceof YamlNode.Scalar scalar ? scalar.value().asText(null) : null;
      YamlNode value = value(level + 1, level == 0 && "items".equals(name) ? mapping : null);
      if (name == null) {
        addFault(
            entries,
            new YamlNode.Faulty(
                key.line(), "has a key that is not text; if this is a template, render it first"));
      } else if (merges) {
        merge(value, key.line(), entries);
      } else if (!isFull() || name.equals("apiVersion") || name.equals("kind")) {
        entries.put(name, new YamlNode.Entry(key.line(), value));
      }
    }
    next();
    if (isFull()) {
      addFault(entries, tooComplex());
    }
    return mapping;
  }

  /** In kubectl a merge replaces the keys above it, and the first of several maps wins. */
  private void merge(YamlNode value, int keyLine, Map<String, YamlNode.Entry> entries) {
    List<YamlNode> maps =
        new ArrayList<>(value instanceof YamlNode.Sequence list ? list.items() : List.of(value));
    Collections.reverse(maps);
    for (YamlNode each : maps) {
      if (!(each instanceof YamlNode.Mapping map)) {
        addFault(entries, new YamlNode.Faulty(keyLine, "has a << that merges no map"));
      } else if (!isFull()) {
        values += map.entries().size();
        entries.putAll(map.entries());
      }
    }
  }

  /** The map keeps its other entries, which tell whether it is a ClusterSecret. */
  private static void addFault(Map<String, YamlNode.Entry> entries, YamlNode fault) {
    entries.putIfAbsent("\0", new YamlNode.Entry(fault.line(), fault));
  }

  /** Whether the object is past its limits, so that no more of it is kept. Keys count as values. */
  private boolean isFull() {
    return values > 2 * Document.MOST_VALUES || characters > MOST_CHARACTERS;
  }

  private YamlNode tooComplex() {
    return new YamlNode.Faulty(text.firstLine(), Document.TOO_COMPLEX);
  }

  private Event next() {
    Event event = events.next();
    text.valueEnded();
    line = lineOf(event.getStartMark());
    return event;
  }

  private int lineOf(Optional<Mark> mark) {
    return mark.map(at -> text.firstLine() + at.getLine()).orElse(line);
  }
}
