package io.clustersecret.controller.copy;

import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.controller.cache.ObjectFeed;
import io.clustersecret.controller.cache.ObjectReply;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads every copy's data for a new leader, in a few requests. A copy's marks do not prove that its
 * data is right.
 */
public final class ExistingCopies {
  private static final Logger LOG = LoggerFactory.getLogger(ExistingCopies.class);

  /** Small, because each copy can be a mebibyte. Later pages grow if the copies are small. */
  private static final int FIRST_PAGE = 25;

  private ExistingCopies() {}

  /** Lists the copies into the feed. If the list fails, the workers read the rest one by one. */
  public static void read(Api api, Kind kind, String part, ObjectFeed feed)
      throws InterruptedException {
    try {
      api.list(
          Request.get(Paths.all(kind, part)).with("labelSelector", Marks.SELECTOR),
          FIRST_PAGE,
          ObjectReply.reader(kind),
          feed::learn);
    } catch (ApiFailure e) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      LOG.debug("Could not list the copies: {}", e.getMessage());
    }
  }
}
