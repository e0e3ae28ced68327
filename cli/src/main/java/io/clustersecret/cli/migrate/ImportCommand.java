package io.clustersecret.cli.migrate;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLGenerator;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.clustersecret.cli.kubectl.Console;
import io.clustersecret.cli.kubectl.Kubectl;
import io.clustersecret.cli.kubectl.Refusal;
import io.clustersecret.common.text.Json;
import io.clustersecret.common.text.Text;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code kubectl clustersecret import}. */
@Command(
    name = "import",
    description = {
      "Print the ClusterSecrets that would do what another replicator does.",
      "It writes nothing to the cluster. On standard error it compares them with the copies that exist, and it exits with 1 if something needs your hand."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  kubectl clustersecret import --from reflector > clustersecrets.yaml",
      "  kubectl clustersecret import --from kubed -n certs"
    })
public final class ImportCommand implements Callable<Integer> {
  @Option(
      names = "--from",
      required = true,
      paramLabel = "TOOL",
      description = "One of ${COMPLETION-CANDIDATES}.")
  private Replicator tool;

  private final Kubectl kubectl;

  public ImportCommand(Kubectl kubectl) {
    this.kubectl = kubectl;
  }

  @Override
  public Integer call() throws IOException, Refusal, InterruptedException {
    Kubectl.Format format = kubectl.format(Kubectl.Format.yaml);
    Importer importer = new Importer(kubectl, tool);
    List<JsonNode> manifests = importer.run(kubectl.givenNamespace());
    Console console = kubectl.console();
    if (format == Kubectl.Format.json) {
      ObjectNode list = Json.object().put("apiVersion", "v1").put("kind", "List");
      list.putArray("items").addAll(manifests);
      console.printJson(list);
    } else {
      // Every string stays in quotes, or kubectl would read a label such as "on" as a boolean.
      YAMLMapper yaml = YAMLMapper.builder().disable(YAMLGenerator.Feature.SPLIT_LINES).build();
      for (JsonNode manifest : manifests) {
        console.out().print(yaml.writeValueAsString(manifest));
      }
      console.out().flush();
    }
    console.note(
        Text.count(manifests.size(), "ClusterSecret")
            + " printed, "
            + Text.count(importer.failures(), "error"));
    return importer.failures() == 0 ? 0 : 1;
  }
}
