#!/usr/bin/env bash
# What `lockstep check` says of a level that is wrong. Each test is one run.
# shellcheck source=tests/support/sandbox.sh
source "$LOCKSTEP_SOURCE/tests/support/sandbox.sh"

test_dangling_names_each_with_the_likely_one() {
    content worlds.json <<'END'
{"w": {"variables": {"count": 0}, "sets": {"wave": false}, "regions": {"yard": {"at": [0, 0], "radius": 1}},
  "groups": {"camp": {"variables": {"alarm": 0}, "area": "yard"}},
  "entities": [{"guid": 1, "template": "chest", "at": [0, 0], "tag": "loot", "set": "wav"},
    {"guid": 2, "template": "chets", "at": [0, 0]}, {"guid": 3, "interactable": 77, "at": [0, 0]}],
  "logic": [{"on": "entered", "region": "yeard", "do": {"add": "cuont"}},
    {"on": "enterd", "do": [{"activate": "cmap"}, {"add": "camp.alarn"}, {"add": "camp.alarm"}]},
    {"on": "day", "do": [{"state": "closed", "tag": "lot"}, {"state": "clozed", "entity": 1}, {"send": "ping", "entity": 9}]},
    {"on": "pnig", "do": [{"weather": "rian"}, {"reward": 99}, {"timer": "drum", "seconds": 1}]},
    {"on": "timer", "timer": "drun", "if": {"varible": "count"}, "do": {"spwan": "wave"}}],
  "goals": [{"use": 900101}]}}
END
    expect_faults <<'END'
worlds.json:2: the region 'yard' is another group's
worlds.json:3: unknown set 'wav'; did you mean 'wave'?
worlds.json:4: template: unknown template 'chets'; did you mean 'chest'?
worlds.json:4: interactable: unknown interactable '77'
worlds.json:5: unknown region 'yeard'; did you mean 'yard'?
worlds.json:5: unknown variable 'cuont'; did you mean 'count'?
worlds.json:6: unknown event 'enterd'; did you mean 'entered'?
worlds.json:6: unknown group 'cmap'; did you mean 'camp'?
worlds.json:6: unknown variable 'alarn'; did you mean 'alarm'?
worlds.json:7: unknown tag 'lot'; did you mean 'loot'?
worlds.json:7: unknown state 'clozed'; did you mean 'closed'?
worlds.json:7: no entity has GUID 9
worlds.json:8: unknown event 'pnig'; did you mean 'ping'?
worlds.json:8: unknown weather 'rian'; did you mean 'rain'?
worlds.json:8: reward: unknown drop '99'
worlds.json:9: unknown timer 'drun'; did you mean 'drum'?
worlds.json:9: unknown condition 'varible'; did you mean 'variable'?
worlds.json:9: unknown action 'spwan'; did you mean 'spawn'?
worlds.json:10: no entity of this world has GUID 900101
19 errors
END
}

test_a_name_that_the_content_or_the_game_has_but_that_nothing_raises_is_no_event() {
    content worlds.json <<'END'
{"w": {"logic": [{"on": "spawn", "do": {"cue": "x"}},
  {"on": "open", "do": {"cue": "x"}},
  {"on": "rain", "do": {"cue": "x"}},
  {"on": "phase", "do": {"cue": "x"}}, {"on": "boss_desperate", "do": {"cue": "x"}}]}}
END
    expect_faults <<'END'
worlds.json:1: unknown event 'spawn'; did you mean 'spawned'?
worlds.json:2: unknown event 'open'
worlds.json:3: unknown event 'rain'
3 errors
END
}

test_once_only_blueprints_that_a_save_could_not_tell_apart() {
    content worlds.json <<'END'
{"w": {"logic": [{"on": "day", "once": true, "name": "intro", "do": {"cue": "x"}},
  {"on": "night", "once": true, "name": "intro", "do": {"cue": "y"}}]}}
END
    expect_faults <<'END'
worlds.json:2: another blueprint here is named 'intro'
END
}

test_settings_and_notes_that_could_have_no_effect() {
    content worlds.json <<'END'
{"w": {"groups": {"g": {"abandon_seconds": 3,
  "priority": 2}}}}
END
    content notes.json <<<'{"valey": [{"at": [0, 0], "text": "lost"}]}'
    expect_faults <<'END'
worlds.json:1: abandon_seconds does nothing without 'area'
worlds.json:2: priority does nothing without 'resource'
warning: these notes are for 'valey', which is no world; did you mean 'valley'?
2 errors
END
}

test_a_guid_is_unique_across_worlds() {
    content worlds.json <<'END'
{"a": {"entities": [{"guid": 7, "template": "dummy", "at": [0, 0]}]},
 "b": {"entities": [{"guid": 7, "template": "dummy", "at": [0, 0]}]}}
END
    expect_faults <<'END'
worlds.json:2: GUID 7 is already used at
END
}

