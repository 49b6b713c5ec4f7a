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

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
npm install --silent --prefix "$work" @sourcegraph/scip-python@0.6.6
package=$work/node_modules/@sourcegraph/scip-python

# This version misreports two things that Pyright has right. Set UNREPAIRED=1 to keep them.
# - All names of one `import *` get the symbol of the first that is used. So follow an import to
#   the variable, function or class (kinds 1, 5 and 6) that it names.
# - A class that is named like a built-in, such as `Warning`, is taken for the built-in.
repair() {
    grep -qF "$1" "$package/dist/scip-python.js" || { echo "scip-python has changed: no '$1' in it" >&2 && exit 1; }
    sed -i "s/$1/$2/" "$package/dist/scip-python.js"
}
if [ -z "${UNREPAIRED:-}" ]; then
    repair 'emitDeclaration(e,t){' '&{const d=this.evaluator.resolveAliasDeclaration(t,true,true);if([1,5,6].includes(d?.type))t=d}'
    repair 'if(this.isStdlib(t,' 'if(t.moduleName==="builtins"\&\&this.isStdlib(t,'
fi

# Test code is not scored, and is often most of a repository.
mkdir "$work/source"
(cd "$repository" && find . \( -name '.?*' -o -name tests \) -prune -o -type f \( -name '*.py' -o -name '*.pyi' \) -print0 |
    tar --null --files-from - -cf -) | tar -xf - -C "$work/source"
python3 -c 'import json, sys; print(json.dumps({"extraPaths": sys.argv[1:], "useLibraryCodeForTypes": True}))' "$@" \
    >"$work/source/pyrightconfig.json"

NODE_OPTIONS=--max-old-space-size=8192 "$work/node_modules/.bin/scip-python" index \
    --cwd "$work/source" --project-name project --project-version 0 --output "$work/index.scip"
# It writes as it goes, and half an index would be scored as a whole one.
mv "$work/index.scip" "$output"
