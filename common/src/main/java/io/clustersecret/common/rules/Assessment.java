package io.clustersecret.common.rules;

import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.Safeguards;
import io.clustersecret.common.model.Source;
import io.clustersecret.common.rules.Soundness.Grade;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** How sound some data is, and whether it is worse than the data before it. It holds no value. */
public final class Assessment {
  private static final String NO_CERTIFICATE =
      "holds no PEM certificate (no BEGIN CERTIFICATE line); give one";

  private final Safeguards safeguards;
  private final List<Source> sources;
  private final SortedMap<String, GradedValue> graded;
  private final boolean hasNoKeys;
  private final Instant time;
  private final @Nullable Instant changesAt;

  Assessment(
      ClusterSecret clusterSecret,
      SortedMap<String, GradedValue> graded,
      boolean hasNoKeys,
      Instant time,
      @Nullable Instant changesAt) {
    this.safeguards = clusterSecret.safeguards();
    this.sources = clusterSecret.sources();
    this.graded = graded;
    this.hasNoKeys = hasNoKeys;
    this.time = time;
    this.changesAt = changesAt;
  }

  /** When the next certificate that is not yet valid becomes so; null if there is none. */
  @Nullable Instant changesAt() {
    return changesAt;
  }

  /**
   * What to remember once the copies have this data. A certificate that has expired in the copies
   * keeps its date from {@code before}, so that a valid one is still expected there.
   */
  public Soundness soundness(@Nullable Soundness before) {
    SortedMap<String, Grade> grades = new TreeMap<>();
    SortedMap<String, Instant> validUntil = new TreeMap<>();
    graded.forEach(
        (name, value) -> {
          grades.put(name, value.grade());
          Instant end = value.end();
          if (end != null
              && (value.isInDate()
                  || (before != null && end.equals(before.validUntil().get(name))))) {
            validUntil.put(name, end);
          }
        });
    return new Soundness(grades, null, validUntil);
  }

  /** Each way in which this data is worse, except those that the safeguards allow. */
  public List<Problem> lossesSince(Soundness before) {
    List<String> gone =
        before.grades().entrySet().stream()
            .filter(was -> was.getValue() != Grade.Absent && !was.getKey().contains(":"))
            .map(Map.Entry::getKey)
            .filter(key -> !graded.containsKey(key) && !safeguards.allowsEmpty(key))
            .toList();
    List<Problem> problems = new ArrayList<>();
    graded.forEach((name, next) -> loss(name, next, before, gone).ifPresent(problems::add));
    if (problems.isEmpty()
        && hasNoKeys
        && (!gone.isEmpty() || (before.others() != null && !safeguards.allowsEmpty("*")))) {
      problems.add(noKeys(sources.size() == 1 ? sources.get(0) : null));
    }
    return problems.stream().distinct().toList();
  }

  private Optional<Problem> loss(
      String name, GradedValue next, Soundness before, List<String> gone) {
    boolean isSource = name.startsWith(Grader.SOURCE);
    Grade was = isSource ? before.grades().get(name) : before.gradeOf(name);
    if (was == null && name.startsWith(Grader.INPUT)) {
      was = before.gradeOf(next.key());
    }
    boolean mayBeEmpty = safeguards.allowsEmpty(next.key());
    String leftOut = next.flaws().get(Grade.Absent);
    if (leftOut != null) {
      return was == null || was == Grade.Absent || mayBeEmpty
          ? Optional.empty()
          : Optional.of(
              new Problem(
                  "computed[" + name + "]",
                  "would leave the copies, since "
                      + leftOut
                      + ". If that is meant, add the key to safeguards.allowEmpty"));
    }
    if (next.grade() == Grade.Absent) {
      // A new name that the source lacks, in place of one that it has, is most likely misspelt.
      boolean lost = was == null ? !gone.isEmpty() : was != Grade.Absent;
      return lost && !mayBeEmpty
          ? Optional.of(
              emptied(next, "is missing; add it to the source, or correct secretKeyRef.keys"))
          : Optional.empty();
    }
    if (was == null || was == Grade.Absent || was == Grade.Blank) {
      return Optional.empty();
    }
    if (next.grade() == Grade.Blank) {
      // A source that only overrode other layers' keys may be emptied.
      return mayBeEmpty || (isSource && gone.isEmpty())
          ? Optional.empty()
          : Optional.of(
              isSource
                  ? noKeys(next.origin())
                  : emptied(next, "is empty, and had a value; give it one"));
    }
    if (was == Grade.Credential) {
      boolean lost =
          next.grade() != Grade.Credential && (!isSource || next.key().equals(DockerConfig.KEY));
      return lost && !mayBeEmpty
          ? Optional.of(emptied(next, "has no registry's credential, and had one; give one"))
          : Optional.empty();
    }
    return safeguards.validCertificate() == Safeguards.ValidCertificate.NEVER
        ? Optional.empty()
        : Optional.ofNullable(newFlaw(was, before.validUntil().get(name), next))
            .map(
                flaw ->
                    next.problem(
                        flaw + ". If that is meant, set safeguards.validCertificate: false"));
  }

  /** The flaw of a certificate or a private key, if the one before did not have it. */
  private @Nullable String newFlaw(Grade was, @Nullable Instant wasValidUntil, GradedValue next) {
    if (was != Grade.Certificates) {
      return next.flaws().get(was);
    }
    if (next.grade() == Grade.Certificates) {
      if (wasValidUntil == null) {
        return null;
      }
      boolean expiredInPlace = wasValidUntil.equals(next.end()) && !time.isBefore(wasValidUntil);
      return expiredInPlace ? null : next.flaws().get(was);
    }
    return next.grade() == Grade.MatchingKey
        ? null
        : next.flaws().getOrDefault(was, NO_CERTIFICATE);
  }

  private static Problem emptied(GradedValue next, String flaw) {
    return next.problem(flaw + ". If that is meant, add the key to safeguards.allowEmpty");
  }

  private static Problem noKeys(@Nullable Source source) {
    return new Problem(
        source == null ? "data" : source.field(),
        (source == null ? "there are no keys" : source.place().inWords() + " gives no keys")
            + ", and there were some; put them back. If that is meant, set safeguards.allowEmpty: [\"*\"]");
  }
}
