package io.clustersecret.e2e.sandbox;

/** Runs the demo's commands, and prints them with their output. */
final class DemoTerminal {
  private final Sandbox sandbox;

  DemoTerminal(Sandbox sandbox) {
    this.sandbox = sandbox;
  }

  void refuse(String input, String... arguments) {
    if (show(input, arguments).succeeded()) {
      throw new SandboxException("The webhook accepted a ClusterSecret that it should refuse.");
    }
  }

  void quietly(String... arguments) {
    sandbox.kubeconfig().kubectl().run(arguments).orThrow();
  }

  void kubectl(String input, String... arguments) {
    show(input, arguments).orThrow();
  }

  private Command.Result show(String input, String... arguments) {
    String line = String.join(" ", arguments).replace(Project.root() + "/", "");
    System.out.println("$ kubectl " + line + (input.isEmpty() ? "" : " <<EOF\n" + input + "EOF"));
    Command.Result result = sandbox.kubeconfig().kubectl().withInput(input).run(arguments);
    System.out.print(result.err() + result.out());
    return result;
  }

  static void heading(String text) {
    System.out.printf("%n== %s%n", text);
  }
}
