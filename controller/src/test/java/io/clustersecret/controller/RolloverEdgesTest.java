package io.clustersecret.controller;

import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.common.computed.Bundle;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A CA's rollover with unusual chains, edits and orders. */
class RolloverEdgesTest extends TrustRig {
  private final TestCa oldRoot = newRoot();
  private final TestCa oldLeaf = leafOf(oldRoot);
  private final TestCa root = newRoot();
  private final TestCa leaf = leafOf(root);

  private void begin(TestCa anchor, TestCa first, String ofBundle, String ofLeaf) {
    namespaces("pki", "a", "b");
    write(anchor, first);
    applyBundle(RETAIN, ofBundle);
    applyLeaf("trust", ofLeaf);
    follow();
  }

  @Test
  void aCrossSignedLeafDoesNotVouchForAnUndeliveredRoot() {
    TestCa bridged = leafOf(root.crossSignedBy(oldRoot, clock.instant()));
    begin(oldRoot, bridged, "", "");
    block("b", "trust");

    write(root, leaf);
    follow();

    assertThat(chain("a")).isEqualTo(bridged.chain());
  }

  @Test
  void anIntermediateInTheBundleStaysWhileACopyNeedsIt() {
    TestCa one = root.intermediate(clock.instant());
    TestCa two = root.intermediate(clock.instant());
    begin(one, leafOf(one), "", STAGES);

    write(two, leafOf(two));
    follow();
    pass(PAST_RETAIN);

    assertThat(roots("a")).contains(one.certificate());
  }

  @Test
  void theWaitEndsBeforeTheOldRootExpires() {
    TestCa brief = TestCa.root(clock.instant(), Duration.ofDays(10));
    begin(brief, leafOf(brief), "", "");
    block("b", "trust");
    write(root, leaf);
    follow();

    pass(Duration.ofDays(9));

    assertThat(chain("a")).isEqualTo(leaf.chain());
  }

  @ParameterizedTest
  @ValueSource(strings = {"approve", "undo"})
  void aStoredRevisionCanBeSteeredWhileANewerLeafWaits(String order) {
    begin(oldRoot, oldLeaf, "", STAGES);
    TestCa renewed = leafOf(oldRoot);
    write(oldRoot, renewed);
    follow();
    write(oldRoot, leaf);
    follow();
    changeLeader();

    steer(order, "2");
    steer("retry", "2");
    namespaces("c");
    follow();

    assertThat(List.of(chain("a"), chain("b"), chain("c")))
        .containsOnly((order.equals("undo") ? oldLeaf : renewed).chain());
    assertThat(ready("db")).startsWith(order.equals("undo") ? "Undone" : "WaitingForTrust");
  }

  @Test
  void aKeyThatIsAddedOrRenamedRetainsWhatTheOtherDoes() {
    begin(oldRoot, oldLeaf, "", "");
    write(root, oldLeaf);
    follow();
    String recipe = "{bundle: {from: ['ca.crt'], retain: '24h'}}";

    applyComputed(recipe, "renamed.pem");
    follow();
    applyComputed(recipe, "renamed.pem", "bundle.pem");
    follow();

    assertThat(roots("a")).hasSize(2);
  }

  @Test
  void theEditThatAddsRetainKeepsWhatWeGaveTheCopies() {
    namespaces("pki", "a", "b");
    write(oldRoot, oldLeaf);
    applyBundle("", "");
    follow();

    applyBundle(RETAIN, "");
    write(root, leaf);
    follow();

    assertThat(roots("a")).hasSize(2);
  }

  @Test
  void aTruststoreRetainsAndDropsAsABundleDoes() {
    TestCa brief = TestCa.root(clock.instant(), Duration.ofHours(1));
    namespaces("pki", "a");
    write(oldRoot.pem() + brief.pem(), oldLeaf);
    applyComputed("{truststore: {from: ['ca.crt'], retain: '24h', dropExpired: true}}", "store");
    follow();
    write(root, leaf);
    follow();
    assertThat(storeSize()).isEqualTo(3);

    pass(Duration.ofHours(1));
    assertThat(storeSize()).isEqualTo(2);
    pass(PAST_RETAIN);
    assertThat(storeSize()).isEqualTo(1);
  }

  @Test
  void aTrustedByWithoutTlsCrtIsWarnedOfAndPinsNoRoot() {
    begin(oldRoot, oldLeaf, "", "");
    apply("other", TOKEN + ", safeguards: {trustedBy: 'trust'}");
    write(root, leaf);
    follow();

    pass(PAST_RETAIN);

    assertThat(roots("a")).hasSize(1);
    assertThat(ready("other")).contains("safeguards.trustedBy does nothing");
  }

  @Test
  void anExpediteThatFoundNoDataDoesNotHitALaterRollover() {
    begin(oldRoot, oldLeaf, STAGES, "");
    deleteSecret("pki", "ca");
    follow();
    steer("trust", "expedite", "1");
    changeLeader();

    write(root, leaf);
    follow();

    assertThat(roots("a")).hasSize(2);
    assertThat(chain("a")).isEqualTo(oldLeaf.chain());
  }

  @ParameterizedTest
  @ValueSource(strings = {RETAIN + ", dropExpired: true", "dropExpired: true"})
  void anExpiryDoesNotStartAnUndoneRootAgain(String options) {
    String two = oldRoot.pem() + TestCa.root(clock.instant(), Duration.ofDays(2)).pem();
    namespaces("pki", "a", "b");
    write(two, leaf);
    applyBundle(options, STAGES);
    follow();
    write(two + root.pem(), leaf);
    follow();
    steer("trust", "undo", "2");

    pass(Duration.ofDays(3));
    assertThat(ready("trust")).startsWith("Undone");

    write(two, leaf);
    follow();
    assertThat(roots("a")).containsExactly(oldRoot.certificate());
  }

  @Test
  void aLeafsRecordThatCouldNotBeReadForAWhilePinsNoRoot() {
    begin(oldRoot, oldLeaf, "", "");
    write(root, leaf);
    follow();
    clock.pass(PAST_RETAIN);
    failReadsOfTheRecordOf("db");
    changeLeader();
    follow();
    assertThat(roots("a")).hasSize(2);

    api.endFaults();
    pass(Duration.ofMinutes(1));

    assertThat(roots("a")).hasSize(1);
  }

  private int storeSize() {
    byte[] store = Base64.getDecoder().decode(secret("a", "trust").at("/data/store").asText());
    return new Bundle(Bundle.Format.PKCS12, List.of(), null, false).contentsOf(store).size();
  }
}
