package io.clustersecret.controller.pullsecret;

import io.clustersecret.common.desire.CopySpec;
import io.clustersecret.common.desire.DesiredState;
import io.clustersecret.common.desire.PlaceFacts;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.PullSecretEntries;
import io.clustersecret.common.time.Moment;
import io.clustersecret.controller.cache.Account;
import io.clustersecret.controller.metrics.Metrics;
import io.clustersecret.controller.outcome.CopyKey;
import io.clustersecret.controller.rival.Repairs;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One ClusterSecret's entries in the {@code imagePullSecrets} of a namespace's ServiceAccounts. */
public final class PullSecrets {
  /** What a ServiceAccount's entries should become. */
  public record Edit(Account account, PullSecretEntries wanted) {}

  /** A ServiceAccount that is left alone for a time, because another program keeps undoing it. */
  public record Contest(Explanation why, Duration delay) {}

  private record EntryKey(CopyKey pair, String account) {}

  private final AccountWriter writer;
  private final Repairs<EntryKey> repairs;
  private final Metrics metrics;

  public PullSecrets(Api api, Metrics metrics, InstantSource clock) {
    this.writer = new AccountWriter(api);
    this.repairs = new Repairs<>(clock);
    this.metrics = metrics;
  }

  /**
   * The ServiceAccounts whose entries are not right. No I/O.
   *
   * @param secrets the places in their namespace at which the ClusterSecret has or wants a copy
   */
  public static List<Edit> edits(
      CopySpec copySpec, DesiredState desire, List<PlaceFacts> secrets, List<Account> accounts) {
    if (desire instanceof DesiredState.Keep && !desire.expectsCopy()) {
      return List.of();
    }
    String owner = copySpec.clusterSecret();
    List<Edit> edits = new ArrayList<>();
    for (Account account : accounts) {
      PullSecretEntries entries = account.entries();
      Map<String, String> wanted = new HashMap<>(entries.added());
      wanted
          .entrySet()
          .removeIf(e -> e.getValue().equals(owner) || !entries.names().contains(e.getKey()));
      if (desire.expectsCopy() && copySpec.isPullSecretOf(account.name())) {
        secrets.stream()
            .filter(secret -> belongsInList(secret, entries))
            .forEach(secret -> wanted.put(secret.place().name(), owner));
      }
      PullSecretEntries after = entries.with(wanted);
      boolean concerned = wanted.containsValue(owner) || account.owners().contains(owner);
      if (concerned && !after.equals(entries)) {
        edits.add(new Edit(account, after));
      }
    }
    return edits;
  }

  /**
   * The place of a copy that an entry names and that the index does not have; null if there is
   * none.
   */
  public static @Nullable Place awaitedCopy(List<PlaceFacts> secrets, List<Account> accounts) {
    return secrets.stream()
        .filter(secret -> accounts.stream().anyMatch(account -> awaits(account.entries(), secret)))
        .map(PlaceFacts::place)
        .findFirst()
        .orElse(null);
  }

  /** Someone may have changed this pair's entry in the ServiceAccount. */
  public void disturbed(CopyKey pair, String account, @Nullable String editor) {
    repairs.disturbed(new EntryKey(pair, account), editor);
  }

  /**
   * Makes the edits. A ServiceAccount that fails or is contested does not stop the edits of the
   * others.
   */
  public Optional<Contest> apply(CopyKey pair, Moment planMadeAt, List<Edit> edits)
      throws ApiFailure {
    ApiFailure failure = null;
    Contest contest = null;
    for (Edit edit : edits) {
      String name = edit.account().name();
      EntryKey key = new EntryKey(pair, name);
      Optional<Duration> delay = repairs.delay(key, planMadeAt);
      if (delay.isPresent()) {
        String what =
            "the pull secret of the ServiceAccount "
                + name
                + "; stop it, or take the account out of serviceAccounts";
        contest = contest != null ? contest : new Contest(repairs.explain(key, what), delay.get());
        continue;
      }
      try {
        metrics.count("pull_secret", () -> writer.write(edit.account(), edit.wanted()));
        repairs.wrote(key, planMadeAt);
      } catch (ApiFailure e) {
        if (failure == null || failure.isExpected()) {
          failure = e.during("cannot set the pull secret of the ServiceAccount " + name);
        }
      }
    }
    if (failure != null) {
      throw failure;
    }
    return Optional.ofNullable(contest);
  }

  private static boolean belongsInList(PlaceFacts secret, PullSecretEntries entries) {
    return secret.existing() != null
        ? secret.existing().isCopyOf(secret.copySpec().clusterSecret())
        : awaits(entries, secret);
  }

  /** Whether our entry names a copy that is yet to be made, as the webhook adds entries early. */
  private static boolean awaits(PullSecretEntries entries, PlaceFacts secret) {
    String name = secret.place().name();
    return secret.existing() == null
        && secret.place().objectName().equals(secret.copySpec().target())
        && entries.names().contains(name)
        && secret.copySpec().clusterSecret().equals(entries.added().get(name));
  }
}
