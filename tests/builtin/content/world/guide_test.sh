#!/usr/bin/env bash
# Follows docs/levels.md.
# shellcheck source=tests/support/script.sh
source "$LOCKSTEP_SOURCE/tests/support/script.sh"

# A block after a line such as "`crypt/worlds.json`:" is that file; a console block is a transcript.
write_the_guides_files() {
    mkdir -p crypt/groups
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

run_tests "$@"
