#!/usr/bin/env bash
# `lockstep sandbox` and `lockstep check` as programs.
# shellcheck source=tests/support/script.sh
source "$LOCKSTEP_SOURCE/tests/support/script.sh"

test_a_failed_command_is_placed_and_the_script_goes_on() {
    printf '# a comment\nnonsense\n\nstep 4' >script
    expect_status 1 lockstep sandbox --world empty script
    expect_text err "script:2: no command 'nonsense'"
    expect_text out "frame 5"
    expect_status 1 lockstep sandbox --world empty --json <script
    expect_json out 'map(.ok) == [false, true]'
}

test_a_script_reads_alike_however_it_was_saved() {
    printf 'ci 1001\nsia 5\n' | lockstep sandbox --world empty >plain
    expect_text plain "1001 "
    printf 'CI  1001\r\nSia 5 # 宝箱\r\n' | iconv -f UTF-8 -t UTF-16 >script
    expect_status 0 lockstep sandbox --world empty script
    cmp plain out
    expect_status 0 lockstep sandbox --world empty <script
    cmp plain out
    for end in '\r\n' '\r'; do
        printf '%b' "\xef\xbb\xbfci 1001${end}${end}sia 5${end}oops" >script
        expect_status 1 lockstep sandbox --world empty <script
        cmp plain out
        expect_text err "stdin:4: no command 'oops'"
    done
}

test_a_long_line_is_refused_and_the_next_is_read() {
    { head -c 100000 /dev/zero | tr '\0' a && printf '\nstep\n'; } >script
    expect_status 1 lockstep sandbox --world empty --json <script
    expect_json out '(.[0].error | contains("too long")) and .[1].frame == 2'
}

test_the_seed_decides_the_match() {
    for seed in 7 7 8; do
        echo status | lockstep sandbox --world empty --json --seed "$seed"
    done >out
    expect_json out '.[0].checksum == .[1].checksum and .[1].checksum != .[2].checksum'
}

test_what_stops_the_start_is_named() {
    expect_status 1 lockstep sandbox --world nowhere </dev/null
    expect_text err "no world 'nowhere'"
    expect_status 1 lockstep sandbox --world empty missing.txt
    expect_text err "missing.txt"
    expect_status 1 lockstep sandbox --world empty <.
    expect_text err "stdin: cannot read"
    expect_status 2 lockstep sandbox --players 0
}

test_the_shipped_content_is_clean() {
    expect_status 0 lockstep check
    expect_text out "0 errors, 0 warnings"
}

test_check_reports_every_fault_with_its_place() {
    mkdir mine
    printf '{\n"a": {"extends": "hreo"},\n"b": {"helth": {}}\n}' >mine/templates.json
    expect_status 1 lockstep check --content builtin --content mine
    expect_text out "mine/templates.json:2: extends: unknown template 'hreo'; did you mean 'hero'?"
    expect_text out "mine/templates.json:3: unknown key 'helth'; did you mean 'health'?"
    expect_status 1 lockstep check --content builtin --content mine --json
    expect_json out 'map(.line) == [2, 3, null] and .[2] == {ok: false, errors: 2, warnings: 0}'
}

run_tests "$@"
