package io.clustersecret.cli.why;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.cli.kubectl.CommandFailure;
import io.clustersecret.cli.kubectl.Console;
import io.clustersecret.cli.kubectl.Kubectl;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.NamespaceView;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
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
      "  kubectl clustersecret why -n team-a",
      "  kubectl clustersecret why registry -n team-a",
      "  kubectl clustersecret why registry -n team-a --as alice"
    })
public final class WhyCommand implements Callable<Integer> {
  /** {@code complete} is false if there may be ClusterSecrets or copies that have no answer. */
  record Answers(String namespace, boolean complete, List<Diagnosis> answers) {}

  @Parameters(
      paramLabel = "NAME",
      arity = "0..1",
      description = "The ClusterSecret. Default: each one that you can see.")
  private @Nullable String argument;

  private final Kubectl kubectl;

  public WhyCommand(Kubectl kubectl) {
    this.kubectl = kubectl;
  }

  @Override
  public Integer call() throws IOException, CommandFailure {
    boolean json = kubectl.format() == Kubectl.Format.json;
    if (argument == null) {
      answerForAll(kubectl.namespace(), json);
    } else {
      answerFor(Kubectl.clusterSecretName(argument), kubectl.namespace(), json);
    }
    return 0;
  }

  private void answerFor(String name, String namespace, boolean json)
      throws IOException, CommandFailure {
    PermittedReads reader = new PermittedReads(kubectl);
    JsonNode stored = findClusterSecret(reader, name);
    NamespaceView view = findNamespace(reader, namespace);
    Diagnosis answer =
        view == null || reader.isHidden(inWords(name))
            ? new TenantInquiry(reader, namespace, view).answer(name, /* orCopy= */ true, stored)
            : new Inquiry(reader, name, view).answer(stored);
    if (json) {
      kubectl.console().printJson(answer);
    } else {
      answer.lines().forEach(kubectl.console()::print);
    }
  }

  private void answerForAll(String namespace, boolean json) throws IOException, CommandFailure {
    PermittedReads shared = new PermittedReads(kubectl);
    NamespaceView view = findNamespace(shared, namespace);
    PermittedReads search = shared.fork();
    List<Diagnosis> answers = new ArrayList<>();
    for (String name : Overview.names(search, namespace, view)) {
      PermittedReads reader = shared.fork();
      JsonNode stored = findClusterSecret(reader, name);
      answers.add(
          view == null || reader.isHidden(inWords(name))
              ? new TenantInquiry(reader, namespace, view).answer(name, /* orCopy= */ false, stored)
              : new Inquiry(reader, name, view).answer(stored));
    }
    Answers all = new Answers(namespace, search.notes().isEmpty(), answers);
    if (json) {
      kubectl.console().printJson(all);
    } else {
      print(all);
    }
    if (!all.complete()) {
      throw new CommandFailure(
          "this is incomplete, since " + String.join(", and ", search.notes()));
    }
  }

  private void print(Answers all) {
    Console console = kubectl.console();
    if (all.answers().isEmpty()) {
      console.note(
          (all.complete()
                  ? "There is no ClusterSecret, and no copy in "
                  : "Nothing that you may read shows a copy or a failure in ")
              + all.namespace()
              + ".");
    }
    for (int i = 0; i < all.answers().size(); i++) {
      if (i > 0) {
        console.print("");
      }
      all.answers().get(i).lines().forEach(console::print);
    }
  }

  private static @Nullable JsonNode findClusterSecret(PermittedReads reader, String name)
      throws CommandFailure, ApiFailure {
    return reader.find(Request.get(Paths.clusterSecret(name)), inWords(name)).orElse(null);
  }

  /** Null if the caller may not read it. */
  private static @Nullable NamespaceView findNamespace(PermittedReads reader, String namespace)
      throws CommandFailure, ApiFailure {
    String what = "the namespace " + namespace;
    NamespaceView view =
        reader
            .find(Request.get(Paths.namespace(namespace)), what)
            .map(NamespaceView::of)
            .orElse(null);
    if (view == null && !reader.isHidden(what)) {
      throw new CommandFailure("there is no namespace " + namespace);
    }
    return view;
  }

  private static String inWords(String clusterSecret) {
    return "the ClusterSecret " + clusterSecret;
  }
}
