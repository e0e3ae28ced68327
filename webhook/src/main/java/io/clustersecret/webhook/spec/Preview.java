package io.clustersecret.webhook.spec;

import io.clustersecret.common.desire.Payload;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.ConflictPolicy;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.Source;
import io.clustersecret.common.model.Stage;
import io.clustersecret.common.rules.ComputedAdvice;
import io.clustersecret.common.rules.PatternCost;
import io.clustersecret.common.rules.Slips;
import io.clustersecret.webhook.review.Review;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Compares one valid manifest with the stored one and with the cluster, and says what it would
 * change.
 */
final class Preview {
  private final Review review;
  private final ClusterSecret next;
  private final @Nullable ClusterSecret old;
  private final Author author;
  private final Findings findings;
  private final Slips slips;
  private final Revocations revocations;
  private @Nullable Payload toAdopt;

  /** {@code old} is null for a create, and if the stored manifest is invalid. */
  Preview(
      Review review,
      ClusterSecret next,
      @Nullable ClusterSecret old,
      Author author,
      Slips slips,
      Revocations revocations,
      Findings findings) {
    this.review = review;
    this.next = next;
    this.old = old;
    this.author = author;
    this.slips = slips;
    this.revocations = revocations;
    this.findings = findings;
  }

  /**
   * After {@link #run}: what a foreign object must hold to be adopted; null if that is not known.
   */
  @Nullable Payload toAdopt() {
    return toAdopt;
  }

  /** Returns the selected namespaces; none if there is no need to look into them. */
  SortedSet<String> run(Collection<NamespaceView> namespaces, SourceLookups sources)
      throws ApiFailure, InterruptedException {
    if (old != null
        && !review.isDryRun()
        && next.sources().isEmpty()
        && old.withoutData().equals(next.withoutData())) {
      // A rotation of inline values reaches nobody new, and should not cost a search of the
      // cluster.
      if (!hasSameKeysAs(old)) {
        compareKeys(storedData(sources), sources.check(next, findings), false);
      }
      return new TreeSet<>();
    }
    SelectedNamespaces after = SelectedNamespaces.of(next.outline(), namespaces);
    if (!after.tooCostly().isEmpty()) {
      findings.problems().addAll(PatternCost.check(review.object(), List.of(), after.tooCostly()));
      return new TreeSet<>();
    }
    findings.problems().addAll(slips.withNamespaces(after.selected()));
    SortedSet<String> before = revocations.selectedBefore(namespaces);
    revocations.checkSelection(before, after.selected()).ifPresent(findings.problems()::add);
    if (before != null) {
      compareNamespaces(before, after.selected());
    } else {
      findings
          .warnings()
          .add(
              RevocationLimit.FIELD
                  + ": not checked, since what the stored manifest selects cannot be told");
    }
    findings.warnings().addAll(Advice.onScope(next, namespaces, review.isDryRun()));
    findings.warnings().addAll(Advice.onSelection(next.selection(), after.selected()));
    findings.warnings().addAll(onEmptyStages(namespaces, after.selected()));
    if (next.target().immutable()
        && (review.isDryRun() || old == null || !old.target().immutable())) {
      findings
          .warnings()
          .add(
              "target.immutable: after a change of the data, a new Pod can still get the old data, as long as an older Pod on its node uses the copy");
    }
    SourceLookups.Result data = sources.check(next, findings);
    SourceLookups.Result stored = old != null && hasSameKeysAs(old) ? data : storedData(sources);
    if (findings.problems().isEmpty()) {
      revocations.checkSources(before, stored, data).ifPresent(findings.problems()::add);
    }
    checkWithSources(stored, data);
    compareKeys(stored, data, before != null && !before.containsAll(after.selected()));

    toAdopt = next.policies().conflict() == ConflictPolicy.Adopt ? data.payload() : null;
    return after.selected();
  }

  private List<String> onEmptyStages(Collection<NamespaceView> namespaces, Set<String> selected) {
    List<Stage> stages = next.outline().stages();
    if (stages.isEmpty()) {
      return List.of();
    }
    Set<Integer> filled =
        namespaces.stream()
            .filter(namespace -> selected.contains(namespace.name()))
            .map(namespace -> Stage.positionOf(stages, namespace))
            .collect(Collectors.toSet());
    return IntStream.range(0, stages.size())
        .filter(i -> !filled.contains(i))
        .mapToObj(
            i ->
                "rollout.stages["
                    + i
                    + "]: no selected namespace is in this stage now, so a new revision would wait there for approval")
        .toList();
  }

  private void checkWithSources(SourceLookups.Result stored, SourceLookups.Result data) {
    Set<String> inputs = Objects.requireNonNullElseGet(data.inputs(), next::namedInputs);
    boolean all = data.inputs() != null || next.namesAllInputs();
    findings.problems().addAll(slips.withInputs(inputs, all));
    findings.warnOf(ComputedAdvice.on(next, inputs, all));
    if (data.payload() != null) {
      findings.problems().addAll(slips.withType(data.payload().content().type()));
    }
    if (stored.assessment() != null && data.assessment() != null) {
      findings
          .warnings()
          .addAll(
              SourceAdvice.onHeldBack(
                  data.assessment().lossesSince(stored.assessment().soundness(null))));
    }
  }

  private void compareNamespaces(SortedSet<String> before, SortedSet<String> after) {
    findings
        .warnings()
        .addAll(Advice.preview(before, after, review.isDryRun(), next.policies().suspend()));
    if (old != null && !Collections.disjoint(before, after)) {
      findings.warnings().addAll(Advice.onRename(old.target(), next.target(), review.isDryRun()));
    }
  }

  /**
   * Whether both manifests give the copies the same keys. If so, the sources need not be read
   * twice.
   */
  private boolean hasSameKeysAs(ClusterSecret other) {
    return other.sources().equals(next.sources())
        && other.inline().keys().equals(next.inline().keys())
        && other.computed().equals(next.computed())
        && Objects.equals(other.target().keys(), next.target().keys())
        && other.policies().equals(next.policies());
  }

  /**
   * What the stored manifest's data comes to. It is unknown if the edit removes a source that the
   * author may not read, so that no warning reveals anything about that source.
   */
  private SourceLookups.Result storedData(SourceLookups sources)
      throws ApiFailure, InterruptedException {
    if (old == null) {
      return SourceLookups.Result.UNKNOWN;
    }
    Set<Place> authorized = Source.places(next.sources());
    for (Place source : Source.places(old.sources())) {
      if (!authorized.contains(source) && !author.mayRead(source)) {
        return SourceLookups.Result.UNKNOWN;
      }
    }
    return sources.check(old, new Findings());
  }

  /** {@code widens} is whether some namespace gains a copy, and so all its keys. */
  private void compareKeys(SourceLookups.Result stored, SourceLookups.Result data, boolean widens) {
    Set<String> before = stored.keys();
    Set<String> after = data.keys();
    if (before != null && after != null) {
      findings.warnings().addAll(KeyChanges.between(before, after, review.isDryRun()));
    }
    if (after != null
        && (before == null || widens)
        && review.isDryRun()
        && !next.sources().isEmpty()) {
      findings.warnings().addAll(KeyChanges.ofAll(after));
    }
  }
}
