#!/usr/bin/env bash
# What a studio gets from `meson install`, used as docs/own-game.md and docs/desyncs.md tell them to.
# shellcheck source=tests/support/script.sh
source "$LOCKSTEP_SOURCE/tests/support/script.sh"
# shellcheck source=tests/kit/emulator.sh
source "$LOCKSTEP_SOURCE/tests/kit/emulator.sh"

root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
meson install -C "$LOCKSTEP_BIN/.." --no-rebuild --quiet --destdir "$root" || exit
package=$(find "$root" -name lockstep.pc)
sed -i "s|^prefix=|prefix=$root|" "${package%/*}"/*.pc
export PKG_CONFIG_PATH=${package%/*}
prefix=$(pkg-config --variable=prefix lockstep)
example=$(pkg-config --variable=exampledir lockstep)
libdir=$(pkg-config --variable=libdir lockstep)
read -ra package_flags < <(pkg-config --cflags --libs lockstep)
export PATH=$prefix/bin:${PATH#"$LOCKSTEP_BIN:"} LD_LIBRARY_PATH=$libdir
export LOCKSTEP_LISTEN=127.0.0.1:0 LOCKSTEP_HTTP=off LOCKSTEP_LOG=json LOCKSTEP_MAX_LOAD=100
export LOCKSTEP_TICK_RATE=60
checkout=$LOCKSTEP_SOURCE
guide=$checkout/docs/own-game.md
hunt=$checkout/docs/desyncs.md
unset LOCKSTEP_BIN LOCKSTEP_SOURCE

listening_or_gone() {
    grep -q '"listening"' log || ! kill -0 "$1"
}

# serve OPTION...: starts the server in the background, logging to ./log, and sets `server`.
serve() {
    : >log
    lockstepd "$@" 2>>log </dev/null &
    eventually listening_or_gone $!
    expect_text log '"listening"'
    server=$(jq -r 'select(.event == "listening").udp' log)
    # shellcheck disable=SC2034
    api=$(jq -r 'select(.event == "listening").http' log)
}

last_checksum() {
    eventually grep -q '"room_ended"' log
    jq -r 'select(.event == "room_ended").checksum' log
}

# block LANGUAGE N: the guide's Nth block of code in that language.
block() {
    awk -v fence="\`\`\`$1" -v wanted="$2" \
        '/^```$/ { inside = 0 } inside { print } $0 == fence { inside = ++seen == wanted }' "$guide"
}

# follow N: runs the guide's Nth block of commands, on a free port, with their output in ./out.
follow() {
    # shellcheck disable=SC2016
    eval "$(block sh "$1" | sed 's/^lockstepd \(.*\) &$/serve \1/; s/127.0.0.1:7777/$server/; s/127.0.0.1:7780/$api/')" >out
}

test_the_guide_leads_to_a_refereed_match() {
    block c 1 >race.c
    follow 1
    expect_json log 'any(.event == "desync" and .fields[0].name == "runner[0].metres")'
    follow 2
    expect_text out "ok: 120 frames"
    expect_text out "checksum $(last_checksum)"
    expect_text out "runner[0].metres"
    follow 3
    expect_text out "ended at frame 30 with checksum $(last_checksum)"
    follow 4
    expect_json log 'any(.event == "desync")'
    expect_text out "ok: 120 frames"
    block c 3 >main.c
    follow 5
    expect_text out "ok: 60 frames"
    expect_text out "checksum $(last_checksum)"
    expect_status 2 ./race
    expect_text err 'give its path to --game'
    [[ -z $(block sh 7) ]] || fail "the guide has commands that were not followed"
}

test_the_strategy_guide_leads_to_a_battle() {
    has curl
    local guide=$checkout/docs/strategy.md
    LOCKSTEP_HTTP=127.0.0.1:0 no_proxy='*' follow 1
    expect_text out "3 finished"
    lockstep replay info war/replays/*.lsr >out
    expect_text out '"winning_team":0'
    follow 2
    expect_text out "ok: 300 frames"
    [[ -z $(block sh 3) ]] || fail "the page has commands that were not followed"
}

test_the_guide_referees_an_emulator() {
    has_emulator
    follow 6
    expect_text out "ok: 120 frames"
    expect_text out "checksum $(last_checksum)"
}

# build_race SED_SCRIPT: the guide's game, with a bug put in.
build_race() {
    block c 1 | sed "$1" >race.c
    cc -shared -fPIC race.c "${package_flags[@]}" -o race.so
}

test_the_hunt_finds_state_that_is_not_saved() {
    build_race 's/^} race;/uint32_t steps; &/; s/^    race \*r = match;$/& r->metres[0] += ++r->steps % 100 == 0;/'
    guide=$hunt follow 1
    expect_text out "ok: 150 frames"
    guide=$hunt follow 2 2>err || true
    expect_text out "first bad frame 100; last good frame 99"
    expect_text out "runner[0].metres expected"
    expect_text err "the game's snapshot misses some state"
    guide=$hunt follow 4
    expect_text out "runner[0].metres 50"
    expect_text out "checksum"
    [[ -z $(guide=$hunt block sh 5) ]] || fail "the page has commands that were not followed"
}

test_the_hunt_finds_state_that_is_never_set() {
    has valgrind
    build_race ''
    guide=$hunt follow 1
    guide=$hunt follow 3
    build_race 's/calloc(1, /malloc(/'
    guide=$hunt follow 3 2>err || true
    expect_text err "Uninitialised value was created by a heap allocation"
    expect_text err "create (race.c:10)"
}

test_the_worker_library_exports_its_one_function() {
    nm -D --defined-only --just-symbols "$libdir/liblockstep-worker.so" >exported
    [[ $(<exported) == ls_worker_main ]] || fail "it exports $(<exported)"
}

test_the_library_exports_its_headers_and_nothing_else() {
    grep -ohP '^LS_EXPORT .*?\Kls_\w+(?=\()' "$prefix"/include/lockstep/{client,replay,worker}.h | sort >declared
    expect_text declared ls_client_update
    nm -D --defined-only --just-symbols "$libdir/liblockstep.so" | sort | diff declared -
    ldd "$libdir/liblockstep.so" >needs
    if grep -E 'libuv|sqlite|microhttpd|curl|libcsv|libzip|expat' needs; then
        fail "the client library needs the server's libraries"
    fi
}

test_the_example_builds_from_the_package_and_plays_from_cpp() {
    has c++
    local strict=(-Wall -Wextra -Wpedantic -Werror)
    cc -std=c99 "${strict[@]}" -Wno-missing-field-initializers -shared -fPIC "$example/coins.c" \
        "${package_flags[@]}" -o coins.so
    c++ -std=c++11 "${strict[@]}" -x c++ "$example/player.c" -x none ./coins.so \
        "${package_flags[@]}" -o player
    serve --game ./coins.so --room-size 1 --match-frames 20 --data data
    expect_status 0 ./player "$server"
    expect_text out "ended at frame 20 with checksum $(last_checksum)"
}

# tools/test-packages plays it, since that needs Mono or .NET.
test_the_first_csharp_binding_is_installed() {
    cmp "$prefix/share/lockstep/csharp/Lockstep.cs" "$checkout/client-sim/csharp/Lockstep.cs"
}

test_the_installed_programs_use_nothing_of_the_checkout() {
    if ldd "$prefix"/bin/* | grep -F "$checkout"; then
        fail "a program links to the checkout"
    fi
    cp -a "$prefix" moved
    PATH=$PWD/moved/bin:$PATH
    serve --world arena --tick-rate 30 --room-size 2 --match-frames 15 --data data
    expect_status 0 lockstep bots --server "$server" --count 2
    last_checksum >/dev/null
    expect_status 0 lockstep replay verify data/replays/*.lsr

    expect_status 0 lockstep bench disk --seconds 1

    # They read the content beside them, and no other.
    echo '{' >moved/share/lockstep/content/worlds.json
    expect_status 1 lockstep check
    expect_text out "share/lockstep/content/worlds.json"
}

run_tests "$@"
