#!/usr/bin/env bash
# Follows docs/levels.md, and tries the examples of docs/worlds.md.
# shellcheck source=tests/support/script.sh
source "$LOCKSTEP_SOURCE/tests/support/script.sh"

# A block after a line such as "`crypt/worlds.json`:" is that file; a console block is a transcript.
write_the_guides_files() {
    mkdir -p crypt/groups garden
    awk '/^`[^`]+`:$/ { next_file = substr($0, 2, length($0) - 3) }
        /^```console/ { next_file = "transcript" }
        /^```/ { file = next_file; next_file = ""; next }
        file { print >> file }' "$LOCKSTEP_SOURCE/docs/levels.md"
}

test_its_commands_answer_as_it_shows() {
    write_the_guides_files
    local line words
    while IFS= read -r line; do
        if [[ $line == '$ '* ]]; then
            read -ra words <<<"${line#$ }"
            expect_status 0 "${words[@]}"
        else
            expect_text out "${line%…}"
        fi
    done <transcript
    expect_text out "the match is over"
}

test_bots_finish_its_levels() {
    write_the_guides_files
    local level
    for level in crypt garden; do
        "$LOCKSTEP_BIN/../tests/replay/rehearse" --content "$LOCKSTEP_SOURCE/configs/content" \
            --content "$LOCKSTEP_SOURCE/configs/rules2" --content $level \
            --world $level --seats 1 --frames 9000 >match.lsr
        expect_status 0 lockstep replay info --json match.lsr
        expect_json out '.[0].ending.outcome == "victory"'
    done
}

# The JSON block of docs/worlds.md that has this text in it.
worlds_example() {
    awk -v text="$1" '/^```/ { if (index(block, text)) printf "%s", block; block = ""; inside = $0 == "```json"; next }
        inside { block = block $0 "\n" }' "$LOCKSTEP_SOURCE/docs/worlds.md"
}

test_the_references_door_loads_and_its_loop_is_reported_as_shown() {
    mkdir mine
    worlds_example swing_door >mine/templates.json
    worlds_example '"echo"' >mine/worlds.json
    expect_status 0 lockstep sandbox --content builtin --content mine --world empty <<<'spawn swing_door'
    expect_text out "$(sed -n 's/^    warning:/warning:/p' "$LOCKSTEP_SOURCE/docs/worlds.md")"
    expect_text out "runaway loop"
}

run_tests "$@"
