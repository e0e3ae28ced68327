package io.clustersecret.common.desire;

import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.common.copy.CachedObject;
import io.clustersecret.common.copy.Content;
import io.clustersecret.common.copy.ObjectMarks;
import io.clustersecret.common.copy.OurMetadata;
import io.clustersecret.common.model.ConflictPolicy;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.OtherReplicators;
import io.clustersecret.common.model.Outline;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.ReadyReason;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.model.SecretData;
import io.clustersecret.common.model.SkipReason;
import io.clustersecret.common.rules.Fixtures;
import io.clustersecret.common.time.Moment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The promises, held against every combination of what a decision can meet. */
class DecisionTest {
  private static final Place PLACE = new Place(Kind.SECRET, "team", "db");
  private static final Explanation WHY = new Explanation(ReadyReason.SourceNotFound, "");
  private static final OurMetadata MARKS = OurMetadata.of(Map.of(Marks.LABEL, "true"), Map.of());
  private static final Payload PAYLOAD =
      new Payload(
          Content.of("Opaque", false, Kind.SECRET.split(SecretData.EMPTY)),
          Set.of(),
          MARKS,
          0,
          HeldCertificates.NONE);

  /** {@code outline} is null for a ClusterSecret that is frozen or deleted. */
  private record Subject(Plan plan, Outline outline, boolean deleted) {}

  private record Case(
      Subject subject, NamespaceView namespace, CachedObject existing, boolean source) {
    Action decide() {
      Plan plan = subject.plan();
      return Decision.decide(
          plan.desireIn(namespace),
          new PlaceFacts(plan.copySpec(), PLACE, existing, false, source, true, null));
    }

    boolean isOurs() {
      return existing != null && existing.isCopyOf("db");
    }
  }

  private static final List<Case> CASES = cases();

  @Test
  void weOnlyTouchWhatIsOurs() {
    assertThat(CASES)
        .filteredOn(c -> c.existing != null && !c.isOurs() && c.decide() instanceof Action.Write)
        .isNotEmpty()
        .allMatch(
            c -> {
              ObjectMarks marks = c.existing.marks();
              boolean invited =
                  marks.isAdoptableBy("db")
                      || c.subject.outline().policies().conflict() != ConflictPolicy.Skip;
              return invited
                  && !c.source
                  && marks.owner() == null
                  && !marks.otherController()
                  && !(c.decide() instanceof Action.Delete);
            });
  }

  @Test
  void adoptingChangesNothingButMetadata() {
    assertThat(CASES)
        .filteredOn(c -> c.subject.plan().copySpec().conflictPolicy() == ConflictPolicy.Adopt)
        .filteredOn(
            c -> c.existing != null && !c.isOurs() && !c.existing.marks().isAdoptableBy("db"))
        .filteredOn(c -> c.decide() instanceof Action.Write)
        .isNotEmpty()
        .allMatch(
            c ->
                c.decide() instanceof Action.Update
                    && PAYLOAD.content().equals(c.existing.content()));
  }

  @Test
  void aClusterSecretNeverTouchesItsOwnSource() {
    assertThat(CASES)
        .filteredOn(c -> c.subject.plan().copySpec().sources().contains(PLACE))
        .isNotEmpty()
        .allMatch(c -> c.decide().equals(new Action.Skip(SkipReason.OWN_SOURCE)));
  }

  @Test
  void doubtNeverDeletes() {
    assertThat(CASES)
        .filteredOn(
            c ->
                c.decide() instanceof Action.Delete
                    && c.namespace.phase() != NamespaceView.Phase.ABANDONED)
        .isNotEmpty()
        .allMatch(
            c ->
                c.subject.outline() != null
                    ? c.subject.outline().objection(c.namespace) != null
                        || c.subject.plan().supply().equals(new Supply.Withheld(WHY, true))
                    : c.subject.deleted() && c.existing.marks().reference() != null);
  }

  @Test
  void nothingButADeletionGoesToATerminatingNamespace() {
    assertThat(CASES)
        .filteredOn(c -> c.namespace.isTerminating() && c.decide().needsRequest())
        .isNotEmpty()
        .allMatch(c -> c.decide() instanceof Action.Delete);
  }

  @Test
  void aSuspendedClusterSecretChangesOnlyOwnership() {
    assertThat(CASES)
        .filteredOn(c -> c.subject.outline() != null && c.subject.outline().policies().suspend())
        .filteredOn(c -> !c.namespace.isTerminating() && c.decide() instanceof Action.Write)
        .isNotEmpty()
        .allMatch(c -> c.decide() instanceof Action.SetOwner);
  }

  @Test
  void onlyACopyWithTheWantedBytesAndOwnerIsSynced() {
    assertThat(CASES)
        .filteredOn(c -> c.decide() instanceof Action.Synced)
        .isNotEmpty()
        .allMatch(
            c ->
                c.isOurs()
                    && PAYLOAD.content().equals(c.existing.content())
                    && Objects.equals(
                        c.existing.marks().referenceUid(),
                        c.subject.outline().policies().orphan() ? null : "uid"));
  }

  @Test
  void anUpdateNeverAsksForWhatKubernetesForbids() {
    assertThat(CASES)
        .filteredOn(c -> c.decide() instanceof Action.Update)
        .isNotEmpty()
        .allMatch(
            c -> {
              Content held = c.existing.content();
              return held.type().equals(PAYLOAD.content().type())
                  && (!held.immutable() || held.equals(PAYLOAD.content()));
            });
  }

