package io.clustersecret.cli.migrate;

import io.clustersecret.cli.kubectl.CommandFailure;
import io.clustersecret.common.text.Text;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The user's answers where a ClusterSecret would reach further than the other tool has. Each set
 * holds names of ClusterSecrets.
 */
record ReachChoices(Set<String> widen, Set<String> keepOut) {
  static ReachChoices of(List<String> widen, List<String> keepOut) throws CommandFailure {
    for (String name : widen) {
      if (keepOut.contains(name)) {
        throw new CommandFailure(
            "--widen and --keep-out both name " + Text.quote(name) + "; choose one");
      }
    }
    return new ReachChoices(Set.copyOf(widen), Set.copyOf(keepOut));
  }

  List<String> names() {
    return Stream.concat(widen.stream(), keepOut.stream()).sorted().toList();
  }
}
