# shellcheck shell=bash
# What the tests of the stated limits share. Each goes just past one limit, at its real size, while
# the program has little memory and little processor time. A sanitized build cannot run so.

# shellcheck source=tests/system/daemon.sh
source "$LOCKSTEP_SOURCE/tests/system/daemon.sh"

# capped COMMAND...: with 1 GiB of memory. The cap on time is only there to end a hang.
capped() {
    prlimit --data=$((1 << 30)) --cpu=60 --core=0 "$@"
}

# expect_refusal TEXT COMMAND...: it fails, and says that, in a few lines.
expect_refusal() {
    local status=0
    capped "${@:2}" >said 2>&1 || status=$?
    ((status == 1 || status == 2)) || fail "'${*:2:4}' exited with $status: $(head -c 2000 said)"
    expect_text said "$1"
    (($(wc -c <said) < 2000)) || fail "it says too much: $(head -c 2000 said)"
}

# repeat COUNT TEXT: prints the text that often, with its %d counting from 1.
repeat() {
    awk -v count="$1" -v text="$2" 'BEGIN { for (i = 1; i <= count; i++) printf text, i, i + 1 }'
}