  @ParameterizedTest
  @CsvSource({
    "false, , Skip[why=OLD_NAME]",
    "true, , Delete",
    "true, another, Skip[why=HANDED_OVER]"
  })
  void aCopyUnderAnOldNameGoesOnceItsSuccessorExistsUnlessItHasAnHeir(
      boolean superseded, String heir, String expected) {
    PlaceFacts facts =
        new PlaceFacts(
            copySpec("target: {name: 'new'}"),
            PLACE,
            copyOf("db", "uid"),
            superseded,
            false,
            true,
            heir);

    assertThat(Decision.decide(new DesiredState.Present(PAYLOAD), facts).toString())
        .startsWith(expected);
  }

  @ParameterizedTest
  @CsvSource({"db, Update", "third, Blocked", ", Blocked"})
  void anothersCopyIsTakenOnlyByItsHeir(String heir, String expected) {
    PlaceFacts facts =
        new PlaceFacts(
            copySpec("conflictPolicy: 'Replace'"),
            PLACE,
            copyOf("another", "theirs"),
            false,
            false,
            true,
            heir);

    assertThat(Decision.decide(new DesiredState.Present(PAYLOAD), facts).toString())
        .startsWith(expected);
  }

  private static CopySpec copySpec(String fields) {
    Outline outline = Fixtures.valid("data: {}, " + fields).outline();
    return Plan.of(outline, "uid", new Supply.Available(PAYLOAD)).copySpec();
  }

  private static CachedObject copyOf(String owner, String uid) {
    ObjectMarks marks =
        new ObjectMarks(
            owner,
            null,
            new ObjectMarks.Reference(owner, uid),
            false,
            false,
            false,
            OtherReplicators.NONE,
            MARKS,
            null);
    return new CachedObject(ResourceVersion.NONE, marks, PAYLOAD.content(), Moment.NEVER, null);
  }

  private static List<Case> cases() {
    List<Case> cases = new ArrayList<>();
    List<CachedObject> secrets = secrets();
    for (Subject subject : subjects()) {
      for (NamespaceView.Phase phase : NamespaceView.Phase.values()) {
        NamespaceView namespace =
            new NamespaceView("team", "n", ResourceVersion.NONE, Map.of(), List.of(), phase, false);
        for (CachedObject existing : secrets) {
          cases.add(new Case(subject, namespace, existing, false));
          cases.add(new Case(subject, namespace, existing, true));
        }
      }
    }
    return cases;
  }

  private static List<Subject> subjects() {
    List<Subject> subjects = new ArrayList<>();
    subjects.add(new Subject(Plan.deleted("db"), null, true));
    subjects.add(new Subject(Plan.frozen("db", Set.of(), false, WHY), null, false));
    for (int bits = 0; bits < 3 << 4; bits++) {
      String fields =
          """
          matchNamespace: ['%s'], conflictPolicy: '%s', deletionPolicy: '%s', suspend: %s,
          sources: [{secretRef: {namespace: '%s', name: 'db'}}]"""
              .formatted(
                  (bits & 1) == 0 ? "team" : "other",
                  List.of("Skip", "Replace", "Adopt").get(bits >> 4),
                  (bits & 4) == 0 ? "Delete" : "Orphan",
                  (bits & 8) != 0,
                  (bits & 2) == 0 ? "home" : "team");
      Outline outline = Fixtures.valid(fields).outline();
      for (Supply supply :
          List.of(
              new Supply.Available(PAYLOAD),
              new Supply.Withheld(WHY, false),
              new Supply.Withheld(WHY, true))) {
        subjects.add(new Subject(Plan.of(outline, "uid", supply), outline, false));
      }
    }
    return subjects;
  }

  private static List<CachedObject> secrets() {
    SecretData other = new SecretData(Map.of("k", new byte[1]));
    List<Content> contents =
        Arrays.asList(
            null,
            PAYLOAD.content(),
            Content.of("Opaque", true, Kind.SECRET.split(SecretData.EMPTY)),
            Content.of("Opaque", false, Kind.SECRET.split(other)),
            Content.of("Opaque", true, Kind.SECRET.split(other)),
            Content.of("other", false, Kind.SECRET.split(SecretData.EMPTY)));
    List<CachedObject> secrets = new ArrayList<>();
    secrets.add(null);
    for (String owner : Arrays.asList(null, "db", "another")) {
      for (String uid : Arrays.asList(null, "uid", "predecessor")) {
        for (String oddity : List.of("", "controlled", "adoptable", "duplicate", "deleting")) {
          ObjectMarks marks =
              new ObjectMarks(
                  owner,
                  oddity.equals("duplicate") && owner == null ? "db" : null,
                  uid == null ? null : new ObjectMarks.Reference("db", uid),
                  oddity.equals("controlled"),
                  oddity.equals("adoptable") && owner == null,
                  oddity.equals("deleting"),
                  OtherReplicators.NONE,
                  MARKS,
                  null);
          contents.forEach(
              content ->
                  secrets.add(
                      new CachedObject(ResourceVersion.NONE, marks, content, Moment.NEVER, null)));
        }
      }
    }
    return secrets;
  }
}
