package io.clustersecret.e2e.model;

import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Judges one change of a Secret or a ConfigMap that no user made. A controller may lag, so a change
 * is right if something that the user asked for since the world last settled calls for it.
 *
 * @param revisions the values of the stored revisions that may still go out
 */
record Invariants(Past past, Sightings seen, Collection<Map<String, String>> revisions) {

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
    if (past.specs(owner).noneMatch(spec -> spec.orphans() == after.controller().isEmpty())) {
      return Optional.of("the ownerReference follows no deletionPolicy that was asked for");
    }
    if (own && before.content().equals(after.content()) && before.labels().equals(after.labels())) {
      return Optional.empty();
    }
    if (!past.ever(state -> state.selects(owner, after.place().namespace()))) {
      return Optional.of("a namespace that was not selected got a copy");
    }
    if (own && isBlank(after.values()) && !isBlank(before.values()) && wasSoundThroughout(owner)) {
      return Optional.of("a blank password replaced a sound one");
    }
    return writers(owner, after.place()).flatMap(this::contents).anyMatch(after.content()::equals)
        ? Optional.empty()
        : Optional.of("a copy got something that was not wanted there");
  }

  Optional<String> judgeNewRevision(Stored revision) {
    return past.specs(revision.revisionOf())
            .flatMap(this::fromSources)
            .map(Content::values)
            .anyMatch(revision.content().values()::equals)
        ? Optional.empty()
        : Optional.of("a revision holds something that was not wanted");
  }

  Optional<String> judgeDeletion(Stored deleted) {
    boolean replaced =
        past.states().stream()
            .flatMap(state -> state.specs().keySet().stream())
            .anyMatch(taker -> mayTake(taker, deleted) && mustRecreate(taker, deleted));
    if (replaced || past.ever(state -> state.terminated().contains(deleted.place().namespace()))) {
      return Optional.empty();
    }
    if (!deleted.isCopy()) {
      return Optional.of("a foreign Secret or a source was deleted");
    }
    return wasCollectable(deleted) || wasUnwanted(deleted) || mustRecreate(deleted.owner(), deleted)
        ? Optional.empty()
        : Optional.of("a copy that stayed wanted was deleted");
  }

  /** Whether the record must have had a password, whichever changes the controller has seen. */
  private boolean wasSoundThroughout(String name) {
    Spec first = past.states().get(0).specs().get(name);
    return first != null
        && first.isActive()
        && !first.hasStages()
        && first.cluster().isEmpty()
        && past.always(
            state ->
                state
                    .spec(name)
                    .filter(spec -> spec.isValid() && spec.data().equals(first.data()))
                    .isPresent())
        && seen.sourceOf(first)
            .allMatch(source -> source.orElse(Map.of()).containsKey(Spec.PASSWORD))
        && seen.sourceOf(first)
            .limit(1)
            .anyMatch(
                source ->
                    first
                        .content(source)
                        .filter(content -> !isBlank(content.values()))
                        .isPresent());
  }

  private static boolean isBlank(Map<String, String> values) {
    return values.getOrDefault(Spec.PASSWORD, "none").isBlank();
  }

  private boolean mayTake(String taker, Stored object) {
    boolean free = past.ever(state -> state.spec(taker).isPresent() && object.isFree(state));
    return past.ever(state -> state.selects(taker, object.place().namespace()))
        && writers(taker, object.place())
            .anyMatch(
                spec ->
                    mayBeInRing(taker, object)
                        || (free
                            && contents(spec).anyMatch(wanted -> object.yieldsTo(spec, wanted))));
  }

  /** Whether the object is another's copy under an old name, and the taker held one of its own. */
  private boolean mayBeInRing(String taker, Stored object) {
    String namespace = object.place().namespace();
    return object.isCopy()
        && past.ever(state -> state.selects(object.owner(), namespace))
        && past.specs(object.owner())
            .filter(holder -> holder.isActive() && !holder.targets(object.place()))
            .flatMap(holder -> seen.ownersAt(holder.targetIn(namespace)).stream())
            .anyMatch(owner -> !owner.equals(object.owner()))
        && seen.places().stream()
            .anyMatch(
                place ->
                    place.namespace().equals(namespace)
                        && !place.equals(object.place())
                        && seen.ownersAt(place).contains(taker));
  }

  private boolean mustRecreate(String clusterSecret, Stored object) {
    return writers(clusterSecret, object.place())
        .flatMap(this::contents)
        .anyMatch(object.content()::cannotBecome);
  }

  private boolean wasCollectable(Stored copy) {
    String owner = copy.owner();
    return copy.controller().isPresent()
        && past.states().stream()
            .dropWhile(state -> state.spec(owner).isEmpty())
            .anyMatch(state -> state.spec(owner).isEmpty() && !state.orphaned().contains(owner));
  }

  private boolean wasUnwanted(Stored copy) {
    String owner = copy.owner();
    String namespace = copy.place().namespace();
    boolean deselected =
        past.ever(
            state ->
                state.spec(owner).filter(Spec::isValid).isPresent()
                    && state.namespaces().containsKey(namespace)
                    && !state.selects(owner, namespace));
    return past.specs(owner)
        .filter(Spec::isActive)
        .anyMatch(
            spec -> {
              boolean superseded =
                  !spec.targets(copy.place())
                      && seen.ownersAt(spec.targetIn(namespace)).contains(owner);
              return deselected || superseded || seen.sourceOf(spec).anyMatch(spec::revokes);
            });
  }

  private Stream<Spec> writers(String name, Place place) {
    return past.specs(name).filter(spec -> spec.isActive() && spec.targets(place));
  }

  private Stream<Content> contents(Spec spec) {
    return spec.hasStages() ? revisions.stream().map(spec::holding) : fromSources(spec);
  }

  private Stream<Content> fromSources(Spec spec) {
    return seen.sourceOf(spec).flatMap(source -> spec.content(source).stream());
  }
}
