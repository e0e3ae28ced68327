package io.clustersecret.e2e.model;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Three ClusterSecrets that are edited in every way but for rollouts. Names are few, so that things
 * collide.
 */
final class CopiesScript extends Script {
  private static final int KINDS_OF_EDIT = 23;
  private static final List<String> ENVS = List.of("prod", "prod", "dev");
  private static final List<String> CONFLICT_POLICIES = List.of("Skip", "Replace", "Adopt");

  private final List<String> names;
  private final List<String> targets;

  /** The name under which this cluster is registered as another one. */
  private final String hub;

  /** Under a name that copies have too. One ClusterSecret always reads it, so it is never free. */
  private final Place lastingSource;

  /** These are deleted now and then. */
  private final List<Place> passingSources;

  private final Map<Place, Map<String, String>> lastPut = new HashMap<>();

  CopiesScript(long seed, String prefix) {
    super(seed, prefix);
    names = List.of(prefix + "a", prefix + "b", prefix + "c");
    targets = List.of(prefix + "x", prefix + "y");
    hub = prefix + "hub";
    lastingSource = Place.secret(home, targets.get(0));
    passingSources =
        List.of(Place.secret(home, prefix + "source"), Place.configMap(home, prefix + "source"));
  }

  @Override
  void furnish() {
    add(new Step.PutNamespace(home, tags()));
    add(new Step.Register(hub, Step.Access.WORKING));
    rotate(lastingSource);
    passingSources.forEach(this::rotate);
    ObjectNode reader = readFrom(lastingSource, object());
    reader.putArray("matchNamespace");
    add(new Step.Create(prefix + "reader", reader));
    for (int i = 0; i < 2; i++) {
      add(newNamespace());
    }
    create(names.get(0));
    create(names.get(1));
  }

  @Override
  void draw() {
    String name = pick(names);
    Spec spec = state().specs().get(name);
    int dice = random.nextInt(100);
    if (dice >= 50) {
      disturb(name, dice);
    } else if (spec == null) {
      create(name);
    } else if (!spec.isValid() && random.nextBoolean()) {
      add(new Step.Edit(name, mending(spec)));
    } else if (dice < 35) {
      add(new Step.Edit(name, edit()));
    } else if (dice < 39) {
      // An invalid ClusterSecret is never observed, and one in a chain may be invalid.
      boolean observable = spec.isValid() && spec.source().stream().allMatch(lastPut::containsKey);
      add(new Step.Delete(name, observable && random.nextBoolean()));
    } else if (dice < 45) {
      avoidAndCreate(name);
    } else {
      chain(name, pick(names));
    }
  }

  private void disturb(String name, int dice) {
    String namespace = pick(List.copyOf(state().namespaces().keySet()));
    Optional<Spec> spec = state().spec(name);
    Place place = spec.map(each -> each.targetIn(namespace)).orElse(Place.secret(namespace, name));
    if (dice < 58) {
      rotate(source());
    } else if (dice < 60) {
      add(
          new Step.Register(
              hub,
              state().reachable().isEmpty()
                  ? Step.Access.WORKING
                  : pick(List.of(Step.Access.values()))));
    } else if (dice < 63) {
      add(new Step.Remove(pick(passingSources)));
    } else if (dice < 72) {
      add(new Step.PutNamespace(namespace, tags()));
    } else if (dice < 76) {
      add(
          dice < 74 || namespace.equals(home)
              ? newNamespace()
              : new Step.DeleteNamespace(namespace));
    } else if (dice < 79) {
      add(new Step.PutAccount(namespace));
    } else if (place.equals(lastingSource)) {
      rotate(place);
    } else if (dice < 88) {
      Content theirs =
          new Content(place.isConfigMap() ? "" : "Opaque", false, Map.of("theirs", value()));
      Optional<Content> wanted =
          spec.flatMap(each -> each.content(each.source().map(lastPut::get)));
      add(
          new Step.Plant(
              place,
              dice < 83 ? Step.Foreign.PLAIN : pick(List.of(Step.Foreign.values())),
              name,
              random.nextInt(3) == 0 ? wanted.orElse(theirs) : theirs));
    } else {
      harm(place);
    }
  }

  /**
   * Two changes that come by different watches, of which the second is safe only after the first.
   */
  private void avoidAndCreate(String name) {
    Step.PutNamespace namespace = newNamespace();
    ObjectNode patch = object();
    patch.putArray("avoidNamespaces").add(namespace.name() + "$");
    add(new Step.Edit(name, patch));
    add(namespace);
  }

  /**
   * Makes one ClusterSecret's copy the other's source. Sometimes it closes a cycle, and may soon
   * break it again.
   */
  private void chain(String reader, String writer) {
    if (state().spec(writer).isEmpty()) {
      create(writer);
    }
    feed(reader, writer);
    if (random.nextBoolean()) {
      feed(writer, reader);
      if (random.nextBoolean()) {
        add(new Step.Pause(random.nextInt(300)));
        add(new Step.Edit(pick(List.of(reader, writer)), readFrom(source(), object())));
      }
    }
  }

