package io.clustersecret.controller.rollout;

import io.clustersecret.common.model.Place;

/**
 * A stored rollout cannot be read. It may be halted or undone, so it is kept, and no data goes out.
 */
final class UnreadableRecord extends Exception {
  UnreadableRecord(String what, Place place) {
    super(
        "cannot read "
            + what
            + " of "
            + place.inWords()
            + ", so the copies keep what they hold; run the release that stored it, or delete that Secret");
  }
}
