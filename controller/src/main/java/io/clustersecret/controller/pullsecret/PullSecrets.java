package io.clustersecret.controller.pullsecret;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.desire.Claim;
import io.clustersecret.common.desire.Desire;
import io.clustersecret.common.desire.Facts;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.PullSecretEntries;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.controller.cache.Account;
import io.clustersecret.controller.metrics.Metrics;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One ClusterSecret's entries in the {@code imagePullSecrets} of a namespace's ServiceAccounts. */
public final class PullSecrets {
  /** What a ServiceAccount's entries should become. */
  public record Edit(Account account, PullSecretEntries wanted) {}

  private final Api api;
  private final Metrics metrics;

  public PullSecrets(Api api, Metrics metrics) {
    this.api = api;
    this.metrics = metrics;
  }

  /**
   * The ServiceAccounts whose entries are not right. No I/O.
   *
   * @param secrets the places in their namespace at which the ClusterSecret has or wants a copy
   */
  public static List<Edit> edits(
      Claim claim, Desire desire, List<Facts> secrets, List<Account> accounts) {
    if (desire instanceof Desire.Keep && !desire.expectsCopy()) {
      return List.of();
    }
    String owner = claim.clusterSecret();
    List<Edit> edits = new ArrayList<>();
    for (Account account : accounts) {
      PullSecretEntries entries = account.entries();
      Map<String, String> wanted = new HashMap<>(entries.added());
      wanted
          .entrySet()
          .removeIf(e -> e.getValue().equals(owner) || !entries.names().contains(e.getKey()));
      if (desire.expectsCopy() && claim.isPullSecretOf(account.name())) {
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

  /** One ServiceAccount that refuses keeps no other from its entry. */
  public void apply(List<Edit> edits) throws ApiFailure {
    ApiFailure failure = null;
    for (Edit edit : edits) {
      try {
        JsonNode stored = metrics.count("pull_secret", () -> api.send(request(edit)));
        if (ResourceVersion.of(stored).equals(edit.account().version())) {
          throw new ApiFailure(
              ApiFailure.Reason.Denied, "a mutating admission webhook undoes the change");
        }
      } catch (ApiFailure e) {
        if (failure == null || failure.isExpected()) {
          failure =
              e.during("cannot set the pull secret of the ServiceAccount " + edit.account().name());
        }
      }
    }
    if (failure != null) {
      throw failure;
    }
  }

  static Request request(Edit edit) {
    Account account = edit.account();
    ObjectNode patch = account.version().newPatch();
    patch
        .withObjectProperty("metadata")
        .putObject("annotations")
        .put(Marks.PULL_SECRETS, edit.wanted().mark());
    patch.set("imagePullSecrets", edit.wanted().references());
    String path = Paths.namespace(account.namespace()) + "/serviceaccounts/" + account.name();
    return Request.patch(path, Request.MERGE_PATCH, patch).metadataOnly();
  }

  private static boolean belongsInList(Facts secret, PullSecretEntries entries) {
    String owner = secret.claim().clusterSecret();
    String name = secret.place().name();
    if (secret.existing() != null) {
      return secret.existing().isCopyOf(owner);
    }
    // The webhook adds the entry before the copy exists.
    return name.equals(secret.claim().targetName())
        && entries.names().contains(name)
        && owner.equals(entries.added().get(name));
  }
}
