#!/usr/bin/env bash
# The Unity package, as near to Unity as can be had without it: compiled as C# 9 against .NET
# Standard 2.1, and run by Mono.
# shellcheck source=tests/packages/tally.sh
source "$LOCKSTEP_SOURCE/tests/packages/tally.sh"

root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
tar -xf "$LOCKSTEP_PACKAGES"/com.lockstep.netcode-*.tgz -C "$root" || exit
package=$root/package
assembly=$(jq -r .name "$package"/Runtime/*.asmdef).dll
mapfile -t runtime < <(find "$package/Runtime" -name '*.cs')

# The SDK's own compiler, which is the one that Unity uses.
compile() {
    local sdk
    sdk=$(dotnet --list-sdks | sed -n '$s/^\(.*\) \[\(.*\)\]$/\2\/\1/p')
    dotnet "$sdk/Roslyn/bincore/csc.dll" -nologo -noconfig -nostdlib -langversion:9 -warnaserror -optimize \
        -reference:"$sdk/../../packs/NETStandard.Library.Ref/2.1.0/ref/netstandard2.1/netstandard.dll" \
        -define:UNITY_2020_2_OR_NEWER "$@"
}

# build_program FOLDER SOURCE...: makes the script FOLDER/run.
build_program() {
    mkdir "$1"
    cp "$root/$assembly" "$package/Plugins/Linux/liblockstep.so" "$1"
    # shellcheck disable=SC2016
    printf '%s\n' '#!/bin/sh' 'exec mono "$(dirname "$0")/program.exe" "$@"' >"$1/run"
    chmod +x "$1/run"
    compile -reference:"$1/$assembly" -out:"$1/program.exe" "${@:2}"
}

compile -unsafe -nullable -target:library -out:"$root/$assembly" "${runtime[@]}" || exit
build_program "$root/tally" "${tally_sources[@]}" || exit
tally=$root/tally/run
library=$root/tally/liblockstep.so

test_the_sample_wins_a_race_beside_unitys_own_names() {
    build_program sample "$package"/Samples~/Race/*.cs "$LOCKSTEP_SOURCE/tests/packages/csharp/UnityEngine.cs"
    start_daemon --game sample/run --room-size 1
    expect_status 0 sample/run "$udp"
    expect_text out "Seat 0 wins."
    stop_daemon
}

test_every_asset_has_a_meta_file_with_a_guid_of_its_own() {
    cd "$package"
    expect_licences .
    diff <(find . -mindepth 1 ! -name '*.meta' ! -name 'Samples~' | sort) <(find . -name '*.meta' | sed 's/\.meta$//' | sort)
    find . -name '*.meta' -exec yq -c . {} + >"$root/metas"
    expect_json "$root/metas" 'map(.guid) | all(test("^[0-9a-f]{32}$")) and (unique | length) == length'
    expect_json "$root/metas" '[.[].PluginImporter.platformData[]? | select(.second.enabled == 1)
        | .first.Standalone // .second.settings.OS] | sort == ["Linux", "Linux64", "Win64", "Windows"]'
    expect_json package.json '.[0].version | test("^\\d+\\.\\d+\\.\\d+$")'
    [[ -d $(jq -r '.samples[0].path' package.json) ]]
}

# Unity refuses a plug-in that has an assembly's name, whatever the case.
test_the_assembly_is_not_named_as_a_plug_in() {
    diff /dev/null <(find "$package" -iname "$assembly")
}

test_a_platform_that_links_statically_imports_from_itself() {
    compile -unsafe -define:UNITY_IOS -target:library -out:static.dll "${runtime[@]}"
    expect_text static.dll __Internal
    if grep -q ls_worker_main static.dll; then
        fail "it would not link, since only Linux has ls_worker_main"
    fi
}

test_a_program_of_the_first_binding_compiles_and_plays() {
    build_program old "$LOCKSTEP_SOURCE/tests/kit/Play.cs"
    expect_released_program old/run
    # The file alone still suits the compiler that it was released for.
    mcs -warnaserror -out:alone.exe "$package/Runtime/Lockstep.cs" "$LOCKSTEP_SOURCE/tests/kit/Play.cs"
}

run_tests "$@"
