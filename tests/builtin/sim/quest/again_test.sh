#!/usr/bin/env bash
# What happens a second time: regrowth, rollback, and the sky for a group that starts again.
# shellcheck source=tests/support/sandbox.sh
source "$LOCKSTEP_SOURCE/tests/support/sandbox.sh"

# yard MEMBERS: a group round the start, which rolls back as soon as it is left.
yard() {
    content worlds.json <<END
{"empty": {"groups": {"g": {"area": "y", "regions": {"y": {"box": [[-5, -5], [5, 5]]}}, $1}}${2:+, $2}}}
END
}

use=('press interact' 'step 60')
roll_back=('tp 20 0' 'step 5' 'tp 0 0' 'step 5')

test_a_flower_grows_back_for_each_player_in_their_own_time_with_its_reward() {
    options --players 2
    content worlds.json <<<'{"empty": {"blocks": {"b": {"area": {"at": [0, 0], "radius": 5}}},
        "entities": [{"guid": 1, "interactable": 1002, "at": [1, 0], "respawn_seconds": 5}]}}'
    run "${use[@]}" 'use 1' "${use[@]}" 'step 37' 'use 0' 'show list'
    expect '.rows == []'
    run 'step 2' 'show list'
    expect '.rows[0].guid == 1'
    run 'use 1' 'show list'
    expect '.rows == []'
    run 'tp 500 0' 'use 0' 'tp 500 0' 'step 99' 'use 1' 'tp 0 0' "${use[@]}" 'show player'
    expect '.bag == {"5": 2}'
}

test_what_grows_back_before_it_has_faded_does_not_vanish() {
    content worlds.json <<<'{"empty": {"entities": [{"guid": 1, "interactable": 1002, "at": [1, 0], "respawn_seconds": 0.5}]}}'
    run "${use[@]}" 'show cues'
    expect 'cues("vanished") == []'
}

test_a_group_that_a_flower_starts_can_be_finished_after_a_rollback() {
    yard '"sets": {"wave": false},
        "entities": [{"guid": 1, "interactable": 1002, "at": [1, 0]}, {"guid": 2, "template": "dummy", "at": [3, 3], "set": "wave"}],
        "logic": [{"on": "interacted", "entity": 1, "do": {"spawn": "wave"}}, {"on": "all_died", "set": "wave", "do": {"finish": "g"}}]'
    run "${use[@]}" "${roll_back[@]}" 'show list'
    expect '.rows[0].name == "Flower"'
    run "${use[@]}" 'damage 2 999' 'show group g'
    expect '.finished'
    run 'show player'
    expect '.bag == {"5": 1}'
}

test_an_interactable_takes_and_pays_once_but_summons_its_monsters_again() {
    yard '"entities": [{"guid": 1, "interactable": 1002, "at": [1, 0],
        "with": {"item": 3, "scene_drop": 1, "monster": "dummy", "summon": 1004, "summon_radius": 0.1}}]'
    run 'give key 1' "${use[@]}" "${roll_back[@]}" 'show list'
    run "press row$(jq '.rows | map(.guid) | index(1) + 1' answer)" 'step 60' 'show list'
    expect '[.rows[].name] | sort == ["Ore vein", "coin"]'
    run 'show player'
    expect '.bag == {"5": 1}'
    run 'show entity 1000001003'
    expect '.template == "dummy"'
}

test_a_door_that_locks_again_opens_for_the_player_who_spent_the_key_and_no_other() {
    options --players 2
    yard '"entities": [{"guid": 1, "template": "locked_door", "at": [2, 0]}]'
    run 'give key 1' 'press interact' 'use 1' 'tp 20 0' 'use 0' "${roll_back[@]}" 'use 1' 'tp 0 0' 'press interact' 'show entity 1'
    expect '.state == "closed"'
    run 'use 0' 'press interact' 'show entity 1'
    expect '.state == "open"'
}

