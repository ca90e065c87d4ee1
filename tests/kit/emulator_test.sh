#!/usr/bin/env bash
# A real program with its state in globals, Nestopia, on the real daemon.
# shellcheck source=tests/system/match.sh
source "$LOCKSTEP_SOURCE/tests/system/match.sh"
# shellcheck source=tests/kit/emulator.sh
source "$LOCKSTEP_SOURCE/tests/kit/emulator.sh"

# Nestopia never frees its video filter, and ASan's malloc ignores the adapter's wish for zeros.
export ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0:malloc_fill_byte=0:max_malloc_fill_size=100000000

emulator=(--game "$LOCKSTEP_BIN/example/emulator.so")

start_emulator() {
    has_emulator
    start_daemon "${emulator[@]}" --content "$cartridge" "${in_step[@]}" "$@"
}

# all_pass FRAME
all_pass() {
    call GET /v1/rooms >/dev/null
    expect_json reply ".[0].rooms | length > 0 and all(.frame >= $1)"
}

newest_frame() {
    call GET /v1/rooms >/dev/null
    jq '[.rooms[].frame] | max' reply
}

play_on() {
    eventually all_pass "$(($(newest_frame) + $1))"
}

expect_no_blame() {
    expect_no_desync
    [[ -z $(events determinism_suspect) ]] || fail "$(events determinism_suspect)"
}

test_two_rooms_go_on_through_a_rejoin_and_a_killed_worker() {
    local first second workers replay checksum
    has pgrep
    start_emulator --snapshot-every 50
    open_room '{"players": ["ann", "bob"]}'
    first=$room
    start_bots ann "${emulator[@]}" "${tickets[0]}"
    start_bots bob "${emulator[@]}" "${tickets[1]}"
    local rejoin=${tickets[1]}
    open_room '{"players": ["cat", "dan"]}'
    second=$room
    start_bots others "${emulator[@]}" "${tickets[@]}"
    await room_started 2
    play_on 60

    kill -TERM "${bots[bob]}"
    await_bots bob
    start_bots bob "${emulator[@]}" "$rejoin"
    eventually room_is '.players | all(.state == "playing")'
    play_on 45

    mapfile -t workers < <(pgrep -P "$daemon")
    ((${#workers[@]} >= 2)) || fail "two rooms have ${#workers[@]} workers"
    kill -KILL "${workers[0]}"
    play_on 45

    api 200 DELETE "/v1/rooms/$first"
    api 200 DELETE "/v1/rooms/$second"
    await_bots ann
    await_bots bob
    await_bots others
    await room_ended 2
    expect_no_blame
    events room_ended >ended
    expect_json ended '.[0].checksum != .[1].checksum'
    [[ $(grep -cE '"event":"(game_fault|worker_lost)"' log) == 1 ]] || fail "not one fault: $(<log)"
    cat ann bob others >summaries
    expect_json summaries "map(.finished) == [1, 1, 2] and
        (map(.checksums | to_entries[]) | unique) ==
        $(jq -cs 'map({key: .room, value: .checksum}) | unique' ended)"

    while read -r checksum replay; do
        lockstep replay verify --json "${emulator[@]}" "$replay" >verdicts
        lockstep replay verify --json "${emulator[@]}" --snapshots=40 "$replay" >>verdicts
        expect_json verdicts "length == 2 and all(.checksum == \"$checksum\")"
    done < <(jq -r '"\(.checksum) \(.replay)"' ended)
}

test_a_cheat_is_caught_and_repaired_in_its_own_process() {
    start_emulator --room-size 1 --match-frames 120
    play "${emulator[@]}" --count 1 --cheat 1
    expect_agreement summary
    events desync >desyncs
    expect_json desyncs 'length == 1 and (.[0].fields[0].name | startswith("byte["))'
    [[ -z $(events determinism_suspect) ]] || fail "$(events determinism_suspect)"
}

test_a_bot_rolls_the_emulator_back_in_its_one_match() {
    start_emulator --room-size 2 --match-frames 150
    start_bots other "${emulator[@]}" --count 1
    play "${emulator[@]}" --count 1 --rollback --delay 30
    expect_agreement summary
    expect_json summary '.[0].rollbacks > 0'
    await_bots other
    expect_verified "${emulator[@]}" --rollback=2
}

test_the_state_does_not_depend_on_what_the_memory_held() {
    local fill
    has_emulator
    for fill in 0 33 170; do
        MALLOC_PERTURB_=$fill lockstep sandbox "${emulator[@]}" --content "$cartridge" <<<$'step 30\nstatus'
    done | sort -u | grep -c checksum >distinct
    [[ $(<distinct) == 1 ]] || fail "there are $(<distinct) checksums"
}

test_what_is_no_cartridge_is_refused() {
    has_emulator
    echo hello >text
    expect_status 1 lockstep sandbox "${emulator[@]}" --content text /dev/null
    expect_text err 'not a cartridge'
    expect_status 1 lockstep sandbox "${emulator[@]}" /dev/null
    expect_text err 'give a .nes file as --content'
}

run_tests "$@"
