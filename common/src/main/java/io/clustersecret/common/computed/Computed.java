package io.clustersecret.common.computed;

import java.util.List;
import java.util.Set;

/** The recipe for one computed value. */
public sealed interface Computed permits Template, DockerLogin, Bundle {
  /** Each mention of a key, in the order written. */
  List<KeyUse> uses();

  /** The templates that it is made of. */
  List<Template> templates();

  /** The same recipe with none of these keys, if it can do without them; otherwise itself. */
  default Computed without(Set<String> keys) {
    return this;
  }

  /** Every key that it uses must be in the workspace. */
  byte[] compute(Workspace workspace) throws ComputeException;
}
