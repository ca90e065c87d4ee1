#!/usr/bin/env bash
# The shipped level.
# shellcheck source=tests/support/sandbox.sh
source "$LOCKSTEP_SOURCE/tests/support/sandbox.sh"

options --world valley

test_the_sluice_rolls_back_when_it_is_abandoned_and_then_finishes_for_good() {
    run 'tp 100 60' 'press interact' 'step 147' 'show group sluice'
    expect '.entities[0].progress == 49 and .sets.wave == false'
    run 'step 3' 'show group sluice'
    expect '.sets.wave and [.entities[3:][].status] == ["active", "active", "active"]'
    run 'step 150' 'show entity 900501'
    expect '.progress >= 50 and .progress < 100 and .worker == null'
    run 'tp 85 34' 'show group sluice'
    expect '.status == "active" and .entities[0].progress == 0 and [.entities[3:][].status] == ["absent", "absent", "absent"]'
    run 'step 30' 'tp 100 60' 'step 30' 'press interact' 'step 150' 'damage 900511 40'
    run 'damage 900512 40' 'damage 900513 40' 'step 150' 'show group sluice'
    expect '.finished and [.entities[:3][].state] == ["mended", "open", "closed"]'
    run 'tp 0 0' 'step 300' 'tp 100 60' 'show group sluice'
    expect '.finished and [.entities[:3][].state] == ["mended", "open", "closed"]'
}

test_a_disconnection_abandons_it_too() {
    run 'tp 100 60' 'press interact' 'step 160' 'leave' 'join' 'show group sluice'
    expect '.entities[0].progress == 0 and .sets.wave == false'
}

test_the_gate_is_the_only_way_over_the_river() {
    run 'tp 105 55' 'hold dir0' 'step 60' 'show player'
    expect '.x < 108'
}

test_the_squad_keeps_the_key_to_the_door() {
    run 'tp 80 0' 'damage 900401 999' 'damage 900402 999' 'damage 900403 999'
    expect_refusal 'show entity 900410' 'no entity'
    run 'damage 900404 999' 'tp 0 0' 'step 200' 'tp 97 -4' 'press interact' 'step 60' 'tp 85 28.5'
    run 'press interact' 'show entity 900101'
    expect '.state == "open"'
}

test_night_brings_wolves_and_the_vigil_and_rain_brings_lilies() {
    run 'tp 30 0' 'show group wolves'
    expect '.status == "inactive"'
    run 'time 22:00' 'show entity 900301' 'show group market'
    expect '.status == "waiting"'
    run 'time 07:00' 'show entity 900231'
    expect_refusal 'show entity 900301' 'no entity'
    expect_refusal 'show entity 900221' 'no entity'
    run 'weather rain' 'show entity 900221'
    expect '.name == "Rain lily"'
}

test_mining_wakes_the_golem() {
    run 'tp -5 55' 'step 60' 'show entity 900311'
    expect '.target == null'
    run 'press interact' 'step 45' 'show entity 900311'
    expect '.target == 1000000000'
}

test_the_warlords_death_ends_the_match() {
    run 'tp 120 55' 'damage 900601 9999' 'status'
    expect '.over and .result.outcome == "victory"'
}

run_tests "$@"
