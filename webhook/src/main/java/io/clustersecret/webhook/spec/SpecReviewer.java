package io.clustersecret.webhook.spec;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.rules.ClusterSecretParser;
import io.clustersecret.common.rules.Composition;
import io.clustersecret.common.rules.Parsed;
import io.clustersecret.common.rules.PassedOn;
import io.clustersecret.common.rules.Problem;
import io.clustersecret.common.rules.Settings;
import io.clustersecret.common.text.Text;
import io.clustersecret.webhook.review.Review;
import io.clustersecret.webhook.review.Reviewer;
import io.clustersecret.webhook.review.Verdict;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Rejects, authorizes, warns and previews. */
public final class SpecReviewer implements Reviewer {
  private static final Logger LOG = LoggerFactory.getLogger(SpecReviewer.class);

  /** Together, within the ten seconds that the API server gives us. */
  private static final Duration AUTHORIZATION = Duration.ofSeconds(4);

  private static final Duration PATTERNS = Duration.ofSeconds(2);
  private static final Duration LOOKUPS = Duration.ofSeconds(3);

  private interface Step {
    void run() throws ApiFailure, InterruptedException;
  }

  private final Api api;
  private final Settings settings;
  private final Collection<NamespaceView> namespaces;
  private final boolean secretLookups;
  private final SourceLookups sources;
  private final ExecutorService helpers = Executors.newCachedThreadPool();

  /** {@code namespaces} is a live view of the cache. */
  public SpecReviewer(
      Api api, Settings settings, Collection<NamespaceView> namespaces, boolean secretLookups) {
    this.api = api.withTimeout(AUTHORIZATION);
    this.settings = settings;
    this.namespaces = namespaces;
    this.secretLookups = secretLookups;
    this.sources = new SourceLookups(this.api);
  }

  @Override
  public Verdict review(Review review) throws InterruptedException {
    JsonNode manifest = review.object();
    if (review.isUpdate() && meaning(manifest).equals(meaning(review.oldObject()))) {
      return Verdict.allow();
    }
    Parsed parsed = ClusterSecretParser.parse(manifest, settings);
    Findings findings = new Findings();
    findings.problems().addAll(parsed.problems());
    Author author = new Author(api, review);
    if (!within(
        AUTHORIZATION, () -> findings.problems().addAll(author.overreach(parsed, settings)))) {
      findings
          .problems()
          .add(
              new Problem(
                  "metadata",
                  "your permissions could not be checked; try again, and if it goes on, see the webhook's log"));
    }
    ClusterSecret valid = parsed.valid();
    if (valid != null && findings.problems().isEmpty()) {
      findings.problems().addAll(Composition.foreseeable(valid));
    }
    if (!within(
        PATTERNS,
        () ->
            findings
                .problems()
                .addAll(PatternCost.check(manifest, parsed.problems(), List.of())))) {
      findings
          .problems()
          .add(
              new Problem(
                  "matchNamespace",
                  "the patterns together take too long to try; use fewer, or simpler ones"));
    }
    if (valid != null && findings.problems().isEmpty()) {
      findings.warnings().addAll(Advice.onManifest(valid));
      if (!within(LOOKUPS, () -> lookAround(review, valid, author, findings))) {
        findings
            .warnings()
            .add("not every check for warnings could be finished, so some may be missing");
      }
    }
    List<Problem> problems = List.copyOf(findings.problems());
    String name = manifest.at("/metadata/name").asText("");
    LOG.debug(
        "ClusterSecret {} by {}: {}",
        name,
        review.username(),
        Text.count(problems.size(), "problem"));
    return problems.isEmpty()
        ? Verdict.allow(List.copyOf(findings.warnings()))
        : Verdict.invalid(name, problems);
  }

  @Override
  public Verdict tooComplex(String name, String limits) {
    return Verdict.invalid(
        name, List.of(new Problem("(the whole object)", "is too complex to review; " + limits)));
  }

  /** Everything in a manifest that can reach the copies. */
  private List<Object> meaning(JsonNode manifest) {
    Map<String, JsonNode> fields = new HashMap<>();
    manifest.forEachEntry(fields::put);
    ClusterSecretParser.ENVELOPE.forEach(fields::remove);
    return List.of(fields, PassedOn.of(manifest, settings));
  }

  private void lookAround(Review review, ClusterSecret valid, Author author, Findings findings)
      throws ApiFailure, InterruptedException {
    ClusterSecret old =
        review.isUpdate() ? ClusterSecretParser.parse(review.oldObject(), settings).valid() : null;
    if (old != null
        && !review.isDryRun()
        && valid.sources().isEmpty()
        && old.withoutData().equals(valid.withoutData())) {
      // A rotation of inline values reaches nobody new, and should not cost a search of the
      // cluster.
      return;
    }
    Reach reach = Reach.of(valid, namespaces);
    if (!reach.tooCostly().isEmpty()) {
      findings.problems().addAll(PatternCost.check(review.object(), List.of(), reach.tooCostly()));
      return;
    }

    // What an invalid ClusterSecret had reached cannot be told.
    if (old != null || !review.isUpdate()) {
      findings.warnings().addAll(changes(old, valid, reach.selected(), review.isDryRun()));
    }
    findings.warnings().addAll(Advice.onSelection(valid.selection(), reach.selected()));
    if (secretLookups) {
      Set<String> inputs = sources.check(valid, review.object().hasNonNull("type"), findings);
      findings.warnings().addAll(ComputedAdvice.on(valid, inputs));
      ForeignObjects.check(api, author, valid, reach.selected(), findings);
    } else {
      findings
          .warnings()
          .addAll(
              ComputedAdvice.on(valid, valid.sources().isEmpty() ? valid.inline().keys() : null));
    }
  }

  /** {@code old} is null for a create. */
  private List<String> changes(
      @Nullable ClusterSecret old, ClusterSecret valid, SortedSet<String> after, boolean dryRun)
      throws InterruptedException {
    Reach before = old == null ? new Reach(new TreeSet<>(), List.of()) : Reach.of(old, namespaces);
    if (!before.tooCostly().isEmpty()) {

      return List.of();
    }
    List<String> warnings =
        new ArrayList<>(
            Advice.preview(before.selected(), after, dryRun, valid.policies().suspend()));
    if (old != null && !Collections.disjoint(before.selected(), after)) {
      warnings.addAll(Advice.onRename(old.target(), valid.target(), dryRun));
    }
    return warnings;
  }

  /** Whether the step succeeded in time. */
  private boolean within(Duration deadline, Step step) throws InterruptedException {
    Future<?> running =
        helpers.submit(
            () -> {
              step.run();
              return null;
            });
    try {
      running.get(deadline.toMillis(), TimeUnit.MILLISECONDS);
      return true;
    } catch (ExecutionException e) {
      if (e.getCause() instanceof ApiFailure failure) {
        LOG.warn("A request for a review failed: {}", failure.getMessage());
      } else {
        LOG.error("A step of a review met a bug", e.getCause());
      }
      return false;
    } catch (TimeoutException e) {
      LOG.warn("A step of a review took more than {} s", deadline.toSeconds());
      return false;
    } finally {
      running.cancel(true);
    }
  }
}
