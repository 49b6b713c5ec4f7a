#!/bin/sh
# Writes a SCIP index of a C# repository, as Roslyn binds its names.
#
#   oracles/csharp/index.sh REPOSITORY OUTPUT.scip
#
# Needs the .NET SDK, 10 or later, whose own Roslyn and MSBuild it uses. It needs no network and no NuGet, and does not
# write to the repository. Projects are evaluated but not built; MSBuild's evaluation can read any file, so use it only
# on code that you trust. A name whose meaning hangs on a missing package is left out of the index.
set -eu

if [ $# -ne 2 ] || [ ! -d "$1" ]; then
    echo "usage: $0 REPOSITORY OUTPUT.scip" >&2
    exit 2
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_CLI_HOME="$work"

sdk=$(dotnet --list-sdks | sed -n '$s/^\([^ ]*\) \[\(.*\)\]$/\2\/\1/p')
runtime=$(dotnet --list-runtimes | sed -n 's/^Microsoft.NETCore.App \([^ ]*\) \[\(.*\)\]$/\2\/\1/p' | tail -n 1)
roslyn=$sdk/Roslyn/bincore
printf -- '-reference:"%s"\n' "$sdk"/../../packs/Microsoft.NETCore.App.Ref/"${runtime##*/}"/ref/*/*.dll \
    "$roslyn"/Microsoft.CodeAnalysis.dll "$roslyn"/Microsoft.CodeAnalysis.CSharp.dll \
    "$sdk"/Microsoft.Build.dll "$sdk"/Microsoft.Build.Framework.dll >"$work/references"
dotnet "$roslyn/csc.dll" -nologo -nullable:enable -warn:9999 -warnaserror -optimize -out:"$work/Oracle.dll" \
    @"$work/references" "$(dirname "$0")"/*.cs >&2
dotnet exec --runtimeconfig "$roslyn/csc.runtimeconfig.json" "$work/Oracle.dll" "$sdk" "$1" "$2"
