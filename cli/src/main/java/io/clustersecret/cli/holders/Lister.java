package io.clustersecret.cli.holders;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.cli.kubectl.CommandFailure;
import io.clustersecret.cli.kubectl.Kubectl;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Lists what the caller may, and remembers what they may not. */
final class Lister {
  private final Kubectl kubectl;
  private final List<String> unseen = new ArrayList<>();

  Lister(Kubectl kubectl) {
    this.kubectl = kubectl;
  }

  /** Returns false if the caller may not read the list. */
  boolean forEach(Request list, String what, Consumer<JsonNode> items)
      throws CommandFailure, ApiFailure {
    try {
      kubectl.forEach(list, what, items);
      return true;
    } catch (ApiFailure e) {
      if (!e.isLackOfRights()) {
        throw e;
      }
      unseen.add(what);
      return false;
    }
  }

  List<String> unseen() {
    return unseen;
  }
}
