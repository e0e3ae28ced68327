/** Lists who holds a copy, and who uses it. */
@NullMarked
package io.clustersecret.cli.holders;

import org.jspecify.annotations.NullMarked;
