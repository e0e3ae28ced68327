package io.clustersecret.webhook.spec;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.Steering;
import io.clustersecret.common.rules.ClusterSecretParser;
import io.clustersecret.common.rules.InlineValues;
import io.clustersecret.common.rules.ManifestAdvice;
import io.clustersecret.common.rules.ParseResult;
import io.clustersecret.common.rules.PassedOn;
import io.clustersecret.common.rules.PatternCost;
import io.clustersecret.common.rules.Problem;
import io.clustersecret.common.rules.Settings;
import io.clustersecret.common.rules.Slips;
import io.clustersecret.common.text.Text;
import io.clustersecret.webhook.review.Review;
import io.clustersecret.webhook.review.Reviewer;
import io.clustersecret.webhook.review.Verdict;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reviews a ClusterSecret: it validates the manifest, checks the author's permissions, and warns of
 * what the write would change.
 */
public final class SpecReviewer implements Reviewer {
  private static final Logger LOG = LoggerFactory.getLogger(SpecReviewer.class);

  /** The three deadlines add up to less than the ten seconds that the API server waits. */
  private static final Duration AUTHORIZATION = Duration.ofSeconds(4);

  private static final Duration PATTERNS = Duration.ofSeconds(2);
  private static final Duration LOOKUPS = Duration.ofSeconds(3);

  private interface Step {
    void run() throws ApiFailure, InterruptedException;
  }

  private final Api api;
  private final Settings settings;
  private final String home;
  private final Collection<NamespaceView> namespaces;
  private final boolean secretLookups;
  private final SourceLookups sources;
  private final ExecutorService helpers = Executors.newCachedThreadPool();
  private final EachNamespace each = new EachNamespace(helpers);

  /** {@code home} is our own namespace, and {@code namespaces} a live view of the cache. */
  public SpecReviewer(
      Api api,
      Settings settings,
      String home,
      Collection<NamespaceView> namespaces,
      boolean secretLookups) {
    this.api = api.withTimeout(AUTHORIZATION);
    this.settings = settings;
    this.home = home;
    this.namespaces = namespaces;
    this.secretLookups = secretLookups;
    this.sources = new SourceLookups(this.api, home, secretLookups);
  }

  @Override
  public Verdict review(Review review) throws InterruptedException {
    JsonNode manifest = review.object();
    if (review.isUpdate()
        && meaning(manifest).equals(meaning(review.oldObject()))
        && SteeringRecorder.isRight(review)) {
      return Verdict.allow();
    }
    ParseResult parsed = ClusterSecretParser.parse(manifest, settings);
    Findings findings = new Findings();
    findings.problems().addAll(parsed.problems());
    SteeringRules.check(review, parsed, findings);
    Author author = new Author(api, review, settings.scope(), home, each);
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
    ClusterSecret old =
        review.isUpdate() && valid != null
            ? ClusterSecretParser.parse(review.oldObject(), settings).valid()
            : null;
    if (valid != null && findings.problems().isEmpty()) {
      findings.problems().addAll(InlineValues.check(valid, old, api.serverClock().instant()));
      findings.problems().addAll(new Slips(valid, manifest, review.oldObject()).inManifest());
    }
    if (!within(
        PATTERNS,
        () -> {
          findings.problems().addAll(PatternCost.check(manifest, parsed.problems(), List.of()));
          if (valid != null && findings.problems().isEmpty()) {
            HeldBackData.check(review, valid, old, namespaces, findings);
          }
        })) {
      findings
          .problems()
          .add(
              new Problem(
                  "matchNamespace",
                  "the patterns together take too long to try; use fewer, or simpler ones"));
    }
    if (valid != null && findings.problems().isEmpty()) {
      findings.warnOf(ManifestAdvice.on(valid));
      previewInTime(review, valid, old, author, findings);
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
    return List.of(fields, PassedOn.of(manifest, settings), Steering.of(manifest));
  }

  private void previewInTime(
      Review review,
      ClusterSecret valid,
      @Nullable ClusterSecret old,
      Author author,
      Findings findings)
      throws InterruptedException {
    Slips slips = new Slips(valid, review.object(), review.oldObject());
    Revocations revocations =
        new Revocations(api, review, valid, old, slips.storedSelection().orElse(null));
    Preview preview = new Preview(review, valid, old, author, slips, revocations, findings);
    Step step =
        () -> {
          SortedSet<String> selected = preview.run(namespaces, sources);
          if (secretLookups && !selected.isEmpty() && findings.problems().isEmpty()) {
            findings
                .warnings()
                .addAll(
                    new ForeignObjects(api, each, valid, selected)
                        .warnings(author, preview.toAdopt()));
          }
        };
    if (within(LOOKUPS, step)) {
      return;
    }
    findings
        .warnings()
        .add("not every check for warnings could be finished, so some may be missing");
    if (revocations.isUnchecked()) {
      findings
          .problems()
          .add(
              new Problem(
                  RevocationLimit.FIELD,
                  "could not be checked; try again, and if it goes on, see the webhook's log"));
    }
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
