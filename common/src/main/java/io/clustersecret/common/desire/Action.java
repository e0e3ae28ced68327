package io.clustersecret.common.desire;

import io.clustersecret.common.copy.CachedObject;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.SkipReason;

/** What to do about one place. */
public sealed interface Action {
  default boolean needsRequest() {
    return this instanceof Write || this instanceof Read;
  }

  /** The copy is right. */
  record Synced() implements Action {}

  /** There is nothing for us to do here. */
  record Skip(SkipReason why) implements Action {}

  /** Something is wrong, and we may not mend it by writing. */
  record Blocked(Explanation why) implements Action {}

  /** The object's data must be read before anything can be decided. */
  record Read() implements Action {}

  /** The actions that change something. All but a create name the version that was judged. */
  sealed interface Write extends Action {}

  /** The writes that carry the data. */
  sealed interface Delivery extends Write {
    Payload payload();
  }

  record Create(Payload payload) implements Delivery {}

  record Update(Payload payload, CachedObject judged) implements Delivery {}

  /** Delete and create, for what Kubernetes does not let an update change. */
  record Recreate(Payload payload, CachedObject judged) implements Delivery {}

  /** Set or remove the ownerReference, and nothing else. */
  record SetOwner(CachedObject judged) implements Write {}

  record Delete(CachedObject judged) implements Write {}
}
