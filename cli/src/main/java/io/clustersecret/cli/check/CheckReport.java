package io.clustersecret.cli.check;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.clustersecret.cli.kubectl.Console;
import io.clustersecret.common.rules.Problem;
import io.clustersecret.common.text.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What {@code check} found and skipped. */
final class CheckReport {
  /** The names are those that are printed. */
  enum Severity {
    error,
    warning,
    skipped
  }

  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Finding(
      @Nullable String file,
      @Nullable Integer line,
      @Nullable String clusterSecret,
      Severity severity,
      @Nullable String field,
      String message) {
    String inWords() {
      return Stream.of(
              new Location(file, line).inWords(), severity.name(), clusterSecret, field, message)
          .filter(part -> part != null && !part.isEmpty())
          .collect(Collectors.joining(": "));
    }
  }

  record Result(int checked, List<Finding> findings, List<Finding> skipped) {}

  private final List<Finding> findings = new ArrayList<>();
  private final List<Finding> skipped = new ArrayList<>();
  private int checked;

  void countClusterSecret() {
    checked++;
  }

  void add(Severity severity, Location at, String clusterSecret, Problem problem) {
    findings.add(
        new Finding(
            at.file(), at.line(), clusterSecret, severity, problem.field(), problem.message()));
  }

  void unreadable(Location at, String message) {
    findings.add(new Finding(at.file(), at.line(), null, Severity.error, null, message));
  }

  void skipFile(String file, String reason) {
    skipped.add(new Finding(file, null, null, Severity.skipped, null, reason));
  }

  void skipPart(Location at, String clusterSecret, String reason) {
    skipped.add(new Finding(at.file(), at.line(), clusterSecret, Severity.skipped, null, reason));
  }

  long errors() {
    return findings.stream().filter(finding -> finding.severity() == Severity.error).count();
  }

  void printJson(Console console) throws IOException {
    console.printJson(new Result(checked, findings, skipped));
  }

  /** Files that are skipped for one reason share a line, since a repository can have hundreds. */
  void print(Console console) {
    Map<String, List<String>> files = new LinkedHashMap<>();
    for (Finding each : skipped) {
      if (each.clusterSecret() != null) {
        console.print(each.inWords());
      } else {
        files
            .computeIfAbsent(each.message(), unused -> new ArrayList<>())
            .add(String.valueOf(each.file()));
      }
    }
    files.forEach((reason, names) -> console.print(Text.some(names) + ": skipped: " + reason));
    for (Finding finding : findings) {
      if (finding.severity() == Severity.error) {
        console.printFailure(finding.inWords());
      } else {
        console.print(finding.inWords());
      }
    }
    console.print(
        Text.count(checked, "ClusterSecret")
            + " checked: "
            + Text.count(errors(), "error")
            + ", "
            + Text.count(findings.size() - errors(), "warning"));
  }
}
