package io.clustersecret.controller;

import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.common.kube.ApiFailure;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A CA's rollover, step by step. */
class RolloverTest extends TrustRig {
  private final TestCa oldRoot = newRoot();
  private final TestCa oldLeaf = leafOf(oldRoot);
  private final TestCa root = newRoot();
  private final TestCa leaf = leafOf(root.intermediate(clock.instant()));

  private void begin(String ofBundle, String ofLeaf) {
    namespaces("pki", "a", "b");
    write(oldRoot, oldLeaf);
    applyBundle(RETAIN, ofBundle);
    applyLeaf("trust", ofLeaf);
    follow();
    assertLeaf(oldLeaf);
  }

  /** The new leaf waits, since the namespace b refuses the bundle. */
  private void beginBlocked(String ofBundle, String ofLeaf) {
    begin(ofBundle, ofLeaf);
    block("b", "trust");
    write(root, leaf);
    follow();
    assertLeaf(oldLeaf);
  }

  @Test
  void bothRootsGoOutThenTheLeafAndTheOldRootStaysForItsTime() {
    begin("", "");

    write(root, leaf);
    follow();
    assertLeaf(leaf);
    assertThat(status("trust").at("/retained/0/certificate").asText())
        .startsWith("\"CN=root\", serial ");
    changeLeader();
    pass(Duration.ofHours(23));
    assertRoots(oldRoot, root);

    pass(Duration.ofHours(1));
    assertRoots(root);
    assertThat(status("trust").has("retained")).isFalse();
  }

  @Test
  void aTenantWhoBlocksTheBundleIsNamedAndCannotMakeTheLeafExpire() {
    beginBlocked("", "");
    assertThat(ready("db"))
        .startsWith("WaitingForTrust")
        .contains("has yet to deliver", "the namespace b fails");
    assertThat(status("db").path("certificatesExpire").asText())
        .isEqualTo(oldLeaf.certificate().getNotAfter().toInstant().toString());

    pass(Duration.ofDays(89));
    assertLeaf(oldLeaf);
    assertThat(roots("a")).hasSize(2);
    assertThat(status("trust").at("/retained/0/neededBy").toString()).isEqualTo("[\"db\"]");

    pass(Duration.ofDays(1));
    assertLeaf(leaf);
  }

  @Test
  void aNewLeaderWritesNothingWhileALeafWaits() {
    begin(STAGES, "rollout: {}");
    write(root, leaf);
    follow();
    pass(PAST_RETAIN);
    assertThat(ready("db")).contains("in trust, revision 2 is in the stage s");
    sent("");

    changeLeader();
    follow();

    assertThat(sent("")).allMatch(request -> request.startsWith("GET"));
  }

  @Test
  void aRenewalUnderThePresentRootDoesNotWait() {
    beginBlocked("", "");
    TestCa renewed = leafOf(oldRoot);

    write(root, renewed);
    follow();

    assertLeaf(renewed);
  }

  @Test
  void aRootStaysDeliveredWhateverFailsLater() {
    begin("", "");
    write(root, oldLeaf);
    follow();
    api.always("POST /api/v1/namespaces/c/secrets", ApiFailure.Reason.Denied);
    namespaces("c");
    changeLeader();

    write(root, leaf);
    follow();
    pass(PAST_RETAIN);

    assertLeaf(leaf);
    // A namespace without a copy needs no root.
    assertRoots(root);
  }

  @Test
  void theOldRootOutlastsItsTimeForAStaleConsumer() {
    begin("", "rollout: {}");
    startPod("a/server", null);
    follow();
    write(root, leaf);
    follow();

    changeLeader();
    pass(PAST_RETAIN);
    assertRoots(oldRoot, root);

    deletePod("a/server");
    follow();
    assertRoots(root);
  }

  @Test
  void aLeafThatNoRootTrustsWaitsAndItsIssuerIsNamed() {
    begin("", "");

    write(oldRoot, leaf);
    follow();

    assertLeaf(oldLeaf);
    assertThat(ready("db"))
        .startsWith("WaitingForTrust")
        .contains("no valid certificate of the new one's issuer, \"CN=root\" with the key ID");
  }

