package io.clustersecret.cli.migrate;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/**
 * The namespaces that get a copy.
 *
 * @param terms a namespace must meet one of them
 * @param avoided patterns that it must not match
 */
record ReplicatedNamespaces(List<SelectionTerm> terms, List<String> avoided) {
  ReplicatedNamespaces without(Collection<String> namespaces) {
    return new ReplicatedNamespaces(
        terms,
        Stream.concat(avoided.stream(), namespaces.stream().map(name -> name + "$")).toList());
  }

  /** Whether no namespace could ever be selected. */
  boolean isNowhere() {
    return terms.stream().allMatch(SelectionTerm::isEmpty);
  }

  void write(ObjectNode manifest) {
    SelectionTerm.write(terms, manifest);
    avoided.forEach(pattern -> manifest.withArrayProperty("avoidNamespaces").add(pattern));
  }
}
