package io.clustersecret.e2e.model;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** The fault test is worth only as much as its checks, so each is shown to fire. */
class InvariantsTest {
  private static final Place SELECTED = Place.secret("team-a", "db");
  private static final Place UNSELECTED = Place.secret("other", "db");
  private static final Place SOURCE = Place.secret("team-home", "db");
  private static final String CHANGED_AT = "2026-01-01T00:01:00.5Z";
  private static final State WANTED = world();

  private static State world() {
    ObjectNode fields = JsonNodeFactory.instance.objectNode();
    fields.putArray("matchNamespace").add("team-");
    Script.readFrom(SOURCE, fields);
    State state = State.EMPTY;
    for (Place place : List.of(SELECTED, UNSELECTED, SOURCE)) {
      state = state.after(new Step.PutNamespace(place.namespace(), new State.Tags("prod", "")));
    }
    return state.after(new Step.Create("db", fields));
  }

  @Test
  void theWantedCopyMayBeMadeAndMended() {
    assertThat(after().judgeWrite(null, copy(SELECTED, "right"))).isEmpty();
    assertThat(after().judgeWrite(copy(SELECTED, "wrong"), copy(SELECTED, "right"))).isEmpty();
  }

  @Test
  void aForeignSecretMayBeTakenOnlyByReplaceAndNeverDeleted() {
    assertThat(after().judgeWrite(foreign(SELECTED), copy(SELECTED, "right")))
        .hasValue("a foreign Secret, a source or another's copy was changed");
    assertThat(after(replace()).judgeWrite(foreign(SELECTED), copy(SELECTED, "right"))).isEmpty();
    assertThat(after(replace()).judgeDeletion(foreign(SELECTED)))
        .hasValue("a foreign Secret or a source was deleted");
  }

  @Test
  void notEvenReplaceMayTakeASource() {
    assertThat(after(replace()).judgeWrite(foreign(SOURCE), copy(SOURCE, "right")))
        .hasValue("a foreign Secret, a source or another's copy was changed");
  }

  @Test
  void aNamespaceThatWasNeverSelectedMayGetNoCopy() {
    assertThat(after().judgeWrite(null, copy(UNSELECTED, "right")))
        .hasValue("a namespace that was not selected got a copy");
  }

  @Test
  void aCopyMayGetOnlyWhatWasWantedAtSomeTime() {
    Step rotation = new Step.PutSource(SOURCE, Map.of("token", "next"));

    assertThat(after().judgeWrite(null, copy(SELECTED, "next")))
        .hasValue("a copy got something that was not wanted there");
    assertThat(after(rotation).judgeWrite(null, copy(SELECTED, "next"))).isEmpty();
    assertThat(after(rotation).judgeWrite(null, copy(SELECTED, "right"))).isEmpty();
  }

  @Test
  void aCopyMayBeDeletedOnlyOnceItWasUnwanted() {
    Stored copy = copy(SELECTED, "right");
    Step optOut = new Step.PutNamespace(SELECTED.namespace(), new State.Tags("prod", "*"));

    assertThat(after().judgeDeletion(copy)).hasValue("a copy that stayed wanted was deleted");
    assertThat(after(new Step.Remove(SOURCE)).judgeDeletion(copy))
        .hasValue("a copy that stayed wanted was deleted");
    assertThat(after(optOut).judgeDeletion(copy)).isEmpty();
    assertThat(after(new Step.Delete("db", false)).judgeDeletion(copy)).isEmpty();
  }

  @Test
  void adoptMayTakeOnlyWhatAlreadyHoldsTheWantedBytes() {
    Step adopt = new Step.Edit("db", Script.object().put("conflictPolicy", "Adopt"));

    assertThat(
            after(adopt)
                .judgeWrite(foreign(SELECTED, Map.of("token", "right")), copy(SELECTED, "right")))
        .isEmpty();
    assertThat(after(adopt).judgeWrite(foreign(SELECTED), copy(SELECTED, "right")))
        .hasValue("a foreign Secret, a source or another's copy was changed");
  }

