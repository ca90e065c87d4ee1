#!/usr/bin/env bash
# What `check` says of quests, dialogues and keys that have no effect.
# shellcheck source=tests/support/sandbox.sh
source "$LOCKSTEP_SOURCE/tests/support/sandbox.sh"

# expect_warnings: the content loads, with a warning for each line of stdin and no other.
expect_warnings() {
    local line count=0
    expect_status 0 lockstep check --content builtin --content content
    while IFS= read -r line; do
        expect_text out "$line"
        count=$((count + 1))
    done
    expect_text out "0 errors, $count warning"
}

test_a_quest_that_nothing_gives_or_nothing_completes() {
    content quests.csv <<<$'id,name\n20,Fine\n21,Forgotten'
    content interactables.csv <<<$'id,quest\n7,20\n8,99'
    content worlds.json <<'END'
{"w": {"entities": [{"guid": 1, "template": "hermit", "at": [0, 0], "with": {"npc": {"quest": 22}}}],
  "logic": [{"on": "joined", "do": [{"complete": 20}, {"complete": 23}]}]}}
END
    expect_warnings <<'END'
quests.csv:3: warning: nothing gives quest 21
quests.csv:3: warning: nothing completes quest 21; add {"complete": 21} to some logic
worlds.json:1: warning: nothing completes quest 22
worlds.json:2: warning: nothing gives quest 23
END
}

test_a_missing_string() {
    content worlds.json <<'END'
{"w": {"entities": [{"guid": 1, "template": "hermit", "at": [0, 0], "with": {"npc": {"dialogue": 77}}}],
  "logic": [{"on": "day", "do": [{"cue": "hint", "value": "hury"}, {"cue": "hint", "value": "road"}, {"cue": "music", "value": "calm"}]}]}}
END
    expect_warnings <<'END'
worlds.json:1: warning: there is no string 'dialogue.77', so nothing is shown; add it to the strings table
worlds.json:2: warning: there is no string 'hint.hury'
END
}

test_a_key_that_has_no_effect_where_it_stands() {
    content interactables.csv <<<$'id,vanishes,vanish_seconds,item_count,npc_count\n7001,否,5,,\n7002,否,1.0,1,0\n7003,,,3,2'
    content moves.json <<<'{"a": {"hit": {"speed": 9}}, "b": {"hit": {"shape": "box", "arc": 9}}}'
    content dialogues.json <<<'{"d": [{"lines": ["a"]}, {"lines": ["b"]}]}'
    content worlds.json <<'END'
{"w": {"entities": [{"guid": 1, "interactable": 1001, "at": [0, 0], "with": {"vanishes": false, "item_hint": "No."}},
  {"guid": 2, "template": "stall", "at": [0, 0], "with": {"gadget": {"plugins": {"more": {"type": "option", "item_count": 2}}}}}],
  "logic": [{"on": "day", "do": [{"teleport": [1, 1], "entity": 1}, {"heal": 1, "entity": 2}, {"destroy": true, "group": "world"}]}]}}
END
    expect_warnings <<'END'
interactables.csv:2: warning: column C: vanish_seconds has no effect on what does not vanish
interactables.csv:4: warning: column D: item_count has no effect without an item
interactables.csv:4: warning: column E: npc_count has no effect without an npc
moves.json:1: warning: speed has no effect unless the shape is a projectile
moves.json:1: warning: arc has no effect unless the shape is an arc
dialogues.json:1: warning: this branch is never spoken
worlds.json:1: warning: item_hint has no effect without an item
worlds.json:2: warning: item_count has no effect without an item
worlds.json:3: warning: teleport has no effect on this target; name a creature
worlds.json:3: warning: heal has no effect on this target; name one that has health
worlds.json:3: warning: group has no effect without a tag
END
}

test_what_is_for_the_player_of_an_event_that_has_none() {
    content worlds.json <<'END'
{"w": {"sets": {"pack": true}, "logic": [
  {"on": "all_died", "set": "pack", "do": [{"reward": 1}, {"give": 1, "for": "all"}, {"cue": "music"}]},
  {"on": "night", "if": {"item": 1}, "do": {"if": {"level": 2}, "then": {"weather": "rain"}}},
  {"on": "joined", "if": {"item": 1}, "do": {"reward": 1}}]}}
END
    expect_warnings <<'END'
worlds.json:2: warning: no player causes 'all_died', so the action 'reward' has no effect; give it "for": "all"
worlds.json:3: warning: no player causes 'night', so the condition 'item' has nobody to test
worlds.json:3: warning: no player causes 'night', so the condition 'level' has nobody to test
END
}

test_an_override_that_its_entity_has_no_use_for() {
    content worlds.json <<'END'
{"w": {"entities": [
  {"guid": 1, "template": "dummy", "at": [0, 0], "with": {"health": {"respawn_seconds": 9}, "senses": {"sight": 1}}},
  {"guid": 2, "template": "villager", "at": [0, 0], "with": {"brain": {"patrol": [{"at": [1, 1]}], "role": "tank"}}},
  {"guid": 3, "template": "guard", "at": [0, 0], "with": {"brain": {"patrol": [{"at": [1, 1]}]}, "senses": {"sight": 1}}}]}}
END
    expect_warnings <<'END'
worlds.json:2: warning: respawn_seconds in 'health' has no effect but on a player
worlds.json:2: warning: senses has no effect without a brain
worlds.json:3: warning: patrol has no effect unless the tree has the action Patrol
worlds.json:3: warning: role has no effect without a squad
END
}

test_each_fault_has_its_place_and_its_way_out() {
    content levels.csv <<<$'level,experience\n2,50\n3,40'
    content drops.csv <<<$'id,item,count\n9,1,5-2'
    content dialogues.json <<'END'
{"a": {"lines": []},
 "b": {"if": {"variable": "n"}, "lines": ["x"]},
 "c": {"lines": ["x"], "choices": [{"text": "y", "if": {"chance": 5}, "next": "aa"}]},
 "d": {"lines": ["x"], "choices": [{"text": "1"}, {"text": "2"}, {"text": "3"}, {"text": "4"}, {"text": "5"}, {"text": "6"}]}}
END
    content templates.json <<'END'
{"a": {"gadget": {"push": 1, "plugins": {"mover": {"offset": [1, 0], "seconds": 1}}}},
 "b": {"brain": {"tree": {"type": "condition", "class": "VariableAtLeast", "variable": "alarn"}}}}
END
    content worlds.json <<'END'
{"w": {"bounds": [[-5, -5], [5, 5]], "variables": {"alarm": 0}, "logic": [{"on": "day", "do": [
  {"teleport": [9, 0]},
  {"damage": 1, "for": "all", "tag": "chest"},
  {"take": 77}]}]}}
END
    expect_faults <<'END'
levels.csv:3: column B: level 3 takes 40 experience, and level 2 takes 50; give each level's total, which rises
drops.csv:2: column C: count is "2"; use a whole number from 5 to
dialogues.json:1: nothing is said here; give it a line
dialogues.json:2: a dialogue cannot test 'variable', which belongs to a group
dialogues.json:3: a choice is tested for as long as it is shown
dialogues.json:3: next: unknown dialogue 'aa'
dialogues.json:4: at most 5 choices are shown at once
templates.json:1: a gadget that is pushed cannot move by itself
templates.json:2: unknown variable 'alarn'; did you mean 'alarm'?
worlds.json:2: this place is outside the world's bounds
worlds.json:3: this action has a target already
worlds.json:4: take: unknown item '77'
END
}

run_tests "$@"
