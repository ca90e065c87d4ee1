#!/usr/bin/env bash
# The sandbox's own commands.
# shellcheck source=tests/support/sandbox.sh
source "$LOCKSTEP_SOURCE/tests/support/sandbox.sh"

test_it_moves_only_when_it_is_told_to() {
    run 'status'
    expect '.frame == 1 and .world == "empty" and (.checksum | test("^[0-9a-f]{16}$"))'
    run 'show player'
    expect '[.x, .y, .facing, .level, .bag] == [0, 0, 0, 1, {}]'
    run 'step 10'
    expect '.frame == 11'
    run 'press jump'
    expect '.frame == 13'
    run 'level 3' 'status'
    expect '.frame == 14'
}

test_buttons_stay_down_until_the_next_hold() {
    run 'hold dir0 DIR4' 'step 30' 'show player'
    walked=$(jq .y answer)
    expect '.x == 0 and .y > 3 and .facing == 90'
    run 'hold' 'step 30' 'show player'
    expect ".y == $walked"
}

test_a_press_leaves_the_held_buttons_down() {
    run 'hold dir0' 'press dir8' 'show player'
    expect '.x | near(0)'
    run 'step 30' 'show player'
    expect '.x > 3'
}

test_a_row_is_a_tap() {
    run 'ci 1001' 'tp 0 0 20' 'ci 1002' 'tp -0.3 0' 'show list'
    expect '[.rows[].id] == [1002, 1001]'
    run 'press row2' 'step 120' 'show list'
    expect '[.rows[].id] == [1002]'
}

test_each_seat_has_its_own_buttons() {
    options --players 2
    run 'hold dir0' 'use 1' 'step 30' 'show player'
    expect '.x == 0'
    run 'use sandbox 0' 'show player'
    expect '.x > 3'
}

test_a_player_leaves_and_comes_back() {
    options --players 2
    run 'use 1' 'give 1 5' 'leave' 'players'
    expect '[.players[].present] == [true, false]'
    expect_refusal 'hold attack' 'seat 1 is empty'
    run 'join' 'show player'
    expect '.bag == {"1": 5}'
    expect_refusal 'join' 'seat 1 is taken'
}

test_mistakes_are_named_and_change_nothing() {
    expect_refusal 'step -1' "N is '-1'; use a whole number from 0"
    expect_refusal 'press dir16' "no button 'dir16'; use dir0 to dir15, attack"
    expect_refusal 'use 1' "SEAT is '1'; use a whole number from 0 to 0"
    expect_refusal 'use lobby 0' "no room 'lobby'"
    expect_refusal 'stpe 3' "try 'step'"
    run 'rooms'
    expect '.rooms[0].frame == 1'
}

run_tests "$@"
