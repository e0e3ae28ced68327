package io.clustersecret.e2e.model;

import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What the user has asked for, from the world's last settling until some change. The controller may
 * lag, so it can be acting on any of these states.
 */
record Past(List<State> states) {
  boolean ever(Predicate<State> condition) {
    return states.stream().anyMatch(condition);
  }

  boolean always(Predicate<State> condition) {
    return states.stream().allMatch(condition);
  }

  Stream<Spec> specs(String name) {
    return states.stream().flatMap(state -> state.spec(name).stream()).distinct();
  }

  /** Each set of tags that the namespace has had. */
  Stream<State.Tags> tags(String namespace) {
    return states.stream().flatMap(state -> Stream.ofNullable(state.namespaces().get(namespace)));
  }

  /** The namespaces that have passed the test at some time. */
  List<String> everNamespaces(BiPredicate<String, State.Tags> test) {
    return states.stream()
        .flatMap(state -> state.namespaces().keySet().stream())
        .distinct()
        .filter(name -> tags(name).anyMatch(tags -> test.test(name, tags)))
        .toList();
  }

  /** The namespaces that have existed and passed the test all the time. */
  List<String> lastingNamespaces(BiPredicate<String, State.Tags> test) {
    return states.get(0).namespaces().keySet().stream()
        .filter(name -> always(state -> state.namespaces().containsKey(name)))
        .filter(name -> tags(name).allMatch(tags -> test.test(name, tags)))
        .toList();
  }

  State now() {
    return states.get(states.size() - 1);
  }
}
