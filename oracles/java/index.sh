#!/bin/sh
# Writes a SCIP index of a Java repository, as javac binds its names. It leaves out src/test.
#
#   oracles/java/index.sh REPOSITORY OUTPUT.scip
#
# Needs a JDK, 17 or later and as new as the source. It needs no network, runs no build and no annotation processor,
# and does not write to the repository. A name whose meaning hangs on a missing jar is left out of the index.
set -eu

if [ $# -ne 2 ] || [ ! -d "$1" ]; then
    echo "usage: $0 REPOSITORY OUTPUT.scip" >&2
    exit 2
fi

classes=$(mktemp -d)
trap 'rm -rf "$classes"' EXIT
javac -Xlint:all -Werror -d "$classes" "$(dirname "$0")"/*.java
java -Xss64m -XX:+UseSerialGC -XX:InitialRAMPercentage=20 -XX:MaxRAMPercentage=50 -cp "$classes" Main "$1" "$2"
