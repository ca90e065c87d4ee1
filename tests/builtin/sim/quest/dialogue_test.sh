#!/usr/bin/env bash
# Dialogues: lines, speakers, choices, and what ends one.
# shellcheck source=tests/support/sandbox.sh
source "$LOCKSTEP_SOURCE/tests/support/sandbox.sh"

meet_the_healer() {
    content dialogues.json <<'END'
{"healer": [
   {"if": {"completed": 7}, "lines": ["Thank you again."]},
   {"if": {"quest": 7}, "lines": ["Found any?"], "choices": [
      {"text": "Here.", "if": {"item": 5, "min": 3}, "send": "handed_in"}, {"text": "Not yet."}]},
   {"lines": ["My shelves are bare.", {"speaker": "Cat", "text": "Miaow."}, "Will you help?"],
    "choices": [{"text": "Yes.", "send": "accepted"}, {"text": "Why?", "next": "reasons"}, {"text": "No."}]}],
 "reasons": {"lines": ["Fever."]}}
END
    content worlds.json <<'END'
{"empty": {"groups": {"hut": {
  "entities": [{"guid": 1, "template": "hermit", "at": [1, 0], "with": {"name": "Ada", "npc": {"dialogue": "healer"}}}],
  "logic": [{"on": "accepted", "entity": 1, "do": {"quest": 7}},
            {"on": "handed_in", "do": [{"take": 5, "count": 3}, {"complete": 7}]}]}}}}
END
    run 'press interact' 'show dialogue'
}

test_lines_follow_one_another_each_with_its_speaker_and_the_choices_come_last() {
    meet_the_healer
    expect '.dialogue == {"name": "healer", "line": 1, "lines": 3, "speaker": "Ada", "text": "My shelves are bare.", "choices": []}'
    run 'press interact' 'show dialogue'
    expect '.text == "Cat: Miaow."'
    run 'press interact' 'press next' 'show dialogue'
    expect '.text == "Ada: Will you help?\n 1 Yes.\n>2 Why?\n 3 No."'
    run 'show list'
    expect '.rows == []'
    run 'press row4' 'press interact' 'show dialogue'
    expect '.text == "Ada: Fever."'
    run 'press interact' 'show dialogue'
    expect '.dialogue == null'
    run 'show cues'
    expect 'cues("line") == ["My shelves are bare.", "Miaow.", "Will you help?", "Fever."]'
}

test_an_npc_says_what_fits_the_quest_and_a_choice_raises_its_event() {
    meet_the_healer
    run 'press interact' 'press interact' 'press row1' 'press interact' 'show dialogue'
    expect '.text == "Ada: Found any?\n>1 Not yet."'
    run 'give flower 3' 'press row1' 'show player'
    expect '.completed == [7] and .bag == {}'
    run 'press interact' 'show dialogue'
    expect '.text == "Ada: Thank you again."'
}

test_each_player_has_their_own_conversation() {
    options --players 2
    meet_the_healer
    run 'use 1' 'quest 7' 'press interact' 'show dialogue'
    expect '.dialogue.text == "Found any?"'
    run 'use 0' 'show dialogue'
    expect '.dialogue.text == "My shelves are bare."'
}

test_walking_off_being_hit_or_leaving_ends_it() {
    meet_the_healer
    run 'tp -5 0' 'show dialogue'
    expect '.dialogue.line == 1'
    local ending
    for ending in 'tp -5.1 0' 'damage 1000000000 1' leave; do
        run "$ending" 'step 160' 'show entity 1'
        play join
        run 'show dialogue'
        expect '.dialogue == null'
        run 'tp 0 0' 'press interact' 'show dialogue'
        expect '.dialogue.line == 1'
    done
}

test_logic_and_interactables_begin_dialogues_and_the_strings_table_translates_them() {
    content strings.csv <<<$'key,en,zh\nstone.1,Turn back.,回去吧。'
    content dialogues.json <<<'{"40": {"lines": ["stone.1"]}, "dusk": {"lines": ["Dark."], "choices": [{"text": "Camp.", "send": "camp"}]}}'
    content interactables.csv <<<$'id,name,dialogue\n7,Stone,40'
    content worlds.json <<<'{"empty": {"groups": {"g": {"logic": [
        {"on": "night", "do": {"dialogue": "dusk", "for": "all"}}, {"on": "camp", "do": {"reward": 1}}]}}}}'
    run 'ci 7' 'press interact' 'show dialogue'
    expect '.dialogue | [.speaker, .text, .text_zh] == ["Stone", "Turn back.", "回去吧。"]'
    run 'time 23:00' 'show dialogue'
    expect '.text == "Dark.\n>1 Camp."'
    run 'press interact' 'show player'
    expect '.bag == {"1": 3}'
}

run_tests "$@"
