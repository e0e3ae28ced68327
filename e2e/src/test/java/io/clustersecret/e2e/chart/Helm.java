package io.clustersecret.e2e.chart;

import io.clustersecret.e2e.sandbox.Command;
import io.clustersecret.e2e.sandbox.Project;
import io.clustersecret.e2e.sandbox.Tool;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.List;

/** The Helm versions that the chart supports. */
enum Helm {
  V3(Tool.HELM3),
  V4(Tool.HELM);

  /** Values that switch on every optional object. */
  static final String EVERYTHING =
      """
      serviceMonitor: {enabled: true, labels: {release: prometheus}}
      prometheusRule: {enabled: true, labels: {release: prometheus}}
      dashboard: {enabled: true}
      networkPolicy:
        enabled: true
        webhookFrom: [{ipBlock: {cidr: 192.0.2.0/24}}]
        metricsFrom: [{namespaceSelector: {matchLabels: {team: monitoring}}}]
      priorityClassName: important
      podLabels: {team: platform}
      commonLabels: {cost-center: "42"}
      webhook: {certificate: {mode: certManager}}
      extraObjects:
        - {apiVersion: clustersecret.io/v1, kind: ClusterSecret, metadata: {name: own}, data: {a: YQ==}}
      """;

  private final Tool tool;

  Helm(Tool tool) {
    this.tool = tool;
  }

  Tool tool() {
    return tool;
  }

  /** Renders the release "vault" in the namespace "default", with these values as YAML. */
  Command.Result template(String values, String... flags) {
    return tool.command()
        .withInput(values)
        .with("template", "vault", Project.chart().toString(), "--namespace=default")
        .with("--kube-version=" + Tool.KUBERNETES, "--values=-")
        .run(flags);
  }

  List<HasMetadata> render(String values) {
    return new KubernetesSerialization().unmarshal(template(values).orThrow().out());
  }
}
