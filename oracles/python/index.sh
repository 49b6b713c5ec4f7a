#!/usr/bin/env bash
# Writes a SCIP index of a Python repository with scip-python, which is built on Pyright.
#
#   oracles/python/index.sh REPOSITORY OUTPUT.scip [IMPORT_ROOT...]
#
# An import root is a folder, relative to the repository, from which its packages are imported.
# Activate a virtual environment with the repository's dependencies first: calls into a library
# that is not installed stay unjudged. Needs Node.js, npm and Python. The repository is not written to.
set -euo pipefail

if [ $# -lt 2 ] || [ ! -d "$1" ]; then
    echo "usage: $0 REPOSITORY OUTPUT.scip [IMPORT_ROOT...]" >&2
    exit 2
fi
repository=$1
output=$(realpath "$2")
shift 2

copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
(cd "$repository" && find . -name '.?*' -prune -o -type f \( -name '*.py' -o -name '*.pyi' \) -print0 |
    tar --null --files-from - -cf -) | tar -xf - -C "$copy"
python3 -c 'import json, sys; print(json.dumps({"extraPaths": sys.argv[1:], "useLibraryCodeForTypes": True}))' "$@" \
    >"$copy/pyrightconfig.json"

NODE_OPTIONS=--max-old-space-size=8192 npx --yes @sourcegraph/scip-python@0.6.6 index \
    --cwd "$copy" --project-name project --project-version 0 --output "$output"
