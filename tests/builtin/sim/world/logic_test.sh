#!/usr/bin/env bash
# Blueprints. `time 21:00` raises `night`, which starts most of them.
# shellcheck source=tests/support/sandbox.sh
source "$LOCKSTEP_SOURCE/tests/support/sandbox.sh"

test_regions_may_be_concave_round_and_of_a_height() {
    content worlds.json <<'END'
{"empty": {"variables": {"hook": 0, "pool": 0, "loft": 0},
  "regions": {"hook": {"polygon": [[10, 0], [20, 0], [20, 10], [18, 10], [18, 2], [10, 2]]},
    "pool": {"at": [-10, 0], "radius": 3}, "loft": {"box": [[-1, -1], [1, 1]], "floor": 0.5, "height": 2}},
  "logic": [{"on": "entered", "region": "hook", "do": {"add": "hook"}},
    {"on": "exited", "region": "hook", "do": {"add": "hook", "by": 10}},
    {"on": "entered", "region": "pool", "do": {"add": "pool"}},
    {"on": "entered", "region": "loft", "do": {"add": "loft"}}]}}
END
    run 'tp 15 5' 'tp -7.5 2.5' 'show group world'
    expect '.variables == {hook: 0, pool: 0, loft: 0}'
    run 'tp 19 9' 'tp 10 2' 'tp -7 0' 'tp 0 0' 'press jump' 'step 10' 'show group world'
    expect '.variables == {hook: 11, pool: 1, loft: 1}'
}

test_actions_branch_and_wait_and_a_blueprint_fires_once_or_again() {
    content worlds.json <<'END'
{"empty": {"variables": {"n": 0, "once": 0}, "logic": [
  {"on": "night", "once": true, "do": {"add": "once"}},
  {"on": "night", "do": [{"add": "n"},
    {"if": {"variable": "n", "is": 1}, "then": [{"cue": "t", "value": "first"}, {"wait": 1}],
     "else": {"if": {"variable": "n", "max": 2}, "then": {"cue": "t", "value": "second"}, "else": {"cue": "t", "value": "more"}}},
    {"cue": "t", "value": "end"}]}]}}
END
    run 'time 21:00' 'step 40' 'time 12:00' 'time 21:00' 'time 12:00' 'time 21:00' 'show cues'
    expect '[.cues[] | select(.kind == "t") | [.frame, .value]] == [[2, "first"], [32, "end"], [44, "second"], [44, "end"], [46, "more"], [46, "end"]]'
    run 'show group world'
    expect '.variables == {n: 3, once: 1}'
}

test_events_are_handled_first_in_first_out() {
    content worlds.json <<'END'
{"empty": {"logic": [
  {"on": "night", "do": [{"send": "a"}, {"send": "b"}]},
  {"on": "c", "do": {"cue": "t", "value": "c"}},
  {"on": "b", "do": {"cue": "t", "value": "b"}},
  {"on": "a", "do": [{"send": "c"}, {"cue": "t", "value": "a"}]}]}}
END
    run 'time 21:00' 'show cues'
    expect 'cues("t") == ["a", "b", "c"]'
}

test_a_named_event_goes_to_a_guid_a_tag_a_group_or_the_world() {
    content templates.json <<'END'
{"ear": {"gadget": {}, "logic": [{"on": "ping", "do": {"cue": "ear"}}]}, "red_ear": {"extends": "ear", "tags": ["red"]}}
END
    content worlds.json <<'END'
{"empty": {"logic": [
    {"on": "time", "at": "01:00", "do": {"send": "ping", "entity": 3}},
    {"on": "time", "at": "02:00", "do": {"send": "ping", "tag": "red"}},
    {"on": "time", "at": "03:00", "do": {"send": "ping", "group": "a"}},
    {"on": "time", "at": "04:00", "do": {"send": "ping", "world": true, "value": 7}}],
  "groups": {
    "a": {"entities": [{"guid": 1, "template": "ear", "at": [5, 0]}, {"guid": 2, "template": "red_ear", "at": [5, 0]}]},
    "b": {"entities": [{"guid": 3, "template": "ear", "at": [5, 0]}, {"guid": 4, "template": "ear", "at": [5, 0], "tag": "red"}],
      "variables": {"heard": 0, "sevens": 0},
      "logic": [{"on": "ping", "do": {"add": "heard"}}, {"on": "ping", "value": 7, "do": {"add": "sevens"}}]}}}}
END
    run 'time 01:00' 'time 02:00' 'time 03:00' 'time 04:00' 'show cues'
    expect '[.cues[] | select(.kind == "ear")] | group_by(.frame) | map(map(.subject) | sort) == [[3], [2, 4], [1, 2], [1, 2, 3, 4]]'
    run 'show group b'
    expect '.variables == {heard: 3, sevens: 1}'
}

