#!/usr/bin/env bash
# Gadgets and their plugins. The player starts at (0, 0), facing east.
# shellcheck source=tests/support/sandbox.sh
source "$LOCKSTEP_SOURCE/tests/support/sandbox.sh"

test_a_chest_is_locked_then_closed_then_open_and_then_goes() {
    content worlds.json <<'END'
{"empty": {"entities": [{"guid": 1, "template": "chest", "at": [1, 0]}],
  "logic": [{"on": "night", "do": {"state": "closed", "entity": 1}}]}}
END
    run 'show entity 1'
    expect '.state == "locked" and .kind == "gadget"'
    run 'show list'
    expect '.rows == []'
    run 'time 21:00' 'show list'
    expect '[.rows[].name] == ["Open the chest"]'
    run 'press interact' 'show entity 1'
    expect '.state == "open"'
    run 'show list'
    expect '.rows == []'
    run 'show player'
    expect '.bag["1"] == 20'
    run 'step 86' 'show entity 1' 'step 3' 'show group world'
    expect '.entities[0].status == "gone"'
}

test_its_state_is_shared_and_two_players_who_open_it_at_once_get_one_reward() {
    options --players 2
    content worlds.json <<'END'
{"empty": {"entities": [{"guid": 1, "template": "chest", "at": [1, 0], "with": {"gadget": {"state": "closed"}}}]}}
END
    run 'hold interact' 'use 1' 'press interact' 'show player'
    expect '.bag == {}'
    run 'show list'
    expect '.rows == []'
    run 'use 0' 'show player'
    expect '.bag["1"] == 20'
}

test_a_transition_that_is_not_allowed_does_not_happen() {
    content worlds.json <<'END'
{"empty": {"entities": [{"guid": 1, "template": "chest", "at": [1, 0]}],
  "logic": [{"on": "night", "do": {"state": "open", "entity": 1}}]}}
END
    run 'time 21:00' 'show entity 1'
    expect '.state == "locked"'
}

test_a_locked_door_blocks_the_way_until_its_key_is_spent_on_it() {
    content worlds.json <<'END'
{"empty": {"entities": [{"guid": 1, "template": "locked_door", "at": [2, 0]}]}}
END
    run 'hold dir0' 'step 30' 'hold' 'press interact' 'show cues'
    expect 'cues("item_missing") == ["It needs a key."]'
    run 'show player'
    expect '.x < 2'
    run 'give 3 1' 'press interact' 'hold dir0' 'step 30' 'show player'
    expect '.x > 5 and .bag == {}'
}

test_a_sensor_sees_its_sector_edges_included() {
    content templates.json <<'END'
{"eye": {"gadget": {"plugins": {"sensor": {"radius": 5, "angle": 90}}},
  "logic": [{"on": "sensed", "do": {"cue": "eye", "value": "in"}}, {"on": "unsensed", "do": {"cue": "eye", "value": "out"}}]}}
END
    content worlds.json <<'END'
{"empty": {"entities": [{"guid": 1, "template": "eye", "at": [10, 0], "facing": 180}]}}
END
    run 'tp 11 0' 'tp 4.9 0' 'tp 8 2.2' 'show cues'
    expect 'cues("eye") == []'
    run 'tp 8 2' 'tp 5 0' 'tp 0 0' 'show cues'
    expect 'cues("eye") == ["in", "out"]'
}

test_a_timer_counts_from_entering_its_state_and_may_repeat() {
    content templates.json <<'END'
{"lamp": {"gadget": {"states": {"off": "on", "on": "off"}, "plugins": {
  "rest": {"type": "timer", "in": "off", "seconds": 1, "to": "on"},
  "burn": {"type": "timer", "in": "on", "seconds": 2, "to": "off"},
  "tick": {"type": "timer", "seconds": 0.5, "repeat": true}}}}}
END
    content worlds.json <<'END'
{"empty": {"variables": {"ticks": 0}, "entities": [{"guid": 1, "template": "lamp", "at": [9, 0]}],
  "logic": [{"on": "timer", "timer": "tick", "do": {"add": "ticks"}}]}}
END
    run 'step 125' 'show cues'
    expect '[.cues[] | select(.kind == "state") | [.frame, .value]] == [[30, "on"], [90, "off"], [120, "on"]]'
    run 'show group world'
    expect '.variables.ticks == 8'
}

