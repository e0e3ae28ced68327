package io.clustersecret.e2e.model;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.e2e.faults.Canary;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/**
 * Draws a world's steps from its seed alone, so that a seed always means the same steps. Names are
 * few, so that things collide.
 */
final class Script {
  private static final int STEPS_IN_A_ROUND = 9;
  private static final int KINDS_OF_EDIT = 14;
  private static final List<String> ENVS = List.of("prod", "prod", "dev");

  private final SplittableRandom random;
  private final String prefix;
  private final String home;
  private final List<String> names;
  private final List<String> targets;

  /** Under a name that copies have too. One ClusterSecret always reads it, so it is never free. */
  private final Place lastingSource;

  private final Place passingSource;
  private final List<Step> steps = new ArrayList<>();
  private State state = State.EMPTY;
  private int values;

  Script(long seed, String prefix) {
    this.random = new SplittableRandom(seed);
    this.prefix = prefix;
    home = prefix + "home";
    names = List.of(prefix + "a", prefix + "b", prefix + "c");
    targets = List.of(prefix + "x", prefix + "y");
    lastingSource = new Place(home, targets.get(0));
    passingSource = new Place(home, prefix + "source");
  }

  List<Step> nextRound() {
    steps.clear();
    if (state.namespaces().isEmpty()) {
      furnish();
    }
    for (int i = 0; i < STEPS_IN_A_ROUND; i++) {
      add(new Step.Pause(random.nextBoolean() ? 0 : random.nextInt(1000)));
      add(draw());
      if (random.nextInt(10) == 0) {
        avoidAndCreate(pick(names));
      }
    }
    return List.copyOf(steps);
  }

  private void furnish() {
    add(new Step.PutNamespace(home, tags()));
    add(rotate(lastingSource));
    add(rotate(passingSource));
    ObjectNode reader = JsonNodeFactory.instance.objectNode();
    reader.putArray("matchNamespace");
    readFrom(lastingSource, reader);
    add(new Step.Create(prefix + "reader", reader));
    for (int i = 0; i < 3; i++) {
      add(newNamespace());
    }
    add(create(names.get(0)));
    add(create(names.get(1)));
  }

  /**
   * Two changes that come by different watches, of which the second is safe only after the first.
   */
  private void avoidAndCreate(String name) {
    if (state.spec(name).isPresent()) {
      Step.PutNamespace namespace = newNamespace();
      ObjectNode patch = JsonNodeFactory.instance.objectNode();
      patch.putArray("avoidNamespaces").add(namespace.name() + "$");
      add(new Step.Edit(name, patch));
      add(namespace);
    }
  }

  private void add(Step step) {
    if (!step.equals(new Step.Pause(0))) {
      steps.add(step);
      state = state.after(step);
    }
  }

  private Step draw() {
    String name = pick(names);
    String namespace = pick(List.copyOf(state.namespaces().keySet()));
    int dice = random.nextInt(100);
    if (dice < 42 && state.spec(name).isEmpty()) {
      return create(name);
    } else if (dice < 37) {
      return new Step.Edit(name, edit());
    } else if (dice < 42) {
      return new Step.Delete(name, random.nextBoolean());
    } else if (dice < 53) {
      return rotate(random.nextInt(3) == 0 ? lastingSource : passingSource);
    } else if (dice < 57) {
      return new Step.DeleteSource(passingSource);
    } else if (dice < 69) {
      return new Step.PutNamespace(namespace, tags());
    } else if (dice < 75) {
      return dice < 73 || namespace.equals(home)
          ? newNamespace()
          : new Step.DeleteNamespace(namespace);
    }
    Place place = new Place(namespace, state.spec(name).map(Spec::targetName).orElse(name));
    if (place.equals(lastingSource)) {
      return rotate(place);
    } else if (dice < 83) {
      return new Step.Plant(place, pick(List.of(Step.Foreign.values())), name);
    }
    return dice < 90
        ? new Step.Remove(place)
        : new Step.Damage(place, pick(List.of(Step.Harm.values())));
  }

  private Step create(String name) {
    ObjectNode fields = JsonNodeFactory.instance.objectNode();
    fields.putArray("matchNamespace").add(prefix);
    fields.putObject("stringData").put("token", value());
    if (random.nextBoolean()) {
      readFrom(passingSource, fields);
    }
    if (random.nextBoolean()) {
      fields.putObject("target").put("name", pick(targets));
    }
    Spec spec = new Spec(name, fields);
    for (int i = 0; i < 4; i++) {
      spec = spec.patched(edit());
    }
    return new Step.Create(name, spec.fields());
  }

  private ObjectNode edit() {
    ObjectNode patch = JsonNodeFactory.instance.objectNode();
    switch (random.nextInt(KINDS_OF_EDIT)) {
      case 0 -> patch.putArray("matchNamespace").add(pattern());
      case 1 -> {
        var avoided = patch.putArray("avoidNamespaces");
        if (random.nextBoolean()) {
          avoided.add(prefix + pick(List.of("app", "home", "team-1")));
        }
      }
      case 2 -> {
        patch.putNull("namespaceSelector");
        if (random.nextBoolean()) {
          patch.putObject("namespaceSelector").putObject("matchLabels").put("env", pick(ENVS));
        }
      }
      case 3 -> patch.putObject("target").put("name", orNull(pick(targets)));
      case 4 -> patch.putObject("target").put("immutable", random.nextBoolean());
      case 5 -> patch.putObject("target").putObject("labels").put("tier", orNull(pick(ENVS)));
      case 6 -> patch.put("type", pick(List.of("Opaque", "example.com/token")));
      case 7 -> patch.put("conflictPolicy", random.nextInt(3) == 0 ? "Skip" : "Replace");
      case 8 -> patch.put("deletionPolicy", random.nextInt(3) == 0 ? "Delete" : "Orphan");
      case 9 -> patch.put("missingSourcePolicy", random.nextInt(3) == 0 ? "Keep" : "Delete");
      case 10 -> patch.put("suspend", random.nextBoolean());
      case 11 -> {
        patch.putNull("sources");
        if (random.nextInt(4) > 0) {
          readFrom(random.nextBoolean() ? lastingSource : passingSource, patch);
        }
      }
      case 12 -> patch.putObject("stringData").put("password", orNull(value()));
      default -> patch.putObject("stringData").put("token", value());
    }
    return patch;
  }

  private String pattern() {
    return prefix + pick(List.of("", "team", "(app|home)", ".*-[13]$", "(?!app)", "nowhere"));
  }

  private Step.PutNamespace newNamespace() {
    int number = state.namespaces().size() + state.terminated().size();
    return new Step.PutNamespace(prefix + pick(List.of("team-", "app-")) + number, tags());
  }

  private State.Tags tags() {
    List<String> exclusions = List.of("*", pick(names), names.get(0) + "," + names.get(2));
    return new State.Tags(pick(ENVS), random.nextInt(3) == 0 ? pick(exclusions) : "");
  }

  private Step rotate(Place source) {
    return new Step.PutSource(source, Map.of("password", value()));
  }

  static void readFrom(Place source, ObjectNode fields) {
    fields
        .putArray("sources")
        .addObject()
        .putObject("secretRef")
        .put("namespace", source.namespace())
        .put("name", source.name());
  }

  private String value() {
    return Canary.value("v" + ++values);
  }

  private String orNull(String text) {
    return random.nextInt(3) == 0 ? null : text;
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
