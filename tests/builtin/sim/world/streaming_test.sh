#!/usr/bin/env bash
# Blocks and tiers. The block covers x from 100 to 120; it is active from 90, and visible from 60.
# shellcheck source=tests/support/sandbox.sh
source "$LOCKSTEP_SOURCE/tests/support/sandbox.sh"

write_the_far_block() {
    content templates.json <<'END'
{"lamp": {"gadget": {"states": {"off": "on", "on": "off"}, "plugins": {
    "option": {"in": "off", "to": "on"}, "timer": {"in": "on", "seconds": 10, "to": "off"}}},
  "logic": [{"on": "spawned", "do": {"cue": "t", "value": "spawned"}}, {"on": "loaded", "do": {"cue": "t", "value": "loaded"}},
    {"on": "poke", "do": [{"wait": 1}, {"state": "on"}]}]},
 "beacon": {"gadget": {}, "streaming": {"active": 5, "visible": 200}}}
END
    content worlds.json <<'END'
{"empty": {"blocks": {"far": {"area": {"box": [[100, -10], [120, 10]]}, "active": 10, "visible": 40}},
  "entities": [{"guid": 1, "template": "lamp", "at": [101, 0]},
    {"guid": 2, "template": "dummy", "at": [110, 5], "respawn_seconds": 20},
    {"guid": 3, "interactable": 1002, "at": [110, -5]},
    {"guid": 4, "template": "beacon", "at": [115, 0]},
    {"guid": 5, "template": "dummy", "at": [-500, 0]}],
  "logic": [{"on": "night", "do": {"send": "poke", "entity": 1}}]}}
END
}

test_the_nearest_player_decides_the_tier_which_does_not_flicker_at_an_edge() {
    write_the_far_block
    options --players 2
    run 'show group world'
    expect '[.entities[].status] == ["unloaded", "unloaded", "unloaded", "visible", "active"]'
    run 'tp 59.9 0' 'show group world'
    expect '.entities[0].status == "unloaded"'
    run 'tp 60 0' 'tp 57 0' 'show group world'
    expect '.entities[0].status == "visible"'
    run 'use 1' 'tp 90 0' 'tp 86.5 0' 'show group world'
    expect '[.entities[].status] == ["active", "active", "active", "visible", "active"]'
    run 'tp 85.9 0' 'show group world'
    expect '.entities[0].status == "visible"'
    run 'tp 111 0' 'show group world'
    expect '.entities[3].status == "active"'
    run 'leave' 'use 0' 'tp 55.9 0' 'show group world'
    expect '.entities[0].status == "unloaded"'
}

test_a_block_comes_back_with_its_state_its_timers_and_who_has_used_what() {
    write_the_far_block
    run 'tp 109 -5' 'press interact' 'step 60' 'damage 2 30' 'step 160' 'tp 100 0' 'press interact'
    run 'tp 0 0' 'step 100' 'show group world'
    expect '.entities[0] | .status == "unloaded" and .state == "on"'
    run 'tp 109 -5' 'show list'
    expect '.rows == []'
    run 'show entity 2'
    expect '.health == 170'
    run 'step 195' 'show entity 1'
    expect '.state == "on"'
    run 'step 2' 'show entity 1'
    expect '.state == "off"'
    run 'show cues'
    expect 'cues("t") == ["spawned", "loaded"]'
}

test_a_timer_that_ran_out_meanwhile_goes_off_at_once() {
    write_the_far_block
    run 'tp 100 0' 'press interact' 'tp 0 0' 'step 1000' 'tp 60 0' 'show entity 1'
    expect '.state == "off"'
}

test_a_creature_in_a_fight_is_not_unloaded() {
    write_the_far_block
    run 'tp 100 0' 'damage 2 1' 'tp 0 0' 'step 140' 'show group world'
    expect '[.entities[0, 1].status] == ["unloaded", "active"]'
    run 'step 30' 'show group world'
    expect '.entities[1].status == "unloaded"'
}