  private void feed(String reader, String writer) {
    ObjectNode everywhere = object().putNull("namespaceSelector");
    everywhere.putArray("matchNamespace").add(prefix);
    add(new Step.Edit(writer, everywhere));
    add(new Step.Edit(reader, readFrom(state().specs().get(writer).targetIn(home), object())));
  }

  private void create(String name) {
    ObjectNode fields = object().put("conflictPolicy", pick(CONFLICT_POLICIES));
    fields.putArray("matchNamespace").add(prefix);
    fields.putObject("stringData").put("token", value());
    if (random.nextInt(3) > 0) {
      readFrom(source(), fields);
    }
    if (random.nextBoolean()) {
      fields.putObject("target").put("name", pick(targets));
    }
    Spec spec = new Spec(name, fields);
    for (int i = 0; i < 5; i++) {
      spec = spec.patched(edit());
    }
    if (!spec.isValid() && random.nextInt(5) > 0) {
      spec = spec.patched(mending(spec));
    }
    add(new Step.Create(name, spec.fields()));
  }

  /** Some edits make the ClusterSecret invalid, alone or together with earlier ones. */
  private ObjectNode edit() {
    ObjectNode patch = object();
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
      case 6 -> patch.put("type", orNull("example.com/token"));
      case 7 -> patch.put("conflictPolicy", pick(CONFLICT_POLICIES));
      case 8 -> patch.put("deletionPolicy", random.nextInt(3) == 0 ? "Delete" : "Orphan");
      case 9 -> patch.put("missingSourcePolicy", random.nextInt(3) == 0 ? "Keep" : "Delete");
      case 10 -> patch.put("suspend", random.nextBoolean());
      case 11 -> {
        patch.putNull("sources");
        if (random.nextInt(4) > 0) {
          readFrom(source(), patch);
        }
      }
      case 12 ->
          patch.putObject("stringData").put(Spec.PASSWORD, random.nextBoolean() ? null : value());
      case 13 -> patch.putObject("stringData").put("token", value());
      case 14 -> {
        patch.putObject("target").putNull("kind").putNull("keys");
        if (random.nextInt(4) > 0) {
          suitConfigMaps(patch).put("kind", "ConfigMap");
        }
      }
      case 15 -> {
        compute(patch);
        if (random.nextBoolean()) {
          patch.putObject("target").putArray("keys").add(Spec.PASSWORD).add(Spec.COMPUTED_KEY);
        }
      }
      case 16 -> requirePassword(patch);
      case 17 -> patch.putArray("serviceAccounts").add(pick(List.of("*", "default", User.ACCOUNT)));
      case 18 -> patch.putNull(pick(List.of("computed", "safeguards", "serviceAccounts")));
      case 19 ->
          readFrom(pick(passingSources), patch)
              .withObject("/sources/0")
              .elements()
              .forEachRemaining(reference -> ((ObjectNode) reference).put("cluster", hub));
      case 20, 21 -> {
        patch.putArray("matchNamespace").add(pattern());
        patch
            .putObject("safeguards")
            .set("revocationLimit", JSON.valueToTree(pick(List.of(0, 1, "50%", "100%"))));
      }
      default -> { // If the rest of this manifest were obeyed, it would revoke every copy.
        patch.put(Spec.UNKNOWN_FIELD, prefix).putArray("matchNamespace");
      }
    }
    return patch;
  }

  private ObjectNode mending(Spec invalid) {
    ObjectNode patch = object().putNull(Spec.UNKNOWN_FIELD);
    patch.putArray("matchNamespace").add(prefix);
    patch.putObject("target").putNull("keys");
    if (invalid.makesConfigMaps()) {
      suitConfigMaps(patch);
    }
    return invalid.source().isPresent() ? patch : readFrom(source(), patch);
  }

  /** Returns the patch's {@code target}. */
  private static ObjectNode suitConfigMaps(ObjectNode patch) {
    ObjectNode target = patch.putNull("type").putNull("serviceAccounts").putObject("target");
    target.putArray("keys").add(Spec.PASSWORD);
    return target;
  }

  private String pattern() {
    return prefix + pick(List.of("", "team", "(app|home)", ".*-[13]$", "(?!app)", "nowhere"));
  }

  private Step.PutNamespace newNamespace() {
    return new Step.PutNamespace(nextNamespace(pick(List.of("team", "app"))), tags());
  }

  private State.Tags tags() {
    List<String> exclusions = List.of("*", pick(names), names.get(0) + "," + names.get(2));
    return new State.Tags(pick(ENVS), random.nextInt(4) == 0 ? pick(exclusions) : "");
  }

  private Place source() {
    return random.nextInt(4) == 0 ? lastingSource : pick(passingSources);
  }

  private void rotate(Place source) {
    lastPut.put(source, sourceValues());
    add(new Step.PutSource(source, lastPut.get(source)));
  }
}
