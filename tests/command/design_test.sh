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

# Excel in western Europe saves "Größe Truhe" so. Those bytes are also valid GB18030.
western_table() {
    mkdir "$1"
    printf 'id,name\n%s,Gr\xf6\xdfe Truhe\n' "$2" >"$1/interactables.csv"
}

test_a_table_that_is_not_utf8_is_warned_of_until_its_encoding_is_stated() {
    western_table mine 7001
    expect_status 0 lockstep check --content builtin --content mine
    expect_text out "mine/interactables.csv:2: warning: this is not text in UTF-8"
    expect_text out '"encoding" in settings.json'
    echo '{"encoding": "windows-1252"}' >mine/settings.json
    expect_status 0 lockstep check --content builtin --content mine
    expect_text out "0 errors, 0 warnings"
    echo 'ci 7001' | lockstep sandbox --content builtin --content mine --world empty >out
    expect_text out "Größe Truhe"
}

test_a_stated_encoding_holds_only_for_the_csv_files_of_its_folder() {
    western_table first 7001
    western_table second 7002
    echo '{"encoding": "windows-1252"}' >first/settings.json
    echo '[{"id": 70, "name": "Größe"}]' >first/items.json
    expect_status 0 lockstep check --content builtin --content first --content second --json
    expect_json out 'map(.file) == ["second/interactables.csv", null]'
    echo 'give Größe 1' | expect_status 0 lockstep sandbox --content builtin --content first
}

test_an_unknown_encoding_is_an_error() {
    mkdir mine
    for name in klingon '' UTF-8//IGNORE; do
        echo "{\"encoding\": \"$name\"}" >mine/settings.json
        expect_status 1 lockstep check --content builtin --content mine
        expect_text out "mine/settings.json:1: unknown encoding '$name'"
    done
}

run_tests "$@"
