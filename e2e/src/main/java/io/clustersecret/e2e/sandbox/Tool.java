package io.clustersecret.e2e.sandbox;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A program that the sandbox needs. It is taken from the environment variable {@code SANDBOX_} plus
 * the constant's name, else from the PATH if its version fits, else from {@link ToolCache}.
 */
public enum Tool {
  ETCD("etcd", "etcd", "3.4.16", "--version"),
  KUBE_APISERVER("kube-apiserver", "kubernetes-server", Tool.KUBERNETES, "--version"),
  KUBE_CONTROLLER_MANAGER(
      "kube-controller-manager", "kubernetes-server", Tool.KUBERNETES, "--version"),
  KUBECTL("kubectl", "kubernetes-client", Tool.KUBERNETES, "version --client"),
  HELM("helm", "kubernetes-helm", "4.2.0", "version --short"),
  HELM3("helm", "kubernetes-helm", "3.19.0", "version --short"),
  PROMETHEUS("prometheus", "prometheus", "2.34.0", "--version");

  public static final String KUBERNETES = "1.34.3";
  private static final int OLDEST_KUBERNETES_MINOR = 30;
  private static final Map<Tool, Path> FOUND = new ConcurrentHashMap<>();

  private final String program;
  private final String condaPackage;
  private final String pinned;
  private final String versionArguments;

  Tool(String program, String condaPackage, String pinned, String versionArguments) {
    this.program = program;
    this.condaPackage = condaPackage;
    this.pinned = pinned;
    this.versionArguments = versionArguments;
  }

  record Version(int major, int minor) {
    private static final Pattern NUMBERS = Pattern.compile("(\\d{1,4})\\.(\\d{1,4})\\.\\d");

    /** A dispatcher has no version of its own: it hands each call to some other kubectl. */
    static Optional<Version> parse(String output) {
      Matcher numbers = NUMBERS.matcher(output);
      return numbers.find() && !output.contains("dispatcher")
          ? Optional.of(
              new Version(Integer.parseInt(numbers.group(1)), Integer.parseInt(numbers.group(2))))
          : Optional.empty();
    }
  }

  public Path path() {
    return FOUND.computeIfAbsent(this, tool -> tool.onThisMachine().orElseGet(tool::install));
  }

  public Command command() {
    return Command.of(path());
  }

  /** The first executable of this name on the PATH. */
  static Optional<Path> onPath(String program) {
    return Arrays.stream(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
        .filter(dir -> !dir.isEmpty())
        .map(dir -> Path.of(dir, program).toAbsolutePath())
        .filter(Tool::runnable)
        .findFirst();
  }

  /** Whether this version works here, beside an API server of the given minor version. */
  boolean fits(Version version, int serverMinor) {
    return switch (this) {
      case ETCD -> version.major() == 3 && version.minor() >= 4;
      case KUBE_APISERVER -> version.minor() >= OLDEST_KUBERNETES_MINOR;
      case KUBE_CONTROLLER_MANAGER -> version.minor() == serverMinor;
      case KUBECTL ->
          version.minor() >= OLDEST_KUBERNETES_MINOR
              && Math.abs(version.minor() - serverMinor) <= 1;
      case HELM -> version.major() == 4;
      case HELM3 -> version.major() == 3 && version.minor() >= 14;
      case PROMETHEUS -> version.major() > 2 || version.minor() >= 34;
    };
  }

  private Optional<Path> onThisMachine() {
    String setting = System.getenv(variable());
    if (setting != null && !setting.isEmpty()) {
      if (!runnable(Path.of(setting))) {
        throw new SandboxException(variable() + " is " + setting + ", which is not a program.");
      }
      return Optional.of(Path.of(setting).toAbsolutePath());
    }
    return onPath(program)
        .filter(path -> versionOf(path).filter(found -> fits(found, serverMinor())).isPresent());
  }

  private int serverMinor() {
    Optional<Version> server =
        this == KUBECTL || this == KUBE_CONTROLLER_MANAGER
            ? KUBE_APISERVER.onThisMachine().flatMap(KUBE_APISERVER::versionOf)
            : Optional.empty();
    return server.or(() -> Version.parse(KUBERNETES)).orElseThrow().minor();
  }

  private Optional<Version> versionOf(Path path) {
    try {
      return Version.parse(Command.of(path).run(versionArguments.split(" ")).orThrow().out());
    } catch (SandboxException broken) {
      return Optional.empty();
    }
  }

  private Path install() {
    int server = serverMinor();
    if (!fits(Version.parse(pinned).orElseThrow(), server)) {
      throw new SandboxException(
          "Your kube-apiserver is 1.%d. Put a %s of that version on the PATH, or name it in %s."
              .formatted(server, program, variable()));
    }
    String byHand =
        "put %s %s on the PATH, or name it in %s".formatted(program, pinned, variable());
    return ToolCache.install(condaPackage, pinned, byHand).resolve(program);
  }

  private String variable() {
    return "SANDBOX_" + name();
  }

  private static boolean runnable(Path path) {
    return Files.isRegularFile(path) && Files.isExecutable(path);
  }
}
