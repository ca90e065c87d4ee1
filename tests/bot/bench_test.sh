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

test_another_build_takes_turns_with_this_one() {
    cat >other <<'END'
#!/bin/sh
echo "$*" >>calls
echo "{\"rollback_us\": $((10 * $(wc -l <calls))), \"unknown\": 1}"
END
    chmod +x other
    expect_status 0 lockstep bench rollback --json --rounds 3 --seconds 2 --against ./other
    expect_json out '.[0] | .rollback_us > 0 and .other.rollback_us == 20
        and .other.library_percent == null and (.other | has("unknown") | not)'
    [[ $(uniq -c calls | xargs) == '3 bench rollback --json --players 1000 --seconds 2' ]] || fail "$(cat calls)"
    expect_status 1 lockstep bench rollback --against ./missing
    expect_text err './missing: No such file'
}

test_the_cost_of_workers_is_measured() {
    expect_status 0 lockstep bench workers --json --players 20 --seconds 1
    expect_json out '.[0] | .rooms == 2 and .in_daemon_us > 0 and .alone_adds_kb > .sharing_adds_kb
        and .sharing_adds_kb > 0 and has("alone_adds_us") and has("sharing_adds_us")'
}

test_a_bystander_is_timed_beside_each_trouble() {
    expect_status 0 lockstep bench isolation --json --players 20 --seconds 1
    expect_json out '.[0] | all(.["spike", "load", "crash", "hang", "heavy" | . + "_gap_ms"]; . > 0)
        and .heavy_rooms == 2 and .heavy_cores > 0 and has("reconnects")'
}

test_recovery_and_the_disk_are_measured() {
    expect_status 0 lockstep bench recovery disk --json --players 20 --seconds 1
    expect_json out '.[0] | .kill_gap_ms > 0 and .kill_skips == 0 and .restart_rooms == 2
        and .restart_all_s > 0.6 and .restart_healthz_ms > 0'
    expect_json out '.[1] | .disk_snapshots > 0 and .disk_left_mib > 0 and .disk_peak_mib < 8'
}

test_rollback_is_measured() {
    expect_status 0 lockstep bench rollback press --json --seconds 2
    expect_json out '.[0] | .rollback_us > 0 and .library_percent > 0 and .library_percent < 100'
    expect_json out '.[1] | .press_frames >= 1 and .deepest_frames > 0 and .desyncs == 0'
}

run_tests "$@"
