package io.clustersecret.cli.why;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.cli.kubectl.Kubectl;
import io.clustersecret.cli.kubectl.Refusal;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.NamespaceView;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code kubectl clustersecret why}. */
@Command(
    name = "why",
    description = {
      "Say why a namespace has a copy or has none, and what would change that.",
      "With only the namespace's own rights, it says what the copy and Events show."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  kubectl clustersecret why registry -n team-a",
      "  kubectl clustersecret why registry -n team-a --as alice"
    })
public final class WhyCommand implements Callable<Integer> {
  @Parameters(paramLabel = "NAME", description = "The ClusterSecret.")
  private String argument;

  private final Kubectl kubectl;

  public WhyCommand(Kubectl kubectl) {
    this.kubectl = kubectl;
  }

  @Override
  public Integer call() throws IOException, Refusal {
    Kubectl.Format format = kubectl.format();
    Answer answer = answer(Kubectl.clusterSecretName(argument), kubectl.namespace());
    if (format == Kubectl.Format.json) {
      kubectl.console().printJson(answer);
    } else {
      answer.lines().forEach(kubectl.console()::print);
    }
    return 0;
  }

  private Answer answer(String name, String namespace) throws Refusal, ApiFailure {
    Reader reader = new Reader(kubectl);
    String theClusterSecret = "the ClusterSecret " + name;
    String theNamespace = "the namespace " + namespace;
    JsonNode stored =
        reader.find(Request.get(Paths.clusterSecret(name)), theClusterSecret).orElse(null);
    NamespaceView view =
        reader
            .find(Request.get(Paths.namespace(namespace)), theNamespace)
            .map(NamespaceView::of)
            .orElse(null);
    if (view == null && !reader.isHidden(theNamespace)) {
      throw new Refusal("there is no namespace " + namespace);
    }
    return view == null || reader.isHidden(theClusterSecret)
        ? TenantInquiry.answer(reader, name, namespace, view)
        : new Inquiry(reader, name, view).answer(stored);
  }
}
