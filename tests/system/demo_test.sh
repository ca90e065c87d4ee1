#!/usr/bin/env bash
# shellcheck source=tests/support/script.sh
source "$LOCKSTEP_SOURCE/tests/support/script.sh"

expect_line() {
    grep -qE -- "$1" out || fail "no line matches '$1': $(cat out)"
}

# The user's own settings would stop the demo's server, if they reached it.
test_the_demo_shows_a_match_and_with_stay_keeps_its_server_up() {
    mkdir tmp
    TMPDIR=$PWD/tmp LOCKSTEP_CONFIG=missing.json lockstep demo --stay >out &
    local demo=$! checksum http data
    eventually sh -c "grep -q '^play ' out || ! kill -0 $demo"
    expect_line '^room +4 bots are matched into room [0-9a-z]+'
    expect_line '^referee +cheat-1 is caught at frame [0-9]+: creature\[[0-9]+\]\.health server'
    expect_line '^late +bot-2 .* [1-9][0-9]* missed inputs are filled in'
    expect_line '^console +> ci 1001$'
    expect_line '^ +1001 Chest chest$'
    checksum=$(sed -n 's/^end .* and 4 bots finish .* on checksum //p' out)
    expect_line "^replay +verified: .* checksum ${checksum:?}$"

    read -r http data < <(awk '$3 == "console" { print $5, $7 }' out)
    eventually sh -c "lockstep console --http $http --data $data players | grep -q bot-4"
    kill -TERM "$demo"
    wait "$demo"
    expect_status 1 lockstep console --http "$http" --data "$data" status
    rmdir tmp
}

test_a_demo_that_cannot_start_says_why() {
    TMPDIR=$PWD/missing expect_status 1 lockstep demo
    expect_text err 'set TMPDIR'
}

run_tests "$@"
