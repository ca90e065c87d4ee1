# shellcheck shell=bash
# script.sh, and what a test needs to play in `lockstep sandbox`:
#
#     test_a_chest_is_listed() {
#         content interactables.csv <<<$'id,name\n7,Chest'
#         run 'ci 7' 'show list'
#         expect '.rows[0].name == "Chest"'
#     }
# shellcheck source=tests/support/script.sh
source "$LOCKSTEP_SOURCE/tests/support/script.sh"

sandbox_options=(--world empty)

# options FLAG...: more flags for the sandbox.
options() {
    sandbox_options+=("$@")
}

# content FILE: writes stdin to a file of content, which is laid over the shipped content.
content() {
    mkdir -p "$(dirname "content/$1")"
    cat >"content/$1"
}

# play COMMAND...: leaves their answers in ./answers, and the last in ./answer. A match always
# repeats exactly, so this keeps no sandbox running: it plays all the test's commands so far.
play() {
    local status=0
    mkdir -p content
    printf '%s\n' "$@" >>commands
    lockstep sandbox --json --content builtin --content content "${sandbox_options[@]}" commands \
        >out 2>err || status=$?
    # A refused command gives 1 and writes nothing to stderr. Faulty content and sanitizers do write.
    [[ $status -le 1 && ! -s err ]] || fail "the sandbox exited with $status: $(cat err)"
    [[ $(wc -l <out) == "$(wc -l <commands)" ]] || fail "not one answer to each command: $(cat out)"
    tail -n $# out >answers
    tail -n 1 out >answer
}

# run COMMAND...: each must succeed.
run() {
    play "$@"
    expect_json answers 'all(.ok)'
}

# expect_refusal COMMAND TEXT: it must fail, with that text in its error.
expect_refusal() {
    play "$1"
    jq -r 'select(.ok | not).error' answer >error
    expect_text error "$2"
}

# expect FILTER: the jq filter is true of the last answer. It may use near(N), near(N; TOLERANCE)
# and cues(KIND), which gives the values of the cues of that kind.
expect() {
    # shellcheck disable=SC2016
    local functions='def near($n; $by): (. - $n | fabs) <= $by; def near($n): near($n; 0.01);
        def cues($kind): [.cues[] | select(.kind == $kind) | .value];'
    jq -e "$functions [$1] | unique == [true]" answer >/dev/null ||
        fail "line ${BASH_LINENO[0]}: $1 is not true of $(head -c 3000 answer)"
}

# expect_faults: `lockstep check` refuses the content, and its report has each line of stdin.
expect_faults() {
    local line
    expect_status 1 lockstep check --content builtin --content content
    [[ ! -s err ]] || fail "$(cat err)"
    while IFS= read -r line; do
        expect_text out "$line"
    done
}