  @ParameterizedTest
  @CsvSource({"nothing, does not exist", "plain, has no bundle or truststore with retain"})
  void aTrustedByThatCanVouchForNothingLetsOnlyRenewalsPass(String named, String flaw) {
    apply("plain", TOKEN);
    begin("", "");
    applyLeaf(named, "");
    TestCa renewed = leafOf(oldRoot);
    write(oldRoot, renewed);
    follow();
    assertThat(ready("db")).startsWith("Synced").contains("warning", flaw);

    write(root, leaf);
    follow();

    assertLeaf(renewed);
    assertThat(ready("db")).startsWith("WaitingForTrust").contains(flaw);
  }

  @Test
  void anEditThatAddsTrustedByWithANewLeafWaitsToo() {
    namespaces("pki", "a", "b");
    write(oldRoot, oldLeaf);
    applyBundle(RETAIN, "");
    applyLeaf(null, "");
    follow();

    applyLeaf("trust", "");
    write(oldRoot, leaf);
    follow();

    assertLeaf(oldLeaf);
  }

  @Test
  void aCycleIsInvalidUntilItIsBroken() {
    begin("", "");
    String pair = "stringData: {'tls.crt': 'x'}";
    apply("x", pair + ", safeguards: {trustedBy: 'y'}");
    apply("y", pair + ", safeguards: {trustedBy: 'x'}");
    apply("z", "sources: [{secretRef: {namespace: 'a', name: 'db'}}]");
    applyLeaf("z", "");
    follow();
    assertThat(Stream.of("x", "y", "z", "db").map(this::ready))
        .allMatch(ready -> ready.matches("Invalid.*break the cycle"));

    apply("y", pair);
    applyLeaf("trust", "");
    follow();

    assertThat(Stream.of("x", "y", "z", "db").map(this::ready))
        .allMatch(ready -> ready.startsWith("Synced"));
  }

  @Test
  void deletingTheLeafFreesTheOldRoot() {
    begin("", "");
    write(root, oldLeaf);
    follow();
    pass(PAST_RETAIN);
    assertRoots(oldRoot, root);

    deleteClusterSecret("db");
    follow();

    assertRoots(root);
  }

  @Test
  void aBundleThatIsDeletedAndMadeAgainLetsTheLeafGo() {
    beginBlocked("", "");
    deleteClusterSecret("trust");
    api.endFaults();
    follow();
    assertThat(ready("db")).contains("does not exist");

    applyBundle(RETAIN, "");
    follow();

    assertLeaf(leaf);
  }

  @ParameterizedTest
  @ValueSource(strings = {"retain: '0s'", ""})
  void oneEditDropsARootForGoodAndTheLeafThenFlows(String options) {
    beginBlocked("", "");

    applyBundle(options, "");
    follow();
    applyBundle(RETAIN, "");
    follow();

    assertThat(roots("a")).containsExactly(root.certificate());
    assertLeaf(leaf);
  }

  @Test
  void aRootThatLeftWhileNothingWasRetainedNeverComesBack() {
    begin("", "");
    deleteClusterSecret("db");
    changeLeader();
    applyBundle("", "");
    write(root, leaf);
    follow();

    changeLeader();
    applyBundle(RETAIN, "");
    follow();

    assertRoots(root);
  }

  @Test
  void expeditingTheBundleDropsTheRootInEveryStageAndOnlyOnce() {
    begin(STAGES, "");
    write(root, leaf);
    follow();

    steer("trust", "expedite", "2");
    changeLeader();
    follow();
    assertRoots(root);
    assertLeaf(leaf);
    assertThat(revisions()).hasSize(1);

    TestCa third = newRoot();
    write(third, leafOf(third));
    follow();
    assertThat(roots("a")).hasSize(2);
    assertThat(roots("b")).containsExactly(root.certificate());
  }

