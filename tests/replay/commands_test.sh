#!/usr/bin/env bash
# shellcheck source=tests/support/script.sh
source "$LOCKSTEP_SOURCE/tests/support/script.sh"

coins=$LOCKSTEP_BIN/example/coins.so
rehearse() { "$LOCKSTEP_BIN/../tests/replay/rehearse" "$@"; }

test_info_describes_a_replay_without_its_game() {
    rehearse --game "$coins" --seed 18446744073709551615 >m.lsr
    expect_status 0 lockstep replay info m.lsr
    expect_text out "600 at 30 Hz (0:20)"
    expect_text out "seat 3     bot-3"
    expect_status 0 lockstep replay info --json m.lsr
    expect_json out '.[0] | .ok and .game == "coins" and .frames == 600 and .checksums == 40
        and .seed == "18446744073709551615" and .players[3] == "bot-3" and .ending.score > 0'
}

test_verify_agrees_on_a_replay_and_its_journal() {
    rehearse --game "$coins" >m.lsr
    rehearse --game "$coins" --journal >m.journal
    {
        lockstep replay info --json m.lsr
        lockstep replay verify --json --game "$coins" m.lsr
        lockstep replay verify --json --game "$coins" --snapshots m.journal
        lockstep replay dump --json --game "$coins" m.lsr
    } >all
    expect_json all 'all(.ok) and .[1].frames == 600 and (map(.checksum) | unique | length == 1)
        and (.[1].checksum | test("^[0-9a-f]{16}$"))'
}

test_a_replay_loads_no_code_by_itself() {
    rehearse --game "$coins" >m.lsr
    cp "$coins" coins.so
    expect_status 1 lockstep replay verify m.lsr
    expect_text err "game 'coins'"
    expect_text err "--game FILE.so"
    expect_status 0 lockstep replay verify --game coins.so m.lsr
}

test_a_failed_verify_names_the_frame_and_the_fields() {
    rehearse --game "$coins" --cheat-frame 123 --snapshot-every 1 >m.lsr
    expect_status 1 lockstep replay verify --game "$coins" m.lsr
    expect_text out "first bad frame 123"
    expect_text out "player[0].score expected 5"
    expect_status 1 lockstep replay verify --game "$coins" --json m.lsr
    expect_json out '.[0] | .ok == false and .bad_frame == 123
        and any(.fields[]; .name == "player[0].score" and .server - .client == 50)'
}

test_a_relayed_match_verifies_with_the_clients_game() {
    rehearse --game "$coins" --relayed >m.lsr
    expect_status 0 lockstep replay verify --game "$coins" m.lsr
    expect_status 1 lockstep replay verify m.lsr
    expect_text err "give the clients' --game and --content"
}

test_dump_prints_the_state_at_a_frame() {
    rehearse --game "$coins" --snapshot-every 100 >m.lsr
    expect_status 0 lockstep replay dump --game "$coins" --frame 2 m.lsr
    expect_text out "player[1].present 1"
    expect_text out "player[2].present 0"
    expect_status 0 lockstep replay dump --game "$coins" --frame 210 --json m.lsr
    expect_json out '.[0] | .frame == 210 and [.state.player[:4][].present] == [1, 1, 1, 0]'
    expect_status 1 lockstep replay dump --game "$coins" --frame 601 m.lsr
    expect_text err "the last is 600"
}

test_export_prints_every_frame() {
    rehearse --game "$coins" >m.lsr
    expect_status 0 lockstep replay export m.lsr
    expect_json out 'map(.frame) == [range(1; 601)] and all(.inputs | length == 4)
        and .[1].events == [{kind: "join", seat: 1, name: "bot-1"}]
        and any(.filled != []) and all(.inputs[.filled[]] == 0)'
    expect_status 1 bash -c 'lockstep replay export m.lsr >/dev/full'
}

test_a_cut_replay_plays_up_to_the_cut_and_says_where() {
    rehearse --game "$coins" >whole.lsr
    head -c -200 whole.lsr >m.lsr
    expect_status 1 lockstep replay verify --json --game "$coins" m.lsr
    expect_json out '.[0] | .ok == false and .frames == 512 and (.error | test("up to frame 512"))'
    expect_status 0 lockstep replay dump --game "$coins" --frame 512 m.lsr
    for command in info export "dump --game $coins"; do
        # shellcheck disable=SC2086
        expect_status 1 lockstep replay $command m.lsr
        expect_text out 512
        expect_text err "m.lsr: the replay is damaged or cut short at byte"
    done
}

test_bots_play_takes_under_two_bytes_an_input_change() {
    rehearse --content "$LOCKSTEP_SOURCE/configs/content" --frames 3000 >m.lsr
    expect_status 0 lockstep replay info --json m.lsr
    expect_json out '.[0] | .input_changes > 500 and .frame_bytes < 2 * .input_changes'
}

test_what_is_no_replay_is_refused() {
    echo hello >text
    : >empty
    for file in text empty missing .; do
        expect_status 1 lockstep replay verify --json "$file"
        expect_json out '.[0].ok == false'
        expect_text err "$file: "
    done
    expect_status 2 lockstep replay verify
    expect_status 2 lockstep replay verfy text
    expect_text err "try 'verify'"
}

test_a_library_that_is_no_game_of_this_release_is_refused() {
    rehearse --game "$coins" >m.lsr
    echo 'const void *ls_game_entry(void) { static int game[99] = {7, 396}; return game; }' >new.c
    cc -shared -fPIC new.c -o new.so
    expect_status 1 lockstep replay verify --game new.so m.lsr
    expect_text err "new.so: the game was built for interface version 7, but this release has version 2"
    cc -shared -fPIC -Dls_game_entry=other new.c -o other.so
    expect_status 1 lockstep replay verify --game other.so m.lsr
    expect_text err "does not export ls_game_entry"
    expect_status 1 lockstep replay verify --game new.c m.lsr
    expect_text err "cannot load the game"
    expect_status 1 lockstep replay verify --game bultin m.lsr
    expect_text err "use builtin, relay or the path of a .so"
}

test_a_librarys_content_is_one_file_and_travels_in_the_replay() {
    printf 'a map' >map
    rehearse --game "$coins" --content map >m.lsr
    expect_status 1 rehearse --game "$coins" --content map --content map
    expect_text err "takes one file as its content"
    rm map
    expect_status 0 lockstep replay info m.lsr
    expect_text out ", 5 bytes"
    expect_status 0 lockstep replay verify --game "$coins" m.lsr
}

run_tests "$@"
