#!/usr/bin/env bash
# The sandbox with a studio's game, as a library and as a program.
# shellcheck source=tests/support/sandbox.sh
source "$LOCKSTEP_SOURCE/tests/support/sandbox.sh"

coins=$LOCKSTEP_BIN/example/coins.so
troubled=$LOCKSTEP_BIN/../tests/worker/troubled

# script COMMAND...: writes them to ./script.
script() {
    printf '%s\n' "$@" >script
}

test_a_library_and_a_program_give_the_same_answers() {
    script 'hold 5' 'step 3' 'gold please' 'use 1' 'press 0x10' 'leave' 'join' 'show' 'dump' 'status'
    lockstep sandbox --json --game "$troubled.so" --players 2 script >library
    lockstep sandbox --json --game "$troubled-program" --players 2 script >program
    diff library program
    expect_json program '.[7] == {ok: true, frame: 9, gold: 1, stride: 1}
        and .[8].state.match.gold == 1'
}

test_numbers_hold_the_bits_of_an_input() {
    script 'hold 1 0x2' 'step 4' 'press 0' 'hold' 'step 9' 'dump'
    expect_status 0 lockstep sandbox --game "$coins" script
    expect_text out 'player[0].x 6'
    expect_text out 'player[0].y 6'

    script 'hold jump' 'hold 16' 'hold 1x' 'hold 0x100000000' 'hold -1' 'hold 0x'
    expect_status 1 lockstep sandbox --json --game "$coins" script
    expect_json out 'length == 6 and all(.ok | not) and (.[0].error | test("such as 5 or 0x10"))
        and (.[1].error | test("legal_bits are 0xf$"))'
}

test_a_full_room_joins_over_as_many_frames_as_a_server_needs() {
    script 'status' 'dump'
    expect_status 0 lockstep sandbox --json --game "$coins" --players 128 script
    expect_json out '.[0].frame == 4 and (.[1].state.player | all(.present == 1))'
    expect_status 0 lockstep sandbox --json --game "$troubled-program" --players 128 script
}

test_a_workers_fault_ends_the_script() {
    local world text
    script 'step 5' 'step 20' 'status'
    while IFS='|' read -r world text; do
        expect_status 1 lockstep sandbox --json --game "$troubled-program" --world "$world" \
            --step-limit 2s script
        expect_json out "map(.ok) == [true, false] and .[1].error == \"the game failed: $text\""
    done <<'END'
crash=10|step died of SIGSEGV at frame 10
hang=10|step did not answer within 2 s at frame 10
END
    expect_status 1 lockstep sandbox --game "$troubled-program" --world crash=1 /dev/null
    expect_text err 'the game failed: step died of SIGSEGV at frame 1'
}

test_a_program_that_is_no_game_is_refused() {
    expect_status 1 lockstep sandbox --game /bin/true /dev/null
    expect_text err '/bin/true: it is no game'
}

test_a_warning_about_the_content_is_shown() {
    printf 'id,name\n7,\xb1\xa6\xcf\xe4\n' | content interactables.csv
    expect_status 0 lockstep sandbox --content builtin --content content --world empty /dev/null
    expect_text err 'interactables.csv'
    expect_text err 'warning: '
}

run_tests "$@"
