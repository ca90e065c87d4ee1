#!/usr/bin/env bash
# The designer's loop: a save file, and edits that are taken up while the game runs.
# shellcheck source=tests/support/script.sh
source "$LOCKSTEP_SOURCE/tests/support/script.sh"

level=(--content builtin --content level --world w)

# write_world NAME [MEMBERS]: the world has a dummy of that name.
write_world() {
    mkdir -p level
    echo "{\"w\": {${2:+$2, }\"entities\": [
        {\"guid\": 1, \"template\": \"dummy\", \"at\": [9, 9], \"with\": {\"name\": \"$1\"}}]}}" >level/worlds.json
}

# start_sandbox [FLAG]...: it reads what `ask` writes.
start_sandbox() {
    mkfifo commands replies
    lockstep sandbox --json "${level[@]}" "$@" <commands >replies 2>complaints &
    sandbox=$!
    exec 3>commands 4<replies
}

# ask COMMAND FILTER: the jq filter is true of the answer.
ask() {
    echo "$1" >&3
    head -n 1 <&4 >answer
    expect_json answer ".[0] | $2"
}

# once [FLAG]... <<<COMMANDS: the answers are in ./out.
once() {
    expect_status 0 lockstep sandbox --json "${level[@]}" "$@"
}

test_an_edit_is_taken_up_and_the_players_keep_their_place_and_progress() {
    write_world Old
    start_sandbox --players 2
    ask 'give 5 3' .ok
    ask 'tp 4 -2' .ok
    ask 'use 1' .ok
    ask leave .ok
    ask 'use 0' .ok
    ask 'hold dir0' .ok
    write_world New
    ask 'show entity 1' '.name == "New"'
    ask 'show player' '[.x, .y, .bag["5"]] == [4, -2, 3]'
    ask 'step 9' .ok
    ask 'show player' '.x > 5'
    ask players '[.players[].present] == [true, false]'
    expect_text complaints 'The edit is taken up.'
}

test_a_broken_edit_shows_its_faults_unasked_and_the_old_content_plays_on() {
    write_world Old
    start_sandbox
    ask 'step 9' '.frame == 10'
    write_world New '"wals": []'
    eventually grep -q 'the old content plays on' complaints
    expect_text complaints "level/worlds.json:1: unknown key 'wals'"
    ask 'show entity 1' '.name == "Old"'
    echo '{"other": {}}' >level/worlds.json
    ask status '.frame == 10 and .world == "w"'
    expect_text complaints "'w'"
    write_world Old
    ask status '.frame == 10'
    write_world New
    ask 'show entity 1' '.name == "New"'
}

test_new_files_and_tilesets_outside_the_folder_are_followed() {
    cp -r "$LOCKSTEP_SOURCE/tests/builtin/content/tiled/crypt" art
    write_world Old '"tiled": {"map": "../art/crypt.tmx", "guid_base": 100}'
    start_sandbox
    ask 'show entity 101' '.name == "Statue"'
    sed -i s/Statue/Gargoyle/ art/parts/props.tsx
    ask 'show entity 101' '.name == "Gargoyle"'
    mkdir level/groups
    echo '{"late": {"world": "w"}}' >level/groups/late.json
    ask 'show group late' .ok
}

test_a_save_carries_progress_from_one_run_to_the_next() {
    write_world Old
    once --save level/slot <<<'give 5 3'
    once --save level/slot <<<'give 5 1'
    once --save level/slot <<<'show player'
    expect_json out '.[0].bag["5"] == 4'
    [[ $(ls level) == $'slot\nworlds.json' ]] || fail "files were left: $(ls level)"
}

test_a_sandbox_saves_while_it_waits() {
    write_world Old
    start_sandbox --save slot
    ask 'give 5 3' .ok
    eventually has_saved '.bag["5"] == 3'
    kill -KILL "$sandbox"
}

# has_saved FILTER: of the player, in a world that adds nothing to the save.
has_saved() {
    cp slot copy && lockstep sandbox --json --world empty --save copy <<<'show player' >out &&
        expect_json out ".[0] | $1"
}

test_a_save_that_cannot_be_read_is_left_alone() {
    write_world Old
    echo 'a shopping list' >slot
    expect_status 1 lockstep sandbox "${level[@]}" --save slot <<<status
    expect_text err 'with the save slot'
    expect_text slot 'a shopping list'
    expect_status 1 lockstep sandbox "${level[@]}" --save no/folder <<<status
    expect_text err 'cannot write the save no/folder'
}

test_the_window_takes_up_edits_and_keeps_a_save() {
    [[ -x $LOCKSTEP_BIN/lockstep-play ]] || skip "lockstep-play needs SDL2 to be built"
    write_world Old
    once --save slot <<<$'give 5 3\ntp 4 -2'
    SDL_VIDEODRIVER=dummy lockstep-play --host --listen 127.0.0.1:0 "${level[@]}" --save slot 2>complaints &
    local window=$!
    eventually grep -q Hosting complaints
    write_world New '"wals": []'
    eventually grep -q "unknown key 'wals'" complaints
    write_world New '"logic": [{"on": "joined", "do": {"quest": 7}}]'
    eventually has_saved '.quests == [7] and .bag["5"] == 3'
    kill "$window"
    wait "$window"
    once --save slot <<<'show player'
    expect_json out '.[0] | [.x, .y] == [4, -2]'
    expect_status 2 lockstep-play --save slot
    expect_text err '--save is for --host'
}

run_tests "$@"
