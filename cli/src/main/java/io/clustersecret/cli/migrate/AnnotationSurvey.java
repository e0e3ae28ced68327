package io.clustersecret.cli.migrate;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.cli.kubectl.CommandFailure;
import io.clustersecret.cli.kubectl.Kubectl;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.ObjectName;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.text.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Finds the objects that have a replicator's annotations. */
final class AnnotationSurvey {
  /** What kubernetes-replicator copies besides Secrets and ConfigMaps. */
  private static final List<OtherKind> OTHER_KINDS =
      List.of(
          new OtherKind("Role", "/apis/rbac.authorization.k8s.io/v1/roles", "--replicate-roles"),
          new OtherKind(
              "RoleBinding",
              "/apis/rbac.authorization.k8s.io/v1/rolebindings",
              "--replicate-role-bindings"),
          new OtherKind(
              "ServiceAccount", "/api/v1/serviceaccounts", "--replicate-service-accounts"));

  private record OtherKind(String name, String path, String flag) {}

  private final Kubectl kubectl;
  private final ImportReport report;
  private final Replicator tool;
  private final @Nullable String only;

  AnnotationSurvey(Kubectl kubectl, ImportReport report, Replicator tool, @Nullable String only) {
    this.kubectl = kubectl;
    this.report = report;
    this.tool = tool;
    this.only = only;
  }

  /** The sources of every namespace, since one in another namespace may have the same name. */
  List<Replication> run() throws CommandFailure, ApiFailure {
    List<Replication> sources = new ArrayList<>();
    SortedMap<String, List<String>> stubs = new TreeMap<>();
    for (Kind kind : Kind.values()) {
      kubectl.forEach(
          Request.get(Paths.all(kind)).metadataList(),
          kind + "s",
          object -> {
            JsonNode metadata = object.path("metadata");
            String pulled = wantedPull(metadata);
            if (tool.pushes(metadata)) {
              sources.add(new AnnotatedSource(tool, Place.of(kind, metadata)));
            } else if (pulled != null) {
              stubs
                  .computeIfAbsent(
                      "the " + kind + " " + Text.brief(pulled), unused -> new ArrayList<>())
                  .add(nameOf(metadata));
            }
          });
    }
    stubs.forEach(
        (source, places) ->
            report.fail(
                source
                    + " is pulled by "
                    + listed(places, "stub")
                    + ". A stub belongs to someone's chart or Git, so it is not translated; write a ClusterSecret in its place"));
    if (tool == Replicator.replicator) {
      for (OtherKind kind : OTHER_KINDS) {
        reportCopied(kind);
      }
    }
    sources.sort(
        Comparator.comparing(
            Replication::target,
            Comparator.comparing(ObjectName::kind).thenComparing(ObjectName::name)));
    return sources;
  }

  private void reportCopied(OtherKind kind) throws CommandFailure, ApiFailure {
    List<String> copied = new ArrayList<>();
    try {
      kubectl.forEach(
          Request.get(kind.path()).metadataList(),
          kind.name() + "s",
          object -> {
            JsonNode metadata = object.path("metadata");
            boolean wanted = only == null || only.equals(metadata.path("namespace").asText());
            if ((wanted && tool.pushes(metadata)) || wantedPull(metadata) != null) {
              copied.add(nameOf(metadata));
            }
          });
    } catch (ApiFailure e) {
      if (!e.isLackOfRights()) {
        throw e;
      }
      report.fail(e.getMessage() + ". It is not known whether replicator copies any");
    }
    if (!copied.isEmpty()) {
      report.fail(
          "replicator also copies "
              + listed(copied, kind.name())
              + ", which a ClusterSecret cannot. Without the tool, those copies get no updates and new namespaces lack them; keep it running with "
              + kind.flag()
              + ", or make them another way");
    }
  }

  /** The source that this stub names, if it is in the wanted namespace. */
  private @Nullable String wantedPull(JsonNode metadata) {
    String pulled = tool.pulls(metadata);
    return pulled != null && (only == null || pulled.startsWith(only + "/")) ? pulled : null;
  }

  private static String nameOf(JsonNode metadata) {
    return metadata.path("namespace").asText() + "/" + metadata.path("name").asText();
  }

  private static String listed(List<String> names, String noun) {
    return Text.count(names.size(), noun) + " (" + String.join(", ", names) + ")";
  }
}