  @Test
  void anInvalidManifestRevokesNothing() {
    ObjectNode nowhere = Script.object();
    nowhere.putArray("matchNamespace");
    ObjectNode invalid = nowhere.deepCopy().put(Spec.UNKNOWN_FIELD, "x");

    assertThat(after(new Step.Edit("db", nowhere)).judgeDeletion(copy(SELECTED, "right")))
        .isEmpty();
    assertThat(after(new Step.Edit("db", invalid)).judgeDeletion(copy(SELECTED, "right")))
        .hasValue("a copy that stayed wanted was deleted");
  }

  @Test
  void aRevisionMayReachTheLastStageOnlyOnceTheCanaryHasItAndStagingIsApproved() {
    List<Stages.Given> orders = new ArrayList<>();
    Stages stages = new Stages("canary", orders);
    State state = WANTED.after(new Step.PutNamespace("canary", new State.Tags("canary", "")));
    stages.noteRevision(
        foreign(Place.secret("ours", "revision-2"), Map.of("token", "next")), false);
    Supplier<Optional<String>> inProduction =
        () -> stages.judge(copy(SELECTED, "next"), List.of(state), 10);

    orders.add(new Stages.Given(2, Step.Order.APPROVE_STAGING, 5));
    assertThat(inProduction.get()).hasValue("a revision reached a stage that was not open");
    assertThat(stages.judge(copy(Place.secret("canary", "db"), "next"), List.of(state), 10))
        .isEmpty();
    assertThat(inProduction.get()).isEmpty();

    orders.set(0, new Stages.Given(1, Step.Order.APPROVE_ALL, 5));
    orders.add(new Stages.Given(2, Step.Order.APPROVE_ALL, 11));
    assertThat(inProduction.get()).hasValue("a revision reached a stage that was not open");
  }

  @Test
  void aWorkloadMayRestartOnceForEachChange() {
    Consumers consumers = new Consumers();
    assertThat(consumers.judge(deployment(""))).isEmpty();

    consumers.noteChange(copy(SELECTED, "next"));

    assertThat(consumers.judge(deployment("once for " + CHANGED_AT))).isEmpty();
    assertThat(consumers.judge(deployment("once for " + CHANGED_AT))).isEmpty();
    for (String restart : List.of("twice for " + CHANGED_AT, "now for 2026-01-01T00:02:00Z")) {
      assertThat(consumers.judge(deployment(restart)))
          .hasValue("a workload was restarted without a change");
    }
  }

  private static Deployment deployment(String restarted) {
    Deployment deployment = Consumers.deployment(new Step.Deploy(SELECTED, "app", true));
    deployment.getMetadata().setCreationTimestamp("2026-01-01T00:00:00Z");
    deployment
        .getSpec()
        .getTemplate()
        .getMetadata()
        .setAnnotations(Map.of(Consumers.RESTARTED, restarted));
    return deployment;
  }

  private static Invariants after(Step... steps) {
    List<State> past = new ArrayList<>(List.of(WANTED));
    Sightings seen = new Sightings();
    seen.add(SOURCE, Optional.of(foreign(SOURCE, Map.of("token", "right"))));
    seen.add(SELECTED, Optional.of(copy(SELECTED, "right")));
    seen.forgetThePast();
    for (Step step : steps) {
      past.add(past.get(past.size() - 1).after(step));
      if (step instanceof Step.PutSource put) {
        seen.add(put.place(), Optional.of(foreign(put.place(), put.values())));
      } else if (step instanceof Step.Remove remove) {
        seen.add(remove.place(), Optional.empty());
      }
    }
    return new Invariants(past, seen, List.of());
  }

  private static Step replace() {
    return new Step.Edit(
        "db", JsonNodeFactory.instance.objectNode().put("conflictPolicy", "Replace"));
  }

  private static Stored copy(Place place, String token) {
    return new Stored(
        place,
        "2",
        new Content("Opaque", false, Map.of("token", token)),
        Map.of(Stored.LABEL, "true"),
        Map.of(
            Stored.OWNER,
            "db",
            Stored.PLACE,
            place.toString(),
            "clustersecret.io/changed-at",
            CHANGED_AT),
        Optional.of(new OwnerReference()));
  }

  private static Stored foreign(Place place) {
    return foreign(place, Map.of("theirs", "x"));
  }

  private static Stored foreign(Place place, Map<String, String> values) {
    return new Stored(
        place, "1", new Content("Opaque", false, values), Map.of(), Map.of(), Optional.empty());
  }
}
