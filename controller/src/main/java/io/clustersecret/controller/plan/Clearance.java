package io.clustersecret.controller.plan;

import io.clustersecret.common.desire.Payload;
import io.clustersecret.common.desire.Supply;
import io.clustersecret.common.model.Place;
import java.util.Map;

/**
 * Which data the stages let out, and to whom.
 *
 * @param stored where the data of each payload is kept
 */
public record Clearance(Supply supply, Map<Payload, Place> stored) {}
