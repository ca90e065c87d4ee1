#!/usr/bin/env bash
# The NuGet package, in new projects outside the checkout.
# shellcheck source=tests/packages/tally.sh
source "$LOCKSTEP_SOURCE/tests/packages/tally.sh"

# Every test's folder is in this one, and so sees neither NuGet's own feed nor a package it has kept.
TMPDIR=$(mktemp -d)
trap 'rm -rf "$TMPDIR"' EXIT
export TMPDIR NUGET_PACKAGES=$TMPDIR/nuget TreatWarningsAsErrors=true
echo '<configuration><packageSources><clear /></packageSources></configuration>' >"$TMPDIR/nuget.config"

# build_project NAME NULLABLE SOURCE...: makes NAME/out/NAME.
build_project() {
    dotnet new console --no-restore --output "$1" >"$1.log" &&
        rm "$1/Program.cs" && cp "${@:3}" "$1" &&
        dotnet add "$1" package Lockstep.Netcode --source "$LOCKSTEP_PACKAGES" >"$1.log" &&
        dotnet build "$1" --configuration Release --output "$1/out" -p:Nullable="$2" >"$1.log" && return
    fail "$1 does not build: $(cat "$1.log")"
}

(cd "$TMPDIR" && build_project Tally enable "${tally_sources[@]}") || exit
tally=$TMPDIR/Tally/out/Tally
library=$TMPDIR/Tally/out/runtimes/linux-x64/native/liblockstep.so

test_the_guide_leads_from_an_empty_folder_to_a_refereed_match() {
    follow csharp.md 1
    block csharp.md csharp 1 >Race.cs
    block csharp.md csharp 2 >Program.cs
    (($(cat ./*.cs | wc -l) < 60)) || fail "the guide's program has 60 lines or more"
    diff Race.cs "$LOCKSTEP_SOURCE/client-sim/csharp/unity/Samples~/Race/Race.cs"
    follow csharp.md 2
    expect_text printed "with checksum $(last_checksum)"
    expect_json log 'any(.event == "desync" and (.fields[0].name | test("^runner\\[.\\]\\.metres$")))'
    follow csharp.md 3
    expect_text printed "checksum $(last_checksum)"
    [[ -z $(block csharp.md sh 4) ]] || fail "the guide has commands that were not followed"
}

test_the_package_holds_both_libraries_and_their_licences() {
    unzip -q "$LOCKSTEP_PACKAGES"/*.nupkg
    expect_licences .
    expect_text lib/netstandard2.1/Lockstep.Netcode.xml Lockstep.Netcode.Client
    cmp runtimes/win-x64/native/lockstep.dll "${tally%/*}/runtimes/win-x64/native/lockstep.dll"
}

# A game that is published for one platform has the native library beside the assemblies.
test_a_game_that_is_published_for_windows_has_no_two_files_of_one_name() {
    expect_status 0 dotnet publish "$TMPDIR/Tally" --runtime win-x64 --no-self-contained -p:UseAppHost=false \
        --artifacts-path "$PWD/work" --output published --source "$LOCKSTEP_PACKAGES"
    [[ -f published/lockstep.dll ]]
    diff /dev/null <(find published -type f | sort -f | uniq -di)
}

test_a_program_of_the_first_binding_compiles_and_plays() {
    build_project Play disable "$LOCKSTEP_SOURCE/tests/kit/Play.cs"
    expect_released_program Play/out/Play
}

run_tests "$@"
