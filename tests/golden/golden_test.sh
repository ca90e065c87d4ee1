#!/usr/bin/env bash
# If these fail, the same frames now give another state. See "Golden replays" in docs/replays.md.
# shellcheck source=tests/support/script.sh
source "$LOCKSTEP_SOURCE/tests/support/script.sh"

golden=$LOCKSTEP_SOURCE/tests/golden

test_the_golden_replays_end_as_they_always_did() {
    (cd "$golden" && "$LOCKSTEP_BIN/../tests/golden/verify" ./*.lsr) >out
    diff "$golden/checksums.txt" out
}

test_a_snapshot_misses_nothing_of_them() {
    for replay in "$golden"/*.lsr; do
        expect_status 0 lockstep replay verify --snapshots "$replay"
    done
}

test_a_rollback_leaves_nothing_behind_in_them() {
    for replay in "$golden"/*.lsr; do
        expect_status 0 lockstep replay verify --rollback=2 "$replay"
    done
}

run_tests "$@"
