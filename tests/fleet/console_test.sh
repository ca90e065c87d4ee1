#!/usr/bin/env bash
# `lockstep console` against the real daemon.
# shellcheck source=tests/system/daemon.sh
source "$LOCKSTEP_SOURCE/tests/system/daemon.sh"

start() {
    start_daemon --world empty
    export LOCKSTEP_HTTP=$http LOCKSTEP_DATA=data XDG_STATE_HOME=$PWD/state
}

test_one_command_prints_its_answer_and_exits_with_its_outcome() {
    start
    open_room '{"players": ["Ann Lee", "Bo"]}'
    expect_status 0 lockstep console use "$room" "Ann Lee"
    expect_text out "seat 0: Ann Lee"
    expect_status 0 lockstep console "use $room Bo"
    expect_status 1 lockstep console statsu
    expect_text err status
    [[ ! -s out ]]
    stop_daemon INT
}

test_a_script_keeps_its_selection_and_stops_at_a_failure() {
    start
    open_room '{"players": ["Ann"]}'
    open_room '{"players": ["Bo"]}'
    printf '\xef\xbb\xbfuse %s\r\n\r\n# who is there?\r\nplayers' "$room" >script
    expect_status 0 lockstep console <script
    expect_text out "seat 0  Bo"
    ! grep Ann out || fail "the selection was lost"
    printf 'use nowhere\ndrain\n' >script
    expect_status 1 lockstep console <script
    expect_text err "stdin:1: stopped"
    [[ -z $(events draining) ]]
    head -c 3000000 /dev/zero | tr '\0' x >script
    expect_status 1 lockstep console <script
    expect_text err 1024
    stop_daemon INT
}

test_a_missing_token_a_wrong_one_and_no_server_each_say_the_way_out() {
    start
    expect_status 1 lockstep console --data nowhere status
    expect_text err "nowhere/admin.token"
    LOCKSTEP_ADMIN_TOKEN=not-the-token expect_status 1 lockstep console status
    expect_text err "refuses the token"
    LOCKSTEP_ADMIN_TOKEN=$(<data/admin.token) expect_status 0 lockstep console --data nowhere status
    expect_status 2 lockstep console --http host:port status
    stop_daemon INT
    expect_status 1 lockstep console status
    expect_text err "$http: Failed to connect"
}

test_a_token_is_read_as_the_server_reads_it() {
    mkdir data
    printf '\xef\xbb\xbf three plain words\r\n' >data/admin.token
    start
    expect_status 0 lockstep console status
    LOCKSTEP_ADMIN_TOKEN='three plain words' expect_status 0 lockstep console --data nowhere status
    stop_daemon INT
}

test_a_closed_stream_does_no_harm_and_a_full_one_is_a_failure() {
    start
    lockstep console status <&- >&- 2>&-
    ! lockstep console status >/dev/full 2>err || fail "lost output went unnoticed"
    expect_text err "could not all be written"
    stop_daemon INT
}

# at_terminal KEYS: types them at the prompt, once it shows, and leaves the screen in ./screen.
at_terminal() {
    : >screen
    # shellcheck disable=SC2094
    {
        eventually grep -q 'lockstep> ' screen
        printf '%b' "$1"
        eventually grep -q 'lockstep> .*quit' screen
    } | TERM=xterm script --quiet --return --command 'lockstep console' /dev/null >>screen
}

test_the_prompt_completes_names_and_remembers_lines() {
    start
    at_terminal 're\t\025stat\t\rquit\r'
    expect_text screen "resume, reload"
    expect_text screen "rooms 0, players 0"
    at_terminal '\033[A\rquit\r'
    expect_text screen "rooms 0, players 0"
    stop_daemon INT
}

run_tests "$@"
