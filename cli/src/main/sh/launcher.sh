#!/bin/sh
# The kubectl plugin for ClusterSecrets. The rest of this file is a jar.
java=${JAVA_HOME:+$JAVA_HOME/bin/}java
if ! command -v "$java" >/dev/null; then
  echo "error: $java was not found; install Java 17 or later, or set JAVA_HOME" >&2
  exit 1
fi
# kubectl completes a plugin's words by running a program of this name.
case $0 in *kubectl_complete-clustersecret) set -- __complete "$@" ;; esac
terminal=false
if [ -t 1 ] && [ "${TERM:-dumb}" != dumb ]; then terminal=true; fi
exec "$java" -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -Xms32m \
  -Dclustersecret.terminal=$terminal -jar "$0" "$@"
