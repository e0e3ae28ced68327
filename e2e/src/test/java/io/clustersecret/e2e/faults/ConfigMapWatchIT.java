package io.clustersecret.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.common.model.Kind;
import io.clustersecret.e2e.harness.TestCluster;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The watch of ConfigMaps, which widens on their first use and can be switched off. */
@Tag("long")
class ConfigMapWatchIT {
  private final TestCluster cluster = TestCluster.shared();
  @RegisterExtension final ProxiedControllers controllers = new ProxiedControllers(cluster);

  @Test
  void whileTheWideListFailsNothingIsRevokedAndAfterwardsNoChangeIsLost() {
    FaultProxy proxy = controllers.start(Map.of("WORKERS", "4")).proxy();
    Injection refusal = proxy.inject(call -> call.lists("configmaps"), new Fault.Refuse(500));
    cluster.useKind(Kind.CONFIG_MAP);
    Rotation rotation = new Rotation(cluster, 2, Map.of("missingSourcePolicy", "Delete"));
    rotation.awaitDelivery();
    List<String> uids = rotation.uids();

    rotation.rotate();
    refusal.awaitHits(refusal.hits().size() + 2);
    refusal.end();

    rotation.awaitDelivery();
    assertThat(rotation.uids()).isEqualTo(uids);
  }

  @Test
  void switchedOffTheControllerSendsNoRequestForConfigMaps() {
    FaultProxy proxy = controllers.start(Map.of("CONFIG_MAPS", "false")).proxy();
    Rotation rotation = Rotation.delivered(cluster, 1);

    cluster.patchClusterSecret(
        rotation.name(), "{\"target\":{\"kind\":\"ConfigMap\",\"keys\":[\"password\"]}}");

    assertThat(cluster.awaitReason(rotation.name(), "Invalid").at("/conditions/0/message").asText())
        .contains("has ConfigMaps switched off");
    assertThat(cluster.values(rotation.namespaces().get(0), rotation.name()))
        .isEqualTo(rotation.values());
    assertThat(proxy.calls(call -> call.resource().equals("configmaps"))).isEmpty();
  }
}
