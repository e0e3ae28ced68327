package io.clustersecret.cli.migrate;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLGenerator;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.clustersecret.cli.kubectl.CommandFailure;
import io.clustersecret.cli.kubectl.Console;
import io.clustersecret.cli.kubectl.Kubectl;
import io.clustersecret.common.text.Json;
import io.clustersecret.common.text.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code kubectl clustersecret import}. */
@Command(
    name = "import",
    description = {
      "Print the ClusterSecrets that would do what another replicator, or Kyverno, does.",
      "It writes nothing to the cluster. On standard error it compares them with the copies that exist, and it exits with 1 if something needs your hand."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  kubectl clustersecret import --from reflector > clustersecrets.yaml",
      "  kubectl clustersecret import --from kubed -n certs",
      "  kubectl clustersecret import --from kyverno --keep-out registry"
    })
public final class ImportCommand implements Callable<Integer> {
  @Option(
      names = "--from",
      required = true,
      paramLabel = "TOOL",
      description = "One of ${COMPLETION-CANDIDATES}.")
  private Tool tool;

  @Option(
      names = "--keep-out",
      split = ",",
      paramLabel = "NAME",
      description = "Make this ClusterSecret avoid the namespaces that have no copy now.")
  private List<String> keepOut = new ArrayList<>();

  @Option(
      names = "--widen",
      split = ",",
      paramLabel = "NAME",
      description = "Let this ClusterSecret serve namespaces that have no copy now.")
  private List<String> widen = new ArrayList<>();

  private final Kubectl kubectl;

  public ImportCommand(Kubectl kubectl) {
    this.kubectl = kubectl;
  }

  @Override
  public Integer call() throws IOException, CommandFailure, InterruptedException {
    Kubectl.Format format = kubectl.format(Kubectl.Format.yaml);
    Console console = kubectl.console();
    ImportReport report = new ImportReport(console);
    List<Translation> translations =
        new Importer(kubectl, tool, ReachChoices.of(widen, keepOut), report)
            .run(kubectl.givenNamespace());
    if (format == Kubectl.Format.json) {
      ObjectNode list = Json.object().put("apiVersion", "v1").put("kind", "List");
      list.putArray("items").addAll(translations.stream().map(Translation::manifest).toList());
      console.printJson(list);
    } else {
      // Every string stays in quotes, or kubectl would read a label such as "on" as a boolean.
      YAMLMapper yaml = YAMLMapper.builder().disable(YAMLGenerator.Feature.SPLIT_LINES).build();
      for (Translation translation : translations) {
        console.out().print(yaml.writeValueAsString(translation.manifest()));
        String rule = translation.replication().rule();
        if (rule != null) {
          // The guide's commands find the rules by this line.
          console.out().print("# replaces the Kyverno rule " + rule + "\n");
        }
      }
      console.out().flush();
    }
    console.note(
        Text.count(translations.size(), "ClusterSecret")
            + " printed, "
            + Text.count(report.errors(), "error"));
    return report.errors() == 0 ? 0 : 1;
  }
}
