package io.clustersecret.e2e.faults;

import io.clustersecret.common.model.Kind;
import org.junit.jupiter.api.Tag;

/** The same tests, with ConfigMaps as the copies and the sources. */
@Tag("long")
@Tag("extra")
class ConfigMapOutagesIT extends OutagesIT {
  ConfigMapOutagesIT() {
    cluster.useKind(Kind.CONFIG_MAP);
  }
}