test_impossible_transitions() {
    content templates.json <<'END'
{"box": {"gadget": {"states": {"shut": ["open", "ajar"], "open": [], "lost": []}, "plugins": {
  "option": {"in": "open", "to": "shut"},
  "timer": {"seconds": 1, "to": "lost"}}},
  "logic": [{"on": "day", "do": {"state": "lost"}}]}}
END
    content worlds.json <<'END'
{"w": {"entities": [{"guid": 1, "template": "chest", "at": [0, 0]}],
  "logic": [{"on": "day", "do": {"state": "locked", "entity": 1}}]}}
END
    expect_faults <<'END'
templates.json:1: unknown state 'ajar'
templates.json:2: the state 'open' cannot be followed by 'shut'
templates.json:3: no transition leads to the state 'lost'
templates.json:4: no transition leads to the state 'lost'
worlds.json:2: no transition leads to the state 'locked'
END
}

test_shapes_that_are_none() {
    content worlds.json <<'END'
{"w": {"regions": {
  "bow": {"polygon": [[0, 0], [4, 4], [4, 0], [0, 4]]},
  "line": {"polygon": [[0, 0], [1, 1], [2, 2]]},
  "flat": {"box": [[0, 0], [5, 0]]},
  "both": {"at": [0, 0], "radius": 1, "box": [[0, 0], [1, 1]]},
  "empty": {"polygon": []},
  "closed": {"polygon": [[0, 0], [4, 0], [4, 0], [4, 4], [0, 0]]}},
 "blocks": {"b": {"area": {"at": [0, 0], "radius": 9},
  "active": {"box": [[-9, -9], [8, 9]]},
  "visible": 1}}}}
END
    expect_faults <<'END'
worlds.json:2: this polygon crosses itself, at the edges from its corners 1 and 3
worlds.json:3: this polygon encloses nothing
worlds.json:4: this box encloses nothing
worlds.json:5: a region has one shape
worlds.json:6: this polygon encloses nothing
worlds.json:9: a block's regions nest, but 'active' does not enclose 'area'
worlds.json:10: a block's regions nest, but 'visible' does not enclose 'active'
7 errors
END
}

test_values_out_of_range_and_unknown_keys() {
    content worlds.json <<'END'
{"w": {"bounds": [[0, 0], [9, 9]], "clock": {"start": "25:00", "day_seconds": 1},
  "wether": {},
  "entities": [{"guid": 0, "template": "dummy", "at": [10, 0], "with": {"helth": {}}},
    {"guid": 2, "at": [0, 0], "facign": 3}],
  "logic": [{"on": "day", "region": "x", "do": {"wait": -1}}]}}
END
    content notes.json <<<'{"w": [{"at": [0, 0]}]}'
    expect_faults <<'END'
worlds.json:1: start is no time of day
worlds.json:1: day_seconds is 1; use a whole number from 48
worlds.json:2: unknown key 'wether'; did you mean 'weather'?
worlds.json:3: guid is 0; use a whole number from 1 to 999999999
worlds.json:3: this entity is outside the world's bounds
worlds.json:3: unknown key 'helth'; did you mean 'health'?
worlds.json:4: an entity is one thing
worlds.json:4: unknown key 'facign'; did you mean 'facing'?
worlds.json:5: unknown key 'region'
worlds.json:5: wait is -1
notes.json:1: 'text' is missing
END
}

test_what_a_template_may_not_have() {
    content templates.json <<'END'
{"a": {"logic": [{"on": "day", "do": {"activate": "camp"}}]},
 "b": {"gadget": {"plugins": {"sensr": {}, "drop": {"drop": 1}}}, "locomotion": {}},
 "c": {"variables": {"a": 0, "b": 0, "c": 0, "d": 0, "e": 0, "f": 0, "g": 0, "h": 0, "i": 0}},
 "d": {"extends": "e"}, "e": {"extends": "d"}}
END
    expect_faults <<'END'
templates.json:1: an entity's logic cannot use 'activate'
did you mean 'sensor'?
templates.json:2: a drop falls on entering a state
templates.json:2: a gadget does not walk
templates.json:3: an entity has at most 8 variables
templates.json:4: template 'd' extends itself
END
}

test_groups_in_files() {
    content groups/a.json <<'END'
{"twice": {"world": "empty"}, "lost": {"world": "valey"}, "world": {"world": "empty"}, "bare": {}}
END
    content groups/b.json <<<'{"twice": {"world": "empty"}}'
    expect_faults <<'END'
groups/b.json:1: the group 'twice' is already defined at
unknown world 'valey'; did you mean 'valley'?
'world' stands for the world itself
'world' is missing
END
}

test_a_later_folder_replaces_a_shipped_group() {
    options --world valley
    content groups.json <<<'{"wolves": {"world": "valley", "variables": {"mine": 1}}}'
    run 'show group wolves'
    expect '.variables == {mine: 1} and .entities == []'
}

test_and_a_shipped_world_with_all_its_groups() {
    options --world valley
    content worlds.json <<<'{"valley": {}}'
    expect_refusal 'show group sluice' 'no group'
}

run_tests "$@"
