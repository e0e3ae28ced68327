package io.clustersecret.controller.install;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.process.ProcessOptions;
import io.clustersecret.common.process.Version;
import io.clustersecret.common.text.Json;
import io.clustersecret.common.text.Text;
import io.clustersecret.controller.cache.CachedClusterSecret;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinitionStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The chart's pre-install and pre-upgrade hook. */
@Command(
    name = "install-crd",
    description =
        "For the chart's hook: checks a takeover, marks a release's ClusterSecrets keep, and applies the CRD.",
    mixinStandardHelpOptions = true,
    versionProvider = Version.class)
public final class InstallCrdCommand implements Callable<Integer> {
  /** The chart's Job does not retry this status. */
  private static final int REFUSED = 3;

  private static final String CRD =
      "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/clustersecrets.clustersecret.io";
  private static final String RESOURCE_POLICY = "helm.sh/resource-policy";
  private static final int PAGE = 100;
  private static final String NAMESPACED =
      """
      The cluster's ClusterSecret CRD is Namespaced, as the Python operator's was up to 0.0.10, and a
      CRD's scope cannot be changed. Nothing was changed. These steps replace it and keep every copy:
        1. Scale the Python operator's Deployment to zero, or it will delete the copies.
        2. Save the ClusterSecrets: kubectl get clustersecrets --all-namespaces -o yaml
           Their names must be unique across namespaces.
        3. Remove the finalizer from each, and: kubectl delete crd clustersecrets.clustersecret.io
        4. Create this chart's CRD, and wait 35 s for the garbage collector to learn its scope.
        5. Create the saved ClusterSecrets, and install this chart again.
      docs/migrate.md has the commands.\
      """;

  /**
   * Names of ClusterSecrets.
   *
   * @param unprotected those of the release that an upgrade would delete if its values left them
   *     out
   * @param byKopf those that the Python operator has handled, and we have not
   */
  private record Stored(List<String> unprotected, Set<String> byKopf) {}

  @Mixin private ProcessOptions process;

  @Option(names = "--file", required = true, paramLabel = "FILE", description = "The CRD as YAML.")
  private Path file;

  @Option(
      names = "--release",
      required = true,
      paramLabel = "NAME",
      description = "The Helm release.")
  private String release;

  @Option(
      names = "--release-namespace",
      required = true,
      paramLabel = "NAME",
      description = "Its namespace.")
  private String releaseNamespace;

  @Option(
      names = "--allow-invalid",
      arity = "0..1",
      fallbackValue = "true",
      description =
          "Take over from the Python operator even if some ClusterSecrets would be Invalid.")
  private boolean allowInvalid;

  @Override
  public Integer call() throws IOException, InterruptedException {
    process.require(
        Files.isRegularFile(file), "--file " + Text.quote(file.toString()) + " is not a file");
    // As the manager "helm", so that Helm 4's own apply of crds/ never conflicts with this one.
    Request apply =
        new Request(
                "PATCH",
                CRD,
                Request.JSON,
                "application/apply-patch+yaml",
                List.of(Files.readAllBytes(file)))
            .with("fieldManager", "helm")
            .with("force", "true");
    Api api = process.start();
    Optional<CustomResourceDefinition> existing = HookStep.run("read the CRD", () -> crd(api));
    if (existing.isPresent()) {
      if (existing.get().getSpec().getScope().equals("Namespaced")) {
        System.err.println(NAMESPACED);
        return REFUSED;
      }
      Stored stored = HookStep.run("list the ClusterSecrets", () -> stored(api));
      if (!mayTakeOver(api, existing.get(), stored.byKopf())) {
        return REFUSED;
      }
      for (String name : stored.unprotected()) {
        HookStep.run("mark the ClusterSecret " + name, () -> api.find(keep(name)));
        System.out.println("Marked the ClusterSecret " + name + " so that Helm keeps it.");
      }
    }
    HookStep.run("apply the CRD", () -> api.send(apply));
    if (!HookStep.await("read the CRD", Duration.ofMinutes(1), () -> isEstablished(api))) {
      throw new IOException("the CRD is not Established; see its status.conditions");
    }
    System.out.println("Applied the CRD.");
    return 0;
  }

  /**
   * Checks the Python operator's ClusterSecrets against our rules. Its CRD has no status
   * subresource. If our CRD has already replaced it, kopf's annotations tell which ones to check.
   */
  private boolean mayTakeOver(Api api, CustomResourceDefinition crd, Set<String> byKopf)
      throws IOException, InterruptedException {
    boolean theirs =
        crd.getSpec().getVersions().stream()
            .allMatch(
                version ->
                    version.getSubresources() == null
                        || version.getSubresources().getStatus() == null);
    if (!theirs && byKopf.isEmpty()) {
      return true;
    }
    String report =
        HookStep.run(
            "check the ClusterSecrets",
            () ->
                TakeoverCheck.report(
                    api, process.settings(), name -> theirs || byKopf.contains(name)));
    if (report.isEmpty()) {
      return true;
    }
    System.err.println(report);
    if (!allowInvalid) {
      System.err.println(
          "Nothing was changed. Mend them and try again, or set the chart's takeover.allowInvalid=true.");
    }
    return allowInvalid;
  }

  private Stored stored(Api api) throws ApiFailure {
    Stored stored = new Stored(new ArrayList<>(), new HashSet<>());
    api.list(
        Request.get(Paths.CLUSTER_SECRETS).metadataList(),
        PAGE,
        Api.TREE,
        clusterSecret -> {
          String name = clusterSecret.at("/metadata/name").asText();
          if (!CachedClusterSecret.kopfAnnotations(clusterSecret.path("metadata")).isEmpty()) {
            stored.byKopf().add(name);
          }
          JsonNode annotations = clusterSecret.at("/metadata/annotations");
          if (annotations.path("meta.helm.sh/release-name").asText().equals(release)
              && annotations
                  .path("meta.helm.sh/release-namespace")
                  .asText()
                  .equals(releaseNamespace)
              && !annotations.path(RESOURCE_POLICY).asText().equals("keep")) {
            stored.unprotected().add(name);
          }
        });
    return stored;
  }

  private static Request keep(String name) {
    ObjectNode patch = Json.object();
    patch.putObject("metadata").putObject("annotations").put(RESOURCE_POLICY, "keep");
    return Request.patch(Paths.clusterSecret(name), Request.MERGE_PATCH, patch).metadataOnly();
  }

  private static Optional<CustomResourceDefinition> crd(Api api) throws ApiFailure {
    return api.find(Request.get(CRD), Api.model(CustomResourceDefinition.class));
  }

  private static boolean isEstablished(Api api) throws ApiFailure {
    return crd(api)
        .map(CustomResourceDefinition::getStatus)
        .map(CustomResourceDefinitionStatus::getConditions)
        .orElse(List.of())
        .stream()
        .anyMatch(each -> each.getType().equals("Established") && each.getStatus().equals("True"));
  }
}
