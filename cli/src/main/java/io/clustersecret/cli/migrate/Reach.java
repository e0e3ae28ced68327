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
record Reach(List<Term> terms, List<String> avoided) {
  Reach without(Collection<String> namespaces) {
    return new Reach(
        terms,
        Stream.concat(avoided.stream(), namespaces.stream().map(name -> name + "$")).toList());
  }

  /** Whether no namespace could ever be selected. */
  boolean isNowhere() {
    return terms.stream().allMatch(Term::isEmpty);
  }

  void write(ObjectNode manifest) {
    Term.write(terms, manifest);
    avoided.forEach(pattern -> manifest.withArrayProperty("avoidNamespaces").add(pattern));
  }
}
