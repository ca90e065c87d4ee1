#!/bin/bash
# The examples in docs/content.md do what it says.
# shellcheck source=tests/support/script.sh
source "$LOCKSTEP_SOURCE/tests/support/script.sh"

# block LANGUAGE NUMBER
block() {
    awk -v fence="\`\`\`$1" -v wanted="$2" '/^```/ { inside = $0 == fence && ++seen == wanted; next } inside' \
        "$LOCKSTEP_SOURCE/docs/content.md"
}

test_the_first_interactable_prints_what_is_shown() {
    block sh 1 >example.sh
    expect_status 0 bash -e example.sh
    block text 1 | diff - out
}

test_the_template_and_the_move_load() {
    mkdir mine
    block json 1 >mine/templates.json
    block json 2 >mine/moves.json
    expect_status 0 lockstep sandbox --content builtin --content mine --world empty <<<'spawn 1000100'
    expect_text out 'spawning troll'
}

run_tests "$@"
