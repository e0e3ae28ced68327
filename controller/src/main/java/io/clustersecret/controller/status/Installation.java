package io.clustersecret.controller.status;

import io.clustersecret.common.model.Scope;

/** What every status says of the installation. {@code lease} is {@code namespace/name}. */
public record Installation(Scope scope, String lease) {}
