#!/usr/bin/env bash
# The replay commands with games that run in workers, and with matches that failed.
# shellcheck source=tests/support/script.sh
source "$LOCKSTEP_SOURCE/tests/support/script.sh"

ulimit -c 0
troubled=$LOCKSTEP_BIN/../tests/worker/troubled
fragile=(--game "$LOCKSTEP_BIN/../tests/replay/fragile.so")
rehearse() { "$LOCKSTEP_BIN/../tests/replay/rehearse" "$@" >m.lsr; }

# fail_in HOOK FRAME [CAUSE]: makes m.lsr a match of 20 frames that ended so, and sets `fault`.
fail_in() {
    fault=$(jq -cn --arg hook "$1" --argjson frame "$2" --arg cause "${3:-died of SIGSEGV}" \
        '{$hook, $frame, $cause}')
    ENDING="{\"ending\":\"failed\",\"fault\":$fault}" rehearse "${fragile[@]}" --frames 20
}

test_a_program_and_a_game_of_globals_verify_as_a_library_does() {
    local game
    rehearse --game "$troubled.so" --frames 45
    for game in "$troubled.so" "$troubled-program" "$troubled-globals.so"; do
        lockstep replay verify --json --game "$game" m.lsr
        lockstep replay verify --json --game "$game" --snapshots m.lsr
        lockstep replay verify --json --game "$game" --snapshots 7 m.lsr
        lockstep replay dump --json --game "$game" m.lsr
    done >all
    expect_json all 'length == 12 and all(.ok) and (map(.checksum) | unique | length == 1)'
}

test_reloading_every_nth_frame_finds_what_save_forgets() {
    rehearse --game "$troubled.so" --world forget=1
    expect_status 0 lockstep replay verify --game "$troubled-globals.so" m.lsr
    expect_status 1 lockstep replay verify --game "$troubled-globals.so" --snapshots=100 m.lsr
    expect_text err 'frame 200 comes out differently after saving and loading frame 100'
    expect_text out 'match.bells'
    mv m.lsr 100
    expect_status 1 lockstep replay verify --game "$troubled.so" --snapshots 100
    expect_text err 'frame 4 comes out differently after saving and loading frame 3'
}

test_verify_repeats_the_fault_of_any_hook() {
    local case
    for case in create:0 {step,over,checksum,save,load,cue,checkpoints,result,persist,map,view}:{19,20}; do
        fail_in "${case%:*}" "${case#*:}"
        CRASH_IN=${case%:*} CRASH_AT=${case#*:} \
            expect_status 1 lockstep replay verify --json "${fragile[@]}" m.lsr
        expect_json out ".[0] | del(.error) ==
            {ok: false, fault: $fault, recorded_fault: $fault, repeated: true}"
    done
}

test_a_failed_match_is_told_in_words() {
    fail_in step 20
    expect_status 0 lockstep replay info m.lsr
    expect_text out 'fault      step died of SIGSEGV at frame 20'
    expect_status 0 lockstep replay info --json m.lsr
    expect_json out ".[0].fault == $fault"

    export CRASH_IN=step CRASH_AT=20
    expect_status 1 lockstep replay verify "${fragile[@]}" m.lsr
    [[ $(<out) == 'failed, as it did on the server: step died of SIGSEGV at frame 20' ]] || fail "$(<out)"
    expect_text err 'm.lsr: the game failed: step died'
    expect_status 0 lockstep replay dump "${fragile[@]}" m.lsr
    expect_text out 'frame 19'
    expect_status 1 lockstep replay dump --json --frame 20 "${fragile[@]}" m.lsr
    expect_json out '.[0] | keys == ["error", "ok"]'

    CRASH_AT=7 expect_status 1 lockstep replay verify "${fragile[@]}" m.lsr
    expect_text out 'failed: step died of SIGSEGV at frame 7'
    expect_text out "the server's fault did not repeat: step died of SIGSEGV at frame 20"
}

test_a_mended_game_passes_and_says_that_the_fault_is_gone() {
    fail_in step 20 $'died \e[2J'
    expect_status 0 lockstep replay verify "${fragile[@]}" m.lsr
    expect_text out 'ok: 20 frames'
    expect_text out "the server's fault did not repeat: step died \\x1b[2J at frame 20"
}

test_in_process_the_fault_is_the_tools_own() {
    fail_in result 20
    CRASH_IN=result CRASH_AT=20 expect_status 139 lockstep replay verify --in-process "${fragile[@]}" m.lsr
    expect_status 1 lockstep replay verify --in-process --game "$troubled-program" m.lsr
    expect_text err '--in-process needs a .so'
}

test_a_workers_fault_is_no_desync_and_no_pass() {
    rehearse --game "$troubled.so" --frames 30 --checksum-every 0 --world babble=30 4>/dev/null
    local flag
    for flag in --json --snapshots; do
        expect_status 1 lockstep replay verify --json "$flag" --game "$troubled-program" m.lsr
        expect_json out '.[0] | keys == ["error", "fault", "ok"]
            and .fault.cause == "wrote nonsense to its pipe"'
    done
}

test_a_divergence_before_a_fault_is_still_told() {
    rehearse --game "$troubled.so" --frames 30 --cheat-frame 5 --snapshot-every 30 --world babble=25 4>/dev/null
    expect_status 1 lockstep replay verify --json --game "$troubled-program" m.lsr
    expect_json out '.[0] | .bad_frame == 15 and .fields == [] and .fault.frame == 25'
}

run_tests "$@"
