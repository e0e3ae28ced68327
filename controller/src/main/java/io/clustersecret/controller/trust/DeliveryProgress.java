package io.clustersecret.controller.trust;

import io.clustersecret.common.desire.HeldCertificates;
import io.clustersecret.common.time.Moment;
import org.jspecify.annotations.Nullable;

/**
 * How far a ClusterSecret's newest data has got.
 *
 * @param asOf when its outcomes last changed
 * @param replaced whether no copy and no consumer holds any other data
 * @param obstacle what keeps it from some namespace or consumer; null if nothing does
 * @param inStages whether a stage is still kept from it
 */
public record DeliveryProgress(
    HeldCertificates certificates,
    Moment asOf,
    boolean replaced,
    @Nullable String obstacle,
    boolean inStages) {}