test_a_creature_that_has_strayed_from_its_block_is_not_frozen_in_front_of_a_player() {
    write_the_far_block
    content groups.json <<'END'
{"g": {"world": "empty", "entities": [{"guid": 9, "template": "villager", "at": [101, 5],
  "with": {"brain": {"routine": [{"from": "00:00", "at": [70, 5]}]}}}]}}
END
    run 'tp 100 0' 'step 600' 'tp 40 0' 'step 60' 'show group g'
    expect '.entities[0].status == "active"'
    run 'tp 20 0' 'step 15' 'show group g'
    expect '.entities[0].status == "unloaded"'
    run 'tp 60 0' 'show entity 9'
    expect '.x == 101'
}

test_a_health_trigger_that_fires_once_does_not_fire_again_after_an_unloading() {
    write_the_far_block
    content groups.json <<'END'
{"g": {"world": "empty", "variables": {"cries": 0}, "logic": [{"on": "cry", "do": {"add": "cries"}}],
  "entities": [{"guid": 9, "template": "dummy", "at": [119, 5], "with": {"brain": {"tree": {"type": "wait", "seconds": 9},
    "triggers": [{"below": 50, "do": [{"class": "RaiseEvent", "event": "cry"}, {"class": "Heal", "percent": 30}]}]}}}]}}
END
    run 'tp 90 0' 'damage 9 110' 'tp 0 0' 'step 200' 'show group g'
    expect '.entities[0].status == "unloaded" and .variables.cries == 1'
    run 'tp 90 0' 'damage 9 110' 'step 10' 'show group g'
    expect '.variables.cries == 1'
    run 'show entity 9'
    expect '.health == 40'
}

test_a_creature_comes_back_with_its_shield_its_bag_and_its_cooldowns() {
    write_the_far_block
    content moves.json <<<'{"hum": {"startup": 1, "cooldown": 30, "shield": 10}}'
    content groups.json <<'END'
{"g": {"world": "empty", "variables": {"sips": 0}, "logic": [{"on": "item_used", "do": {"add": "sips"}}],
  "entities": [{"guid": 9, "template": "dummy", "at": [119, 5], "with": {"bag": [{"item": 2, "count": 2}],
      "brain": {"tree": {"type": "action", "class": "UseItem", "item": 2}}}},
    {"guid": 10, "template": "dummy", "at": [119, 0], "with": {"combat": {"skills": ["hum"]},
      "brain": {"tree": {"type": "action", "class": "CastSpell", "move": "hum"}}}}]}}
END
    run 'tp 90 0' 'step 60' 'damage 10 3' 'tp 0 0' 'step 200' 'show group g'
    expect '[.entities[].status] == ["unloaded", "unloaded"] and .variables.sips == 2'
    run 'tp 90 0' 'step 60' 'show group g'
    expect '.variables.sips == 2'
    run 'show entity 10'
    expect '.shield == 7'
}

test_a_monster_respawns_under_its_guid_watched_or_not() {
    write_the_far_block
    run 'tp 100 0' 'damage 2 200' 'step 599'
    expect_refusal 'show entity 2' 'no entity 2'
    run 'step 1' 'show entity 2'
    expect '[.guid, .health, .x, .y] == [2, 200, 110, 5]'
    run 'damage 2 200' 'tp 0 0' 'step 300' 'tp 100 0' 'show group world'
    expect '.entities[1].status == "gone"'
    run 'tp 0 0' 'step 300' 'tp 100 0' 'show entity 2'
    expect '.health == 200'
}

test_logic_reaches_an_entity_that_is_unloaded_and_leaves_it_so() {
    write_the_far_block
    run 'time 21:00' 'step 30' 'show group world'
    expect '.entities[0] | .status == "unloaded" and .state == "on"'
}

run_tests "$@"
