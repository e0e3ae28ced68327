package io.clustersecret.cli.check;

import com.fasterxml.jackson.databind.node.TextNode;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Finds the ClusterSecrets in a file of YAML or JSON, and holds one object at a time. */
final class Documents {
  private static final int MOST_FAULTS = 10;
  private static final String NO_OBJECT =
      "is not a Kubernetes object, which is a map with apiVersion and kind";

  private final DocumentText text;
  private final Consumer<Document> clusterSecrets;
  private final List<UnreadableDocument> faults = new ArrayList<>();
  private boolean holdsClusterSecret;
  private boolean failsAtAnAction;
  private boolean hidesAKind;

  private Documents(DocumentText text, Consumer<Document> clusterSecrets) {
    this.text = text;
    this.clusterSecrets = clusterSecrets;
  }

  /** Hands on each ClusterSecret that can be read. The result tells of the rest of the file. */
  static Documents read(InputStream file, Consumer<Document> clusterSecrets) throws IOException {
    Documents documents = new Documents(new DocumentText(file), clusterSecrets);
    while (documents.text.nextDocument()) {
      documents.readDocument();
    }
    return documents;
  }

  boolean hasText() {
    return text.clues().hasText();
  }

  /** Why the first few documents that cannot be read cannot. */
  List<UnreadableDocument> faults() {
    return faults;
  }

  /** Whether SOPS has encrypted an object's kind, so that it may be a ClusterSecret. */
  boolean hidesAKind() {
    return hidesAKind;
  }

  /**
   * Why the faults are no errors in a file that was only found in a directory; empty if they are,
   * or if there are none. kubectl stops at a fault, so one matters anywhere in a file with a
   * ClusterSecret.
   */
  Optional<String> excuse(boolean inChart) {
    if (faults.isEmpty()) {
      return Optional.empty();
    }
    if (failsAtAnAction || (inChart && text.clues().hasBraces())) {
      return Optional.of(
          holdsClusterSecret
              ? "a template of a ClusterSecret; render it, and pipe it to check -f -"
              : "a template that names no ClusterSecret");
    }
    if (holdsClusterSecret) {
      return Optional.empty();
    }
    return Optional.of(
        faults.get(0).wellFormed
            ? "not a Kubernetes object"
            : "not valid YAML or JSON, and names no ClusterSecret");
  }

  private void readDocument() throws IOException {
    NodeParser parser = new NodeParser(text, this::readItem);
    YamlNode root = null;
    UnreadableDocument fault = null;
    try {
      root = parser.parse();
    } catch (UnreadableDocument e) {
      fault = e;
    }
    UnreadableDocument ofText = text.finishDocument();
    fault = fault != null ? fault : ofText;
    int mention = text.clues().lastMention();
    if (fault == null && root instanceof YamlNode.Mapping map) {
      readRoot(map);
      if (mention <= parser.line()) {
        return;
      }
      fault =
          new UnreadableDocument(
              mention,
              "kubectl would ignore this, since the document ended above; put --- before it");
    } else if (fault == null && root != null) {
      fault = new UnreadableDocument(root.line(), NO_OBJECT, true);
    }
    if (fault != null) {
      // An array may only point at our kind, as kustomize's do. Its items have told.
      holdsClusterSecret |= mention >= text.firstLine() && !(root instanceof YamlNode.Sequence);
      add(fault);
    }
  }

  private void readRoot(YamlNode.Mapping root) {
    // The parser has handed on the items already, unless an alias gave them.
    root.list("items").forEach(item -> readItem(root, item));
    boolean isList =
        root.field("items") instanceof YamlNode.Sequence && root.text("kind").endsWith("List");
    if (!isList) {
      readObject(root);
    }
  }

  private void readItem(YamlNode list, YamlNode item) {
    if (list instanceof YamlNode.Sequence) {
      holdsClusterSecret |= item.isClusterSecret() && item.field("metadata") != null;
    } else if (item instanceof YamlNode.Mapping map
        && list.isClusterSecret()
        && item.field("apiVersion") == null
        && item.field("kind") == null) {
      // kubectl gives the items of a ClusterSecretList their type.
      Map<String, YamlNode.Entry> entries = new LinkedHashMap<>(map.entries());
      entries.put("apiVersion", entry(item.line(), list.text("apiVersion")));
      entries.put("kind", entry(item.line(), "ClusterSecret"));
      readObject(new YamlNode.Mapping(map.line(), map.flow(), entries));
    } else {
      readObject(item);
    }
  }

  private void readObject(YamlNode object) {
    hidesAKind |= Placeholder.in(object.text("kind"), false) == Placeholder.ENCRYPTED;
    if (object.isClusterSecret()) {
      holdsClusterSecret = true;
      try {
        clusterSecrets.accept(new Document(object));
      } catch (UnreadableDocument e) {
        add(e);
      }
    }
  }

  private void add(UnreadableDocument fault) {
    failsAtAnAction |= text.clues().hasAction(fault.line);
    if (faults.size() < MOST_FAULTS) {
      faults.add(fault);
    }
  }

  private static YamlNode.Entry entry(int line, String value) {
    return new YamlNode.Entry(line, new YamlNode.Scalar(line, TextNode.valueOf(value)));
  }
}