test_work_goes_on_until_the_worker_is_hurt_walks_off_or_fights_and_keeps_what_was_done() {
    content worlds.json <<'END'
{"empty": {"entities": [{"guid": 1, "template": "winch", "at": [1, 0]}]}}
END
    run 'press interact' 'show list'
    expect '.rows == []'
    run 'step 59' 'damage 1000000000 1' 'step 60' 'show entity 1'
    expect '.progress == 20 and .worker == null'
    run 'press interact' 'step 29' 'tp -5 0' 'step 60' 'show entity 1'
    expect '.progress == 30'
    run 'tp 0 0' 'press interact' 'press attack' 'step 60' 'show entity 1'
    expect '.progress == 30'
    run 'press interact' 'step 210' 'show entity 1'
    expect '.progress == 100 and .state == "mended"'
}

test_health_breaks_a_gadget_whose_drop_falls_to_the_ground() {
    content worlds.json <<'END'
{"empty": {"entities": [{"guid": 1, "template": "rock", "at": [1.5, 0]}]}}
END
    run 'press attack' 'step 20' 'show entity 1'
    expect '.health == 72 and .state == "whole"'
    run 'damage 1 72' 'show entity 1'
    expect '.state == "broken"'
    run 'show list'
    expect '[.rows[] | [.kind, .name]] == [["drop", "ore"]]'
}

test_a_mover_takes_its_blocker_along_and_comes_back_when_its_state_ends() {
    content templates.json <<'END'
{"slab": {"extends": "gate", "gadget": {"plugins": {"blocker": {"in": null},
  "mover": {"in": "open", "offset": [0, 4], "seconds": 1}}}}}
END
    content worlds.json <<'END'
{"empty": {"entities": [{"guid": 1, "template": "slab", "at": [5, 0]}], "logic": [
  {"on": "night", "do": {"state": "open", "entity": 1}},
  {"on": "arrived", "do": [{"wait": 1}, {"state": "closed"}]}]}}
END
    run 'time 21:00' 'step 15' 'show entity 1'
    expect '.y == 2 and .barrier == [5, 4, 5, 0]'
    run 'step 30' 'show entity 1'
    expect '.y == 4'
    run 'step 60' 'show entity 1'
    expect '.y == 0'
}

test_a_mover_that_repeats_goes_to_and_fro() {
    content worlds.json <<'END'
{"empty": {"entities": [{"guid": 1, "template": "raft", "at": [5, 0]}]}}
END
    run 'step 449' 'show entity 1'
    expect '.y == 20'
    run 'step 225' 'show entity 1'
    expect '.y == 10'
}

test_an_override_changes_one_value_and_the_template_gives_the_rest() {
    content templates.json <<'END'
{"post": {"name": "Post", "model": "oak", "health": {"max": 30}}, "tall_post": {"extends": "post", "model": "pine"}}
END
    content worlds.json <<'END'
{"empty": {"entities": [
  {"guid": 1, "template": "tall_post", "at": [5, 0], "z": 2, "facing": 90, "with": {"health": {"max": 7}}},
  {"guid": 2, "template": "tall_post", "at": [6, 0]},
  {"guid": 3, "interactable": 1001, "at": [1, 0], "with": {"name": "Mine"}}]}}
END
    run 'show entity 1'
    expect '[.name, .model, .max_health, .facing] == ["Post", "pine", 7, 90]'
    run 'show entity 2'
    expect '.max_health == 30'
    run 'ci 1001' 'sia 2'
    expect '[.rows[] | [.id, .name, .model]] == [[1001, "Mine", "chest"], [1001, "Chest", "chest"]]'
}

test_a_detail_profile_follows_the_viewers_distance() {
    content worlds.json <<'END'
{"empty": {"entities": [{"guid": 1, "template": "chest", "at": [15, 0]}]}}
END
    run 'show entity 1'
    expect '.detail == 0'
    run 'tp -1 0' 'show entity 1'
    expect '.detail == 1 and .hidden == null'
    run 'tp -26 0' 'show entity 1'
    expect '.hidden'
}

run_tests "$@"
