package io.clustersecret.controller.install;

import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.rules.ClusterSecretParser;
import io.clustersecret.common.rules.Problem;
import io.clustersecret.common.rules.Settings;
import io.clustersecret.common.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Finds the Python operator's ClusterSecrets that our rules refuse, before anything is changed. */
final class TakeoverCheck {
  /** Small, because each ClusterSecret can be a mebibyte. Later pages grow if they are small. */
  private static final int FIRST_PAGE = 25;

  private static final String EXPLANATION =
      """
      The Python operator ignores a field that it does not know, such as "key", "optional" or a misplaced "keys",
      and then copies every key. To keep the copies as they are, remove that field.\
      """;

  private TakeoverCheck() {}

  /**
   * A report of every problem of the ClusterSecrets that pass the filter; empty if they have none.
   */
  static String report(Api api, Settings settings, Predicate<String> takenOver) throws ApiFailure {
    List<String> reports = new ArrayList<>();
    api.list(
        Request.get(Paths.CLUSTER_SECRETS),
        FIRST_PAGE,
        Api.TREE,
        object -> {
          String name = object.at("/metadata/name").asText();
          List<Problem> problems =
              takenOver.test(name)
                  ? ClusterSecretParser.parse(object, settings).problems()
                  : List.of();
          if (!problems.isEmpty()) {
            reports.add("  " + name + ": " + Problem.summary(problems) + "\n");
          }
        });
    if (reports.isEmpty()) {
      return "";
    }
    return Text.count(reports.size(), "ClusterSecret")
        + " would be Invalid. The copies of such a one keep their values, and get no new ones.\n"
        + String.join("", reports)
        + EXPLANATION;
  }
}
