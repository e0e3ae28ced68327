package io.clustersecret.cli.check;

import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.ObjectName;
import io.clustersecret.common.model.Outline;
import io.clustersecret.common.rules.Problem;
import io.clustersecret.common.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds a ClusterSecret that has the name, or the copies, of one that was checked before. */
final class Clashes {
  private record Writer(Outline outline, Location location, List<NamespaceView> samples) {
    Optional<NamespaceView> sampleSharedWith(Writer other) {
      return samples.stream().filter(each -> other.outline.objection(each) == null).findFirst();
    }
  }

  private final Map<String, Location> names = new HashMap<>();
  private final Map<ObjectName, List<Writer>> writers = new HashMap<>();

  /** Where the name was last seen before; empty if it is new. */
  Optional<Location> addName(String name, Location location) {
    return Optional.ofNullable(names.put(name, location));
  }

  /** A warning, if there is an example of a namespace in which another has the same target. */
  Optional<Problem> addTarget(Outline outline, Location location) {
    Writer next = new Writer(outline, location, SampleNamespaces.of(outline));
    List<Writer> rivals = writers.computeIfAbsent(outline.target(), unused -> new ArrayList<>());
    Optional<Problem> clash =
        rivals.stream()
            .filter(rival -> !rival.outline().name().equals(outline.name()))
            .flatMap(
                rival ->
                    next
                        .sampleSharedWith(rival)
                        .or(() -> rival.sampleSharedWith(next))
                        .map(namespace -> clash(rival, namespace))
                        .stream())
            .findFirst();
    rivals.add(next);
    return clash;
  }

  private static Problem clash(Writer rival, NamespaceView namespace) {
    List<String> labels =
        namespace.labels().entrySet().stream()
            .filter(label -> !label.getKey().equals(SampleNamespaces.NAME_LABEL))
            .map(label -> label.getKey() + "=" + label.getValue())
            .sorted()
            .toList();
    ObjectName target = rival.outline().target();
    return new Problem(
        "target.name",
        "the ClusterSecret %s%s also writes the %s %s in a namespace such as %s%s, and only one of them can; change a target.name or a selection"
            .formatted(
                Text.brief(rival.outline().name()),
                rival.location().file() == null ? "" : " at " + rival.location().inWords(),
                target.kind(),
                Text.brief(target.name()),
                namespace.name(),
                labels.isEmpty() ? "" : " with the labels " + Text.some(labels)));
  }
}
