#!/usr/bin/env bash
# shellcheck source=tests/support/script.sh
source "$LOCKSTEP_SOURCE/tests/support/script.sh"

# On a busy machine the run may not count, but it is measured all the same, and says which.
test_the_daemon_is_measured_beside_both_reference_servers() {
    lockstep bench network --json --players 20 --seconds 1 >out 2>err ||
        expect_text err 'this run does not count'
    expect_json out '.[0] | .players == 20 and .floor_us > 0 and .relay_us > 0 and .daemon_us > 0
        and (.against_floor - .daemon_us / .floor_us | fabs) < 0.1
        and .down_bytes_per_s > 30 * 16 and .on_time_percent > 0
        and if .ok then .on_time_percent >= 99 else .on_time_percent <= 99 end'
}

run_tests "$@"