test_logic_neither_takes_nor_pays_twice_and_still_sees_what_was_spent() {
    yard '"variables": {"offered": 0}, "entities": [{"guid": 1, "interactable": 1002, "at": [1, 0], "with": {"reward": 0}}],
        "logic": [{"on": "interacted", "if": {"item": 6, "min": 2},
          "do": [{"take": 6, "count": 2}, {"give": 2}, {"experience": 5}, {"add": "offered"}]}]' \
        '"logic": [{"on": "interacted", "entity": 1, "do": {"reward": 1}}]'
    run 'give ore 3' "${use[@]}" "${roll_back[@]}" "${use[@]}" "${roll_back[@]}" "${use[@]}" 'show player'
    expect '.bag == {"6": 1, "2": 1, "1": 3} and .experience == 5'
    run 'show group g'
    expect '.variables.offered == 1'
}

test_a_checkpoint_keeps_what_was_used_before_it_and_reset_starts_afresh() {
    yard '"entities": [{"guid": 1, "interactable": 1002, "at": [1, 0]}, {"guid": 2, "interactable": 1002, "at": [1.5, 0]}],
        "logic": [{"on": "interacted", "entity": 1, "do": {"checkpoint": "g"}}]'
    run "${use[@]}" "${use[@]}" "${roll_back[@]}" 'show list'
    expect '[.rows[].guid] == [2]'
    run 'group g reset' "${use[@]}" "${use[@]}" 'show player'
    expect '.bag == {"5": 4}'
}

test_a_rollback_does_not_hasten_a_flowers_reward_or_withhold_it() {
    yard '"entities": [{"guid": 1, "interactable": 1002, "at": [1, 0], "respawn_seconds": 10}]'
    run "${use[@]}" "${roll_back[@]}" "${use[@]}" "${roll_back[@]}" 'show player'
    expect '.bag == {"5": 1}'
    run 'step 170' "${use[@]}" 'show player'
    expect '.bag == {"5": 2}'
}

ghosts='"sets": {"ghosts": false}, "entities": [{"guid": 1, "template": "dummy", "at": [3, 3], "set": "ghosts"}],
    "logic": [{"on": "night", "do": {"spawn": "ghosts"}}, {"on": "day", "do": {"remove": "ghosts"}}]'

test_a_rollback_at_night_keeps_the_nights_ghosts() {
    yard "$ghosts"
    run 'time 23:00' "${roll_back[@]}" 'show group g'
    expect '.sets.ghosts'
}

test_a_group_that_is_activated_at_night_hears_of_the_night() {
    yard "\"active\": false, $ghosts"
    run 'time 23:00' 'group g activate' 'show group g'
    expect '.sets.ghosts'
}

test_only_that_group_hears_the_present_and_only_once() {
    content worlds.json <<'END'
{"empty": {"variables": {"world": 0, "watcher": 0, "nights": 0, "rains": 0},
  "logic": [{"on": "night", "do": {"add": "world"}}],
  "groups": {"a": {"logic": [{"on": "night", "do": {"activate": "g"}}, {"on": "night", "group": "g", "do": {"add": "watcher"}}]},
    "g": {"active": false, "logic": [{"on": "night", "do": {"add": "nights"}}, {"on": "weather", "weather": "rain", "do": {"add": "rains"}}]}}}}
END
    run 'weather rain' 'time 23:00' 'show group world'
    expect '.variables == {"world": 1, "watcher": 1, "nights": 1, "rains": 1}'
    run 'group g deactivate' 'group g activate' 'show group world'
    expect '.variables == {"world": 1, "watcher": 1, "nights": 2, "rains": 2}'
}

test_a_group_that_resets_itself_at_night_is_no_runaway_loop() {
    yard '"logic": [{"on": "night", "do": {"reset": "g"}}]'
    run 'time 23:00' 'step 5' 'show cues'
    expect 'cues("warning") == []'
}

run_tests "$@"
