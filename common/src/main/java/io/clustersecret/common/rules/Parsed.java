package io.clustersecret.common.rules;

import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.ConflictPolicy;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.RolloutPolicy;
import io.clustersecret.common.model.Source;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The verdict on a manifest.
 *
 * @param valid null if there are problems
 * @param sources those that it names, even if it is invalid: they are protected all the same
 * @param kind of its copies, even if it is invalid
 * @param conflictPolicy the one in effect, even if it is invalid
 * @param serviceAccounts those that it names, even if it is invalid, so that one rejection can also
 *     list the rights that its author lacks
 * @param rollout its rollout policy, even if it is invalid, for the same reason
 */
public record Parsed(
    @Nullable ClusterSecret valid,
    List<Problem> problems,
    List<Source> sources,
    Kind kind,
    ConflictPolicy conflictPolicy,
    List<String> serviceAccounts,
    @Nullable RolloutPolicy rollout) {}
