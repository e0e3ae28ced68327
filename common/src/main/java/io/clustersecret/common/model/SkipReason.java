package io.clustersecret.common.model;

/** Why a ClusterSecret does not write its copy in a namespace. */
public enum SkipReason {
  /** The installation is confined to other namespaces. */
  OUT_OF_SCOPE,
  /** No pattern of {@code matchNamespace} matches the name. */
  NOT_MATCHED,
  /** A pattern of {@code avoidNamespaces} matches the name. */
  AVOIDED,
  /** The namespace's labels do not meet {@code namespaceSelector}. */
  LABELS_DIFFER,
  /** The namespace meets no term of {@code anyOf}. */
  NO_TERM_MATCHES,
  /** The namespace has opted out by its annotation. */
  OPTED_OUT,
  /** The object there is one of the ClusterSecret's own sources. */
  OWN_SOURCE,
  /** A pattern ran out of steps on the name, so the selection is unknown. */
  PATTERN_TOO_COSTLY,
  NAMESPACE_TERMINATING,
  /** Kubernetes has finished with the namespace, and will delete nothing more in it. */
  NAMESPACE_ABANDONED,
  SUSPENDED,
  /** The sources are missing or unreadable, or do not come to valid data. */
  NO_DATA,
  /** The namespace's stage is not open, and there is no older revision that it may have. */
  STAGE_NOT_OPEN,
  /** A source is gone, and {@code missingSourcePolicy} is {@code Delete}. */
  SOURCE_GONE,
  /** The ClusterSecret is invalid, is being deleted, or cannot be worked out at present. */
  FROZEN,
  DELETED,
  /** The ClusterSecret was deleted, and the copy was meant to outlive it. */
  ORPHANED,
  /** The copy has an earlier name or kind, and stays until its successor exists. */
  OLD_NAME,
  /** The copy has an earlier name or kind, and another ClusterSecret is taking it over. */
  HANDED_OVER
}