test_an_entity_its_group_and_the_world_hear_its_events_in_that_order_and_other_groups_do_not() {
    content templates.json <<'END'
{"post": {"health": {}, "logic": [{"on": "died", "do": {"cue": "t", "value": "entity"}}]}}
END
    content worlds.json <<'END'
{"empty": {"logic": [{"on": "died", "do": {"cue": "t", "value": "world"}}], "groups": {
  "a": {"entities": [{"guid": 1, "template": "post", "at": [5, 0]}], "logic": [{"on": "died", "do": {"cue": "t", "value": "group"}}]},
  "b": {"logic": [{"on": "died", "do": {"cue": "t", "value": "other"}}]}}}}
END
    run 'damage 1 100' 'show cues'
    expect 'cues("t") == ["entity", "group", "world"]'
}

test_each_entity_has_variables_and_timers_of_its_own() {
    content templates.json <<'END'
{"post": {"health": {}, "variables": {"hits": 0}, "logic": [
  {"on": "spawned", "do": {"cue": "born"}},
  {"on": "hit", "do": {"add": "hits"}},
  {"on": "variable_changed", "variable": "hits", "value": 2, "do": {"timer": "fall", "seconds": 1}},
  {"on": "timer", "timer": "fall", "do": {"destroy": true}},
  {"on": "destroyed", "do": {"cue": "fell"}}]}}
END
    content worlds.json <<'END'
{"empty": {"entities": [{"guid": 1, "template": "post", "at": [5, 0]}, {"guid": 2, "template": "post", "at": [6, 0]}]}}
END
    run 'damage 1 1' 'damage 2 1' 'damage 1 1' 'step 30' 'show group world'
    expect '[.entities[].status] == ["gone", "active"]'
    run 'spawn post' 'show cues'
    expect '[.cues[] | select(.kind == "born" or .kind == "fell") | .subject] == [1, 2, 1, 1000001000]'
}

test_a_timer_repeats_until_it_is_stopped_and_starting_it_again_restarts_it() {
    content worlds.json <<'END'
{"empty": {"variables": {"n": 0}, "logic": [
  {"on": "time", "do": {"timer": "drum", "seconds": 1, "repeat": true}},
  {"on": "timer", "timer": "drum", "do": {"add": "n"}},
  {"on": "variable_changed", "variable": "n", "value": 3, "do": {"stop_timer": "drum"}}]}}
END
    run 'time 10:00' 'step 20' 'time 11:00' 'step 59' 'show group world'
    expect '.variables.n == 1'
    run 'step 300' 'show group world'
    expect '.variables.n == 3'
}

test_a_set_is_spawned_dies_to_the_last_comes_back_and_is_removed() {
    content worlds.json <<'END'
{"empty": {"sets": {"pair": false}, "entities": [
    {"guid": 1, "template": "dummy", "at": [5, 0], "set": "pair"}, {"guid": 2, "template": "dummy", "at": [7, 0], "set": "pair"}],
  "logic": [{"on": "night", "do": {"spawn": "pair"}}, {"on": "time", "at": "23:00", "do": {"remove": "pair"}},
    {"on": "died", "if": {"alive": "pair", "is": 1}, "do": {"cue": "t", "value": "one"}},
    {"on": "all_died", "set": "pair", "do": {"cue": "t", "value": "none"}}]}}
END
    expect_refusal 'show entity 1' 'no entity 1'
    run 'time 21:00' 'damage 1 200' 'damage 2 200' 'step 100' 'time 12:00' 'time 21:00'
    run 'show entity 2'
    expect '.health == 200'
    run 'time 23:00' 'show group world'
    expect '[.entities[].status] == ["absent", "absent"] and .sets == {pair: false}'
    run 'show cues'
    expect 'cues("t") == ["one", "none"]'
}