  @Test
  void expeditingTheLeafEndsThisWaitAndNoLaterOne() {
    beginBlocked("", STAGES);

    steer("expedite", "1");
    follow();
    assertLeaf(leaf);

    TestCa third = newRoot();
    write(third, leafOf(third));
    follow();
    assertThat(ready("db")).startsWith("WaitingForTrust");
  }

  @Test
  void anExpiredRootIsDroppedWhenItExpiresButNeverTheLast() {
    TestCa brief = TestCa.root(clock.instant(), Duration.ofHours(1));
    TestCa longer = TestCa.root(clock.instant(), Duration.ofHours(2));
    namespaces("pki", "a", "b");
    write(brief, leafOf(brief));
    applyBundle(RETAIN + ", dropExpired: true", "");
    follow();
    write(longer, leafOf(longer));
    follow();
    assertRoots(brief, longer);

    pass(Duration.ofHours(1));
    assertRoots(longer);

    pass(Duration.ofHours(1));
    assertRoots(longer);
    assertThat(ready("trust")).startsWith("DataRejected").contains("every certificate has expired");
  }

  @Test
  void anUndoOfTheBundleIsRefusedOnceALeafRestsOnItsNewRoot() {
    begin(STAGES, "");
    write(root, leaf);
    follow();
    assertThat(status("trust").at("/rollout").has("cannotUndo")).isFalse();
    steer("trust", "approve", "2");
    follow();

    steer("trust", "undo", "2");

    assertRoots(oldRoot, root);
    assertThat(status("trust").at("/rollout/cannotUndo").asText())
        .contains("would not trust the tls.crt of db");
  }

  @Test
  void anUndoneRootIsNotRetainedAndTimeDoesNotStartItAgain() {
    begin(STAGES, "");
    deleteClusterSecret("db");
    write(root, leaf);
    follow();
    steer("trust", "undo", "2");
    pass(PAST_RETAIN);
    assertRoots(oldRoot);

    TestCa third = newRoot();
    write(third, leaf);
    follow();

    assertThat(roots("a")).containsExactlyInAnyOrder(oldRoot.certificate(), third.certificate());
  }

  @Test
  void anUndoOfTheLeafIsRefusedOnceItsOldRootIsGone() {
    begin("", STAGES);
    write(root, leaf);
    follow();
    steer("approve", "2");
    pass(PAST_RETAIN);
    assertRoots(root);

    steer("undo", "2");

    assertLeaf(leaf);
    assertThat(ready("db"))
        .contains("cannot be undone: the older revision's tls.crt does not chain");
  }

  @Test
  void aRecordThatIsDeletedIsWrittenAgain() {
    begin("", "");
    write(root, leaf);
    follow();

    api.objects.keySet().removeIf(path -> path.contains("clustersecret-record-"));
    afterEachRound();
    follow();
    changeLeader();
    follow();

    assertRoots(oldRoot, root);
  }

  @Test
  void aClusterSecretThatUsesNoneOfThisStoresNoCertificateButTellsItsExpiry() {
    namespaces("pki", "a");
    write(root, leaf);
    applyBundle("", "");
    applyLeaf(null, "");
    follow();

    assertThat(sent("clustersecret-record-"))
        .hasSize(2)
        .allMatch(request -> request.startsWith("GET"));
    assertThat(status("trust").path("certificatesExpire").asText())
        .isEqualTo(root.certificate().getNotAfter().toInstant().toString());
    assertThat(status("db").path("certificatesExpire").asText())
        .isEqualTo(leaf.certificate().getNotAfter().toInstant().toString());
  }

  private void assertLeaf(TestCa expected) {
    assertThat(List.of(chain("a"), chain("b"))).as(ready("db")).containsOnly(expected.chain());
  }

  private void assertRoots(TestCa... expected) {
    for (String namespace : List.of("a", "b")) {
      assertThat(roots(namespace))
          .as(ready("trust"))
          .containsExactlyInAnyOrderElementsOf(
              Stream.of(expected).map(TestCa::certificate).toList());
    }
  }
}
