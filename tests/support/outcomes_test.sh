#!/usr/bin/env bash
# Both kinds of test, in C and in bash, must tell a pass, a failure and a skip apart.
# shellcheck source=tests/support/script.sh
source "$LOCKSTEP_SOURCE/tests/support/script.sh"
unset CI LOCKSTEP_TEST_DATA

# expect_outcomes COMMAND...: it runs a suite like that of sample.c.
expect_outcomes() {
    LOCKSTEP_TEST_DATA=right expect_status 0 "$@"
    expect_text out "2 passed, 0 failed, 0 skipped"
    LOCKSTEP_TEST_DATA=wrong expect_status 1 "$@"
    expect_text out "1 passed, 1 failed, 0 skipped"
    expect_status 77 "$@"
    expect_text out "needs_data: LOCKSTEP_TEST_DATA is not set"
    expect_text out "1 passed, 0 failed, 1 skipped"
    CI=true expect_status 1 "$@"
    expect_text out "CI may skip nothing, and LOCKSTEP_TEST_DATA is not set"
    expect_text out "1 passed, 1 failed, 0 skipped"
}

# write_suite: makes ./suite of the test functions on stdin.
write_suite() {
    printf '%s\n' "source '$LOCKSTEP_SOURCE/tests/support/script.sh'" "$(cat)" run_tests >suite
}

test_c_tests_are_counted_by_outcome() {
    expect_outcomes "$LOCKSTEP_BIN/../tests/support/sample"
}

test_bash_tests_are_counted_by_outcome() {
    write_suite <<'END'
test_passes() { has bash; }
test_needs_data() { has_data; [[ $LOCKSTEP_TEST_DATA == right ]]; }
END
    expect_outcomes bash suite
}

test_a_missing_program_is_a_skip_and_a_status_of_77_is_not() {
    write_suite <<'END'
test_missing() { has bash no-such-program; false; }
test_status() { bash -c 'exit 77'; }
END
    expect_status 1 bash suite
    expect_text out "SKIPPED test_missing: no-such-program is not installed"
    expect_text out "0 passed, 1 failed, 1 skipped"
}

run_tests "$@"
