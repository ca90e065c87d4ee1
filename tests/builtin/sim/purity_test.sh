#!/bin/bash
# The simulation's object code can only do what is the same on every machine.
# shellcheck source=tests/support/script.sh
source "$LOCKSTEP_SOURCE/tests/support/script.sh"

sim="$LOCKSTEP_BIN/../shared/builtin/sim/libsim.a"
base="$LOCKSTEP_BIN/../shared/base/libbase.a"

imports() {
    nm --undefined-only --format=just-symbols "$@" | grep -v -e ':$' -e '^$' | sort -u
}

# All that the simulation and the base maths may take from outside. A list of what is allowed also
# keeps out libm, the soft-float helpers, clocks, files, threads and the cached half of libfixmath.
allowed='ls_.*|fix16_s(mul|div)|free|abs|llabs|qsort|bsearch|bcmp|(__)?(mem|str)[a-z]*(_chk)?|(__)?v?snprintf(_chk)?'
allowed+='|__(asan|ubsan|sanitizer|gcov|stack_chk|assert|popcount|u?divdi|u?moddi|u?divmoddi|ctz|clz).*|_GLOBAL_OFFSET_TABLE_'

test_the_simulation_calls_only_what_is_deterministic() {
    imports "$sim" >calls
    expect_text calls ls_atan2
    if grep -vxE "$allowed" calls || grep -xE 'strto(d|f|ld)|strcoll|strftime|ls_(file|document|table)_.*' calls; then
        fail "the simulation calls the functions above"
    fi
}

test_only_the_safe_part_of_libfixmath_is_linked() {
    imports "$base" | grep fix16_ >calls
    [[ $(xargs <calls) == "fix16_sdiv fix16_smul" ]] || fail "base calls $(xargs <calls)"
    nm "$LOCKSTEP_BIN/lockstep" >symbols
    if grep -E 'fix16_(a?sin|a?cos|a?tan|exp|s?log)' symbols; then
        fail "lockstep links the cached functions above"
    fi
}

test_the_simulation_has_no_floating_point_instruction() {
    objdump -d --no-show-raw-insn "$sim" >code
    objdump -d --no-show-raw-insn "$base" | sed -nE '/^(angle|fixed|geometry|random)\.c\.o|[/](angle|fixed|geometry|random)\.c\.o/,/^[^0-9 D].*file format/p' >>code
    expect_text code '<ls_step>'
    expect_text code '<ls_atan2>'
    # Arithmetic and conversions, on x86 and on ARM; compilers also use these registers just to copy.
    if grep -E ':\s+(v?(add|sub|mul|div|sqrt|min|max|u?comi)[sp][sd]|v?cvt[a-z0-9]+|f(add|sub|mul|div|sqrt|ld|ild|cvt[a-z]*)[a-z]?|[su]cvtf)\s' code; then
        fail "the simulation has the instructions above"
    fi
}

test_the_simulation_has_no_variable_of_its_own() {
    if nm "$sim" | grep -E ' [bBC] ' | grep -vE '__(odr_asan|gcov|asan|ubsan)'; then
        fail "the simulation has the globals above"
    fi
}

run_tests "$@"
