# shellcheck shell=bash
# What every test script starts with. Meson sets LOCKSTEP_BIN, the folder of the programs, and
# LOCKSTEP_SOURCE. A test is a function named test_*, which runs in an empty folder of its own and
# fails at its first failing command. End the script with `run_tests "$@"`.

set -uo pipefail
export PATH="$LOCKSTEP_BIN:$PATH"

fail() {
    echo "FAILED: $*" >&2
    return 1
}

# skip REASON: ends the test, which counts as skipped. CI must run everything, so there it fails.
skip() {
    echo "$*" >"$skip_note"
    exit 0
}

# has PROGRAM...: skips the test unless they are all installed.
has() {
    local program
    for program; do
        command -v "$program" >/dev/null || skip "$program is not installed"
    done
}

# has_data: skips the test unless $LOCKSTEP_TEST_DATA names the folder of outside test data.
has_data() {
    [[ -n ${LOCKSTEP_TEST_DATA:-} ]] || skip "LOCKSTEP_TEST_DATA is not set"
}

# expect_status STATUS COMMAND...: leaves the command's output in ./out and ./err.
expect_status() {
    local wanted=$1 status=0
    shift
    "$@" >out 2>err || status=$?
    [[ $status == "$wanted" ]] || fail "'$*' exited with $status, not $wanted: $(cat out err)"
}

# expect_text FILE TEXT
expect_text() {
    grep -qF -- "$2" "$1" || fail "'$2' is not in $1: $(head -c 4000 "$1")"
}

# expect_json FILE FILTER: the jq filter is true of the array of the file's JSON lines.
expect_json() {
    jq -es "$2" "$1" >/dev/null || fail "$2 is not true of $1: $(head -c 4000 "$1")"
}

# eventually COMMAND...: waits until it succeeds. The limit is only there to end a hang.
eventually() {
    local deadline=$((SECONDS + 120))
    until "$@" >/dev/null 2>&1; do
        ((SECONDS < deadline)) || fail "gave up waiting for: $*" || return
        sleep 0.05
    done
}

end_own_jobs() {
    local job
    for job in $(jobs -p); do
        kill -KILL "$job" 2>/dev/null || true
    done
}

# run_tests [NAME]...: runs those tests, or all. Gives 1 if any failed, else 77, which Meson shows
# as SKIP, if any was skipped.
run_tests() {
    local passed=0 failed=0 skipped=0 names=("$@") name folder status skip_note
    (($# > 0)) || mapfile -t names < <(compgen -A function test_)
    for name in "${names[@]}"; do
        folder=$(mktemp -d)
        skip_note=$folder/.skipped # a file, since any failing command could give a special status
        (
            set -e
            trap end_own_jobs EXIT
            cd "$folder"
            "$name"
        )
        status=$?
        if ((status != 0)); then
            failed=$((failed + 1))
            echo "$name failed"
        elif [[ ! -f $skip_note ]]; then
            passed=$((passed + 1))
        elif [[ ${CI:-} == true ]]; then
            failed=$((failed + 1))
            echo "$name failed: CI may skip nothing, and $(<"$skip_note")"
        else
            skipped=$((skipped + 1))
            echo "SKIPPED $name: $(<"$skip_note")"
        fi
        rm -rf "$folder"
    done
    echo "$passed passed, $failed failed, $skipped skipped"
    ((failed == 0 && passed + skipped > 0)) || return 1
    ((skipped == 0)) || return 77
}