test_a_set_dies_once_when_one_blow_kills_it_all_and_when_a_broken_gadget_is_cleared_away() {
    content worlds.json <<'END'
{"empty": {"sets": {"pair": true, "rocks": true}, "entities": [
    {"guid": 1, "template": "dummy", "at": [1, 0.3], "set": "pair", "with": {"health": {"max": 1}}},
    {"guid": 2, "template": "dummy", "at": [1, -0.3], "set": "pair", "with": {"health": {"max": 1}}},
    {"guid": 3, "template": "rock", "at": [9, 0], "set": "rocks"}],
  "logic": [{"on": "all_died", "set": "pair", "do": {"cue": "t", "value": "pair"}},
    {"on": "all_died", "set": "rocks", "do": {"cue": "t", "value": "rocks"}}]}}
END
    run 'press attack' 'step 20' 'damage 3 80' 'step 100' 'show cues'
    expect 'cues("t") == ["pair", "rocks"]'
}

test_rewards_quests_and_cues_go_to_the_player_who_caused_them_or_to_all() {
    options --players 2
    content worlds.json <<'END'
{"empty": {"entities": [{"guid": 1, "interactable": 1002, "at": [1, 0]}], "logic": [{"on": "interacted", "entity": 1,
  "do": [{"reward": 1}, {"quest": 1, "for": "all"}, {"cue": "t", "value": "yours", "for": "player"}]}]}}
END
    run 'use 1' 'press interact' 'step 30' 'show player'
    expect '.bag["1"] == 3 and .quests == [1]'
    run 'show cues'
    expect 'cues("t") == ["yours"]'
    run 'use 0' 'show player'
    expect '.bag == {} and .quests == [1]'
    run 'show cues'
    expect 'cues("t") == []'
}

test_each_condition_holds_only_when_it_should() {
    content worlds.json <<'END'
{"empty": {"regions": {"here": {"at": [9, 0], "radius": 1}}, "groups": {"g": {"active": false}},
  "entities": [{"guid": 1, "template": "chest", "at": [5, 5]}], "logic": [
  {"on": "time", "at": "23:00", "do": [{"activate": "g"}, {"finish": "g"}, {"state": "closed", "entity": 1}, {"quest": 1, "for": "all"}]},
  {"on": "hit", "do": {"cue": "t", "value": "|"}},
  {"on": "joined", "do": {"send": "test"}}, {"on": "entered", "do": {"send": "test"}},
  {"on": "test", "if": {"active": "g"}, "do": {"cue": "t", "value": "active"}},
  {"on": "test", "if": {"finished": "g"}, "do": {"cue": "t", "value": "finished"}},
  {"on": "test", "if": {"state": "closed", "entity": 1}, "do": {"cue": "t", "value": "state"}},
  {"on": "test", "if": [{"time": ["22:30", "01:00"]}, {"time": "night"}], "do": {"cue": "t", "value": "time"}},
  {"on": "test", "if": {"weather": "clear", "not": true}, "do": {"cue": "t", "value": "weather"}},
  {"on": "test", "if": {"item": 1, "min": 2}, "do": {"cue": "t", "value": "item"}},
  {"on": "test", "if": {"quest": 1}, "do": {"cue": "t", "value": "quest"}},
  {"on": "test", "if": {"level": 3}, "do": {"cue": "t", "value": "level"}},
  {"on": "test", "if": {"players_in": "here"}, "do": {"cue": "t", "value": "players_in"}},
  {"on": "test", "in": "here", "do": {"cue": "t", "value": "in"}},
  {"on": "test", "if": {"chance": 0}, "do": {"cue": "t", "value": "never"}}]}}
END
    run 'time 23:00' 'weather rain' 'give 1 2' 'level 3' 'damage 1000000000 1' 'tp 9 0' 'show cues'
    expect 'cues("t") == ["|", "active", "finished", "state", "time", "weather", "item", "quest", "level", "players_in", "in"]'
}

test_chance_is_a_percentage() {
    content worlds.json <<'END'
{"empty": {"variables": {"n": 0}, "logic": [{"on": "activated", "do": {"timer": "t", "seconds": 0, "repeat": true}},
  {"on": "timer", "if": {"chance": 25}, "do": {"add": "n"}}]}}
END
    run 'step 2000' 'show group world'
    expect '.variables.n | near(500; 70)'
}

test_logic_ends_the_match() {
    content worlds.json <<<'{"empty": {"logic": [{"on": "night", "do": {"end": "curfew"}}]}}'
    run 'time 21:00' 'status'
    expect '.over and .result.outcome == "curfew"'
}

