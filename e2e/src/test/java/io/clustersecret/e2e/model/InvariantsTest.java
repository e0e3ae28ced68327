package io.clustersecret.e2e.model;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.OwnerReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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

  private static Invariants after(Step... steps) {
    List<State> past = new ArrayList<>(List.of(WANTED));
    Sightings seen = new Sightings();
    seen.add(
        SOURCE,
        new Sightings.Version(1, Optional.of(foreign(SOURCE, Map.of("token", "right"))), true));
    seen.add(SELECTED, new Sightings.Version(2, Optional.of(copy(SELECTED, "right")), false));
    seen.forgetThePast();
    for (Step step : steps) {
      past.add(past.get(past.size() - 1).after(step));
      if (step instanceof Step.PutSource put) {
        seen.add(
            put.place(),
            new Sightings.Version(3, Optional.of(foreign(put.place(), put.values())), true));
      } else if (step instanceof Step.Remove remove) {
        seen.add(remove.place(), new Sightings.Version(3, Optional.empty(), true));
      }
    }
    return new Invariants(new Past(past), seen, List.of());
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
