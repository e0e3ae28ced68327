/** Reads certificates and private keys. It does no I/O, and no message quotes what it read. */
@NullMarked
package io.clustersecret.common.pki;

import org.jspecify.annotations.NullMarked;
