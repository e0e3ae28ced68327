package io.clustersecret.controller;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CyclesTest extends TermRig {
  @BeforeEach
  void closeACycleOfThree() {
    namespaces("team");
    apply("a", Manifests.source("team", "c"));
    apply("b", Manifests.source("team", "a"));
    apply("c", Manifests.source("team", "b"));
    apply("tail", Manifests.source("team", "a"));
    settle();
  }

  @Test
  void eachMemberIsInvalidAndOneThatOnlyReadsFromItIsNot() {
    assertThat(ready("a"))
        .isEqualTo(
            "Invalid: sources[0]: the Secret team/c comes from this ClusterSecret's own copy, by way of the ClusterSecret b; break the cycle");
    assertThat(List.of("b", "c")).allMatch(name -> ready(name).startsWith("Invalid"));
    assertThat(ready("tail")).startsWith("SourceNotFound");
  }

  @Test
  void anEditOfOneMemberEndsItForAll() {
    apply("a", TOKEN);
    settle();

    assertThat(List.of("a", "b", "c", "tail")).allMatch(name -> "one".equals(token("team", name)));
  }

  @Test
  void anOptOutEndsIt() {
    namespace("team", ", annotations: {'clustersecret.io/exclude': 'b'}");
    settle();

    assertThat(List.of("a", "b", "c")).allMatch(name -> ready(name).startsWith("SourceNotFound"));
  }

  @Test
  void aForeignSecretInAMembersPlaceEndsIt() {
    putSecret("team", "a", "theirs");
    settle();

    assertThat(token("team", "c")).isEqualTo("theirs");
    assertThat(ready("a")).startsWith("Conflict");
  }
}
