package io.clustersecret.controller.trust;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.computed.Bundle;
import io.clustersecret.common.computed.KeyUse;
import io.clustersecret.common.model.Interner;
import io.clustersecret.common.pki.Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The certificates in a ClusterSecret's newest bundles. No I/O.
 *
 * @param retaining the keys whose recipe has {@code retain}
 * @param from for each key, its inputs
 * @param undone whether an undo has taken back the bundles of these inputs
 */
record Anchors(
    Set<String> retaining,
    Map<String, Set<String>> from,
    Map<Certificate, Entry> entries,
    boolean undone) {
  static final Anchors NONE = new Anchors(Set.of(), Map.of(), Map.of(), false);

  /** Spelt as it is stored. */
  enum State {
    /** Some namespace or consumer may lack it. */
    Offered,
    Delivered,
    /** An undo took it back, so it is not retained. */
    Undone
  }

  /**
   * Where one certificate is.
   *
   * @param inputOf the keys whose inputs have it
   * @param leftAt for each key that retains it, when it left the inputs
   */
  record Entry(State state, Set<String> inputOf, Map<String, Instant> leftAt) {
    private static final Entry NEW = new Entry(State.Offered, Set.of(), Map.of());

    Entry in(State next) {
      return new Entry(next, inputOf, leftAt);
    }

    boolean isInAny(Set<String> keys) {
      return keys.stream().anyMatch(key -> inputOf.contains(key) || leftAt.containsKey(key));
    }
  }

  Set<Certificate> all() {
    return entries.keySet();
  }

  /** Those that stay whatever is needed. */
  Set<Certificate> inInputs() {
    return where((certificate, entry) -> !entry.inputOf().isEmpty() && entry.leftAt().isEmpty());
  }

  Set<Certificate> retained() {
    return where((certificate, entry) -> !entry.leftAt().isEmpty());
  }

  /** Those on which a new leaf may rest. */
  Set<Certificate> delivered() {
    return where(
        (certificate, entry) -> entry.state() == State.Delivered && entry.isInAny(retaining));
  }

  /**
   * For each key, what its next value holds whatever the inputs are. That includes the present
   * inputs, since they may just have changed.
   */
  Map<String, Set<Certificate>> toKeep(
      Map<String, Bundle> recipes, Predicate<Certificate> outlasts, Instant now) {
    Map<String, Set<Certificate>> kept = new HashMap<>();
    recipes.forEach(
        (key, recipe) -> {
          String earlier = predecessorOf(key, recipe);
          Duration retain = Objects.requireNonNullElse(recipe.retain(), Duration.ZERO);
          kept.put(
              key,
              where(
                  (certificate, entry) -> {
                    if (!entry.isInAny(Set.of(earlier))) {
                      return false;
                    }
                    if (!recipe.admits(certificate, now)) {
                      // To drop it would change the data, and so start the undone inputs again.
                      return undone;
                    }
                    Instant left = entry.leftAt().get(earlier);
                    return !retain.isZero()
                        && entry.state() != State.Undone
                        && (left == null
                            || now.isBefore(left.plus(retain))
                            || outlasts.test(certificate));
                  }));
        });
    return kept;
  }

  /** The certificates of the bundles that were made from these inputs, with these kept. */
  Anchors after(
      Map<String, Bundle> recipes,
      Map<String, Set<Certificate>> inputs,
      Map<String, Set<Certificate>> kept,
      Instant now) {
    Map<Certificate, Entry> next = new HashMap<>();
    inputs.forEach(
        (key, given) -> {
          Set<Certificate> held = new HashSet<>(given);
          held.addAll(kept.getOrDefault(key, Set.of()));
          for (Certificate certificate : held) {
            Entry before = entries.getOrDefault(certificate, Entry.NEW);
            Entry entry =
                next.computeIfAbsent(
                    Interner.intern(certificate),
                    unused -> new Entry(before.state(), new HashSet<>(), new HashMap<>()));
            if (given.contains(certificate)) {
              entry.inputOf().add(key);
            } else {
              entry
                  .leftAt()
                  .put(
                      key,
                      before
                          .leftAt()
                          .getOrDefault(predecessorOf(key, requireNonNull(recipes.get(key))), now));
            }
          }
        });
    next.replaceAll(
        (certificate, entry) ->
            new Entry(entry.state(), Set.copyOf(entry.inputOf()), Map.copyOf(entry.leftAt())));
    Set<String> keys = new HashSet<>(recipes.keySet());
    keys.removeIf(key -> requireNonNull(recipes.get(key)).retain() == null);
    Map<String, Set<String>> uses = new HashMap<>();
    recipes.forEach((key, recipe) -> uses.put(key, inputsOf(recipe)));
    Anchors after = new Anchors(Set.copyOf(keys), Map.copyOf(uses), next, undone);
    return after.validInputs(now).equals(validInputs(now)) ? after : after.withUndone(false);
  }

  /** Every namespace and consumer has these. */
  Anchors delivering(Set<Certificate> held) {
    return moving(held::contains, State.Delivered).withUndone(false);
  }

  /** The namespaces go back to a revision with these certificates. */
  Anchors undoing(Set<Certificate> older) {
    Anchors lacking = moving(certificate -> !older.contains(certificate), State.Offered);
    // To drop a retained one changes the data, which would start the undone inputs again.
    boolean inputsUndone = !older.containsAll(inInputs());
    Set<Certificate> retained = retained();
    return lacking
        .moving(
            certificate ->
                !older.contains(certificate) && !(inputsUndone && retained.contains(certificate)),
            State.Undone)
        .withUndone(true);
  }

  /** When {@code retain} is over for this retained certificate in every key. */
  Instant until(Certificate certificate, Map<String, Bundle> recipes) {
    return ends(certificate, recipes).max(Comparator.naturalOrder()).orElseThrow();
  }

  /** When {@code retain} is over for it in each key that retains it. */
  Stream<Instant> ends(Certificate certificate, Map<String, Bundle> recipes) {
    return requireNonNull(entries.get(certificate)).leftAt().entrySet().stream()
        .map(
            left ->
                left.getValue()
                    .plus(
                        Optional.ofNullable(recipes.get(left.getKey()))
                            .map(Bundle::retain)
                            .orElse(Duration.ZERO)));
  }

  /** A key that is new, or renamed, goes on from one with the same inputs. */
  private String predecessorOf(String key, Bundle recipe) {
    return from.containsKey(key)
        ? key
        : from.keySet().stream()
            .filter(other -> inputsOf(recipe).equals(from.get(other)))
            .min(Comparator.naturalOrder())
            .orElse(key);
  }

  private static Set<String> inputsOf(Bundle recipe) {
    return recipe.uses().stream().map(KeyUse::key).collect(Collectors.toUnmodifiableSet());
  }

  private Set<Certificate> validInputs(Instant now) {
    return where(
        (certificate, entry) -> !entry.inputOf().isEmpty() && now.isBefore(certificate.end()));
  }

  private Anchors withUndone(boolean next) {
    return new Anchors(retaining, from, entries, next);
  }

  private Anchors moving(Predicate<Certificate> which, State state) {
    Map<Certificate, Entry> next = new HashMap<>(entries);
    next.replaceAll((certificate, entry) -> which.test(certificate) ? entry.in(state) : entry);
    return new Anchors(retaining, from, next, undone);
  }

  private Set<Certificate> where(BiPredicate<Certificate, Entry> test) {
    return entries.entrySet().stream()
        .filter(each -> test.test(each.getKey(), each.getValue()))
        .map(Map.Entry::getKey)
        .collect(Collectors.toSet());
  }
}