test_a_loop_is_cut_off_in_its_frame_and_reported_with_its_source() {
    content worlds.json <<'END'
{"empty": {"groups": {"echo": {"variables": {"n": 0}, "logic": [
  {"on": "night", "do": {"send": "ping"}}, {"on": "ping", "do": [{"add": "n"}, {"send": "ping"}]}]}}}}
END
    run 'time 21:00'
    expect '.text == "warning: frame 2: runaway loop cut off in group echo, blueprint 2 (on ping)"'
    run 'step 100'
    expect '.text == "frame 102"'
    run 'show group echo'
    expect '.variables.n == 63'
}

test_a_loop_that_multiplies_crowds_no_other_event_out() {
    content worlds.json <<'END'
{"empty": {"spawn_room": 8, "variables": {"late": 0}, "logic": [
  {"on": "night", "do": {"send": "ping"}}, {"on": "ping", "do": [{"send": "ping"}, {"send": "ping"}, {"send": "ping"}]},
  {"on": "weather", "weather": "rain", "do": {"add": "late"}}]}}
END
    run 'time 21:00'
    expect '.text | contains("in world empty, blueprint 2")'
    run 'weather rain'
    expect '.text == null'
    run 'show group world'
    expect '.variables.late == 1'
}

test_so_is_a_loop_that_multiplies_through_waits() {
    content worlds.json <<'END'
{"empty": {"variables": {"n": 0}, "logic": [{"on": "night", "do": {"send": "ping"}},
  {"on": "ping", "do": [{"add": "n"}, {"wait": 0.1}, {"send": "ping"}, {"send": "ping"}]}]}}
END
    run 'time 21:00' 'step 60'
    expect '.text | contains("runaway loop")'
    run 'show group world'
    cut=$(jq .variables.n answer)
    run 'step 60' 'show group world'
    expect ".variables.n == $cut"
}

test_a_loop_that_waits_is_no_runaway() {
    content worlds.json <<'END'
{"empty": {"variables": {"n": 0}, "logic": [{"on": "night", "do": {"send": "ping"}},
  {"on": "ping", "do": [{"add": "n"}, {"wait": 0}, {"send": "ping"}]}]}}
END
    run 'time 21:00' 'step 200'
    expect '.text == "frame 202"'
    run 'show group world'
    expect '.variables.n == 201'
}

test_the_timers_and_waits_of_a_set_that_is_removed_end_with_it() {
    content templates.json <<'END'
{"drum": {"gadget": {}, "logic": [{"on": "spawned", "do": [{"timer": "beat", "seconds": 1, "repeat": true}, {"wait": 2}, {"cue": "late"}]},
  {"on": "timer", "do": {"cue": "beat"}}]}}
END
    content worlds.json <<'END'
{"empty": {"sets": {"band": true}, "entities": [{"guid": 1, "template": "drum", "at": [5, 0], "set": "band"}],
  "logic": [{"on": "night", "do": {"remove": "band"}}, {"on": "day", "do": {"spawn": "band"}}]}}
END
    run 'step 40' 'time 21:00' 'step 200' 'show cues'
    expect '(cues("beat") | length) == 1 and cues("late") == []'
    run 'time 12:00' 'step 65' 'show cues'
    expect '(cues("beat") | length) == 3 and (cues("late") | length) == 1'
}

test_a_creature_stays_dead_when_its_group_stops_before_its_death_is_heard() {
    content worlds.json <<'END'
{"empty": {"groups": {"g": {"logic": [{"on": "hit", "do": {"deactivate": "g"}}],
  "entities": [{"guid": 1, "template": "dummy", "at": [5, 0]}]}}}}
END
    run 'damage 1 200' 'group g activate' 'show group g'
    expect '.entities[0].status == "gone"'
}

test_the_properties_of_tileds_layer_world_are_the_worlds_keys() {
    content map.tmj <<'END'
{"orientation": "orthogonal", "tilewidth": 32, "layers": [{"type": "objectgroup", "name": "world", "objects": [],
  "properties": [{"name": "variables.gold", "type": "int", "value": 7}]}]}
END
    content worlds.json <<<'{"empty": {"tiled": {"map": "map.tmj"}}}'
    run 'show group world'
    expect '.variables == {gold: 7}'
}

run_tests "$@"
