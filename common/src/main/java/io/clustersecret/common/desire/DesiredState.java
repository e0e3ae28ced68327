package io.clustersecret.common.desire;

import io.clustersecret.common.copy.Content;
import io.clustersecret.common.model.SkipReason;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one ClusterSecret wants in one namespace. Selection, suspension and a missing source all end
 * in this value, and nothing downstream asks about them again.
 */
public sealed interface DesiredState {
  /**
   * Whether the ClusterSecret selects the namespace, even if it writes nothing there. Also true if
   * a pattern ran out of steps, so that the answer is unknown.
   */
  boolean selected();

  /** Whether the namespace should have a copy as soon as there is data for one. */
  default boolean expectsCopy() {
    return this instanceof Present || (this instanceof Keep keep && keep.extent() == Extent.VALUES);
  }

  default boolean isBecause(SkipReason why) {
    return (this instanceof Absent absent && absent.why() == why)
        || (this instanceof Keep keep && keep.why() == why);
  }

  /**
   * The namespace should hold this.
   *
   * @param later newer data that it keeps if it holds that already, since no namespace goes back
   */
  record Present(Payload payload, List<Payload> later) implements DesiredState {
    public Present(Payload payload) {
      this(payload, List.of());
    }

    /** What a copy with this content should hold. */
    public Payload payloadFor(@Nullable Content held) {
      for (Payload each : later) {
        if (held != null && each.content().digest().equals(held.digest())) {
          return each;
        }
      }
      return payload;
    }

    @Override
    public boolean selected() {
      return true;
    }
  }

  /** The namespace should hold no copy. */
  record Absent(SkipReason why, boolean selected) implements DesiredState {}

  /**
   * What the namespace holds stays.
   *
   * @param heldBack what would be written otherwise, so that status can count the copies that have
   *     it
   */
  record Keep(SkipReason why, Extent extent, boolean selected, @Nullable Payload heldBack)
      implements DesiredState {

    static Keep everything(SkipReason why) {
      return new Keep(why, Extent.EVERYTHING, false, null);
    }
  }

  /** How much a {@link Keep} keeps. */
  enum Extent {
    /** No value is written. Everything else goes on, such as removing a copy under an old name. */
    VALUES,
    /** No copy is made, changed or revoked, but {@code deletionPolicy} still reaches them. */
    COPIES,
    /** Nothing is written at all. */
    EVERYTHING
  }
}
