package io.clustersecret.e2e.model;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Judges one change of a Secret that no user made. A controller may lag, so a change is right if
 * something that the user asked for since the world last settled calls for it.
 *
 * @param past the states from that settling until the change
 * @param copies for each place, the ClusterSecrets that have had a copy there in that time
 */
record Invariants(List<State> past, Map<Place, Set<String>> copies) {

  /** What is wrong with this create or update, if anything. {@code before} is null for a create. */
  Optional<String> judgeWrite(Stored before, Stored after) {
    String owner = after.owner();
    boolean own = before != null && after.isCopy() && before.owner().equals(owner);
    if (before != null && !own && !mayTake(owner, before)) {
      return Optional.of("a foreign Secret, a source or another's copy was changed");
    }
    if (before != null
        && before.labels().containsKey(Stored.VISITOR)
        && !after.labels().containsKey(Stored.VISITOR)) {
      return Optional.of("somebody else's label was removed");
    }
    if (specs(owner).noneMatch(spec -> spec.orphans() == after.controller().isEmpty())) {
      return Optional.of("the ownerReference follows no deletionPolicy that was asked for");
    }
    if (own && before.content().equals(after.content()) && before.labels().equals(after.labels())) {
      return Optional.empty();
    }
    if (!ever(state -> state.selects(owner, after.place().namespace()))) {
      return Optional.of("a namespace that was not selected got a copy");
    }
    return writers(owner, after.place()).flatMap(this::contents).anyMatch(after.content()::equals)
        ? Optional.empty()
        : Optional.of("a copy got something that was not wanted there");
  }

  Optional<String> judgeDeletion(Stored deleted) {
    boolean replaced =
        past.stream()
            .flatMap(state -> state.specs().keySet().stream())
            .anyMatch(taker -> mayTake(taker, deleted) && mustRecreate(taker, deleted));
    if (replaced || ever(state -> state.terminated().contains(deleted.place().namespace()))) {
      return Optional.empty();
    }
    if (!deleted.isCopy()) {
      return Optional.of("a foreign Secret or a source was deleted");
    }
    return wasCollectable(deleted) || wasUnwanted(deleted) || mustRecreate(deleted.owner(), deleted)
        ? Optional.empty()
        : Optional.of("a copy that stayed wanted was deleted");
  }

  private boolean mayTake(String taker, Stored secret) {
    return ever(state -> state.selects(taker, secret.place().namespace()))
        && writers(taker, secret.place())
            .anyMatch(
                spec ->
                    mayBeInRing(taker, secret)
                        || ever(
                            state ->
                                state.spec(taker).isPresent() && secret.yieldsTo(spec, state)));
  }

  /** Whether the Secret is another's copy under an old name, and the taker held one of its own. */
  private boolean mayBeInRing(String taker, Stored secret) {
    String namespace = secret.place().namespace();
    return secret.isCopy()
        && ever(state -> state.selects(secret.owner(), namespace))
        && specs(secret.owner())
            .filter(
                holder -> !holder.suspended() && !holder.targetName().equals(secret.place().name()))
            .map(holder -> copies.getOrDefault(new Place(namespace, holder.targetName()), Set.of()))
            .anyMatch(owners -> owners.stream().anyMatch(owner -> !owner.equals(secret.owner())))
        && copies.entrySet().stream()
            .anyMatch(
                copy ->
                    copy.getKey().namespace().equals(namespace)
                        && !copy.getKey().equals(secret.place())
                        && copy.getValue().contains(taker));
  }

  private boolean mustRecreate(String clusterSecret, Stored secret) {
    return writers(clusterSecret, secret.place())
        .flatMap(this::contents)
        .anyMatch(secret.content()::cannotBecome);
  }

  private boolean wasCollectable(Stored copy) {
    String owner = copy.owner();
    return copy.controller().isPresent()
        && past.stream()
            .dropWhile(state -> state.spec(owner).isEmpty())
            .anyMatch(state -> state.spec(owner).isEmpty() && !state.orphaned().contains(owner));
  }

  private boolean wasUnwanted(Stored copy) {
    String owner = copy.owner();
    String namespace = copy.place().namespace();
    boolean deselected =
        ever(
            state ->
                state.spec(owner).isPresent()
                    && state.namespaces().containsKey(namespace)
                    && !state.selects(owner, namespace));
    return specs(owner)
        .filter(spec -> !spec.suspended())
        .anyMatch(
            spec -> {
              Place target = new Place(namespace, spec.targetName());
              boolean superseded =
                  !target.equals(copy.place())
                      && copies.getOrDefault(target, Set.of()).contains(owner);
              return deselected || superseded || ever(spec::revokes);
            });
  }

  private Stream<Spec> writers(String name, Place place) {
    return specs(name).filter(spec -> !spec.suspended() && spec.targetName().equals(place.name()));
  }

  private Stream<Spec> specs(String name) {
    return past.stream().flatMap(state -> state.spec(name).stream());
  }

  private Stream<Content> contents(Spec spec) {
    return past.stream().flatMap(state -> spec.content(state).stream());
  }

  private boolean ever(Predicate<State> condition) {
    return past.stream().anyMatch(condition);
  }
}
