package io.clustersecret.e2e.replication;

import io.clustersecret.common.model.Kind;
import org.junit.jupiter.api.Tag;

/** The same tests, with ConfigMaps as the copies and the sources. */
@Tag("long")
@Tag("extra")
class ConfigMapOwnershipIT extends OwnershipIT {
  ConfigMapOwnershipIT() {
    cluster.useKind(Kind.CONFIG_MAP);
  }
}
