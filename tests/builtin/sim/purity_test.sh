#!/usr/bin/env bash
# The simulation can only do what is the same on every machine. This compiles it afresh, without
# optimisation, and reads the object code. Then it plants each kind of fault, to see it caught.
# shellcheck source=tests/support/script.sh
source "$LOCKSTEP_SOURCE/tests/support/script.sh"

shared=$LOCKSTEP_SOURCE/shared
objects=$(mktemp -d) # compiled once, for all the tests
trap 'rm -r "$objects"' EXIT

# All that a step may call outside the project. What is not listed is refused: clocks, files,
# threads, allocation, libm, and the half of libfixmath that caches its results.
step_may_call='fix16_s(mul|div)|XXH3_.*|mem(chr|cmp|cpy|move|set)|bcmp|strlen|l*abs'
step_may_call+='|__(assert_fail|stack_chk_.*|popcount.*|u?(div|mod|divmod)di.)'
# Setting up, saving, commands and views may also allocate, and work with text.
game_may_call="$step_may_call|calloc|realloc|free|m(un)?map|qsort|v?snprintf|str(chr|cmp|c?spn|str)"
game_may_call+='|(__isoc23_)?strtol|abort|fwrite|stderr' # the last three when memory runs out

# compile FILE OBJECT. With no floating-point registers, a float either does not compile, or turns
# into a call that is not listed above.
compile() {
    cc -std=gnu11 -O0 -fPIC -fvisibility=hidden -mgeneral-regs-only -ffunction-sections \
        -fdata-sections -fno-common -I"$shared" -I"$shared/include" -DLS_VERSION='""' -c "$1" -o "$2"
}

# Copies the object files of the simulation and of base/ into the test's folder.
get_objects() {
    local file name
    cc -mgeneral-regs-only -E - </dev/null >/dev/null || skip "cc cannot forbid floats on this CPU"
    if [[ ! -f $objects/complete ]]; then
        while IFS= read -r file; do
            name=${file#"$shared/"}
            compile "$file" "$objects/${name//\//-}.o"
        done < <(find "$shared/builtin/sim" "$shared/base" -name '*.c')
        touch "$objects/complete"
    fi
    cp "$objects"/*.o .
}

# impurities FUNCTION ALLOWED: prints what is wrong in the code that the function can reach. The
# linker finds that code, by dropping all the rest.
impurities() {
    cc -shared -nostdlib -Wl,--gc-sections,--undefined="$1" ./*.o -o reached.so
    nm --defined-only reached.so >defined
    expect_text defined ls_atan2
    nm --dynamic --undefined-only --format=just-symbols reached.so >calls
    awk -v allowed="^($2)$" '$1 !~ allowed { print "calls", $1 }' calls
    objdump --syms reached.so | awk '$0 ~ /[ \t]\.t?(data|bss)[ \t]/ { print "variable", $NF }'
    objdump --disassemble --no-show-raw-insn reached.so |
        awk '$2 ~ /^(rdtscp?|rdrand|rdseed|cpuid|syscall|svc)$/ || /cntvct/ { print "instruction", $2 }'
}

all_impurities() {
    impurities ls_step "$step_may_call"
    impurities ls_builtin_game "$game_may_call"
}

test_the_simulation_is_pure() {
    get_objects
    all_impurities >found
    [[ ! -s found ]] || fail "$(cat found)"
}

# expect_caught PATTERN DECLARATIONS STATEMENTS: plants the statements at the start of ls_step.
expect_caught() {
    {
        printf '#include <%s>\n' stdint.h stdio.h stdlib.h time.h
        printf '#include "base/%s"\n' bytes.h file.h memory.h
        echo "$2 static int32_t planted(int32_t n) { $3 }"
        sed 's/^    ls_cues_begin_step(sim);/& sim->status->frame = planted(ls_now(sim));/' \
            "$shared/builtin/sim/step.c"
    } >planted.c
    expect_text planted.c 'planted(ls_now'
    get_objects
    if LC_ALL=C compile planted.c builtin-sim-step.c.o 2>found; then
        all_impurities >found
    fi
    grep -qE "$1" found || fail "'$2 $3' gave no '$1', but: $(cat found)"
}

test_a_planted_clock_is_caught() {
    expect_caught 'calls time' '' 'return time(NULL);'
    expect_caught 'calls clock_gettime' '' 'struct timespec t; return clock_gettime(0, &t);'
    expect_caught 'calls ls_server_clock' 'int ls_server_clock(void);' 'return ls_server_clock();'
    expect_caught 'instruction (rdtsc|mrs)' '' '
        #ifdef __aarch64__
        uint64_t t; __asm__("mrs %0, cntvct_el0" : "=r"(t)); return t;
        #else
        return __builtin_ia32_rdtsc();
        #endif
    '
}

test_a_planted_float_is_caught() {
    local caught='calls __[a-z]+[sdxt]f|error: .*(SSE|x87|floating)'
    expect_caught "$caught" '' 'return n * 0.1f;'
    expect_caught "$caught" '' 'float x = n; return x > 2.5f;'
    expect_caught "$caught" '' 'long double x = n; return x / 3;'
    expect_caught "$caught" 'static inline double half(double x) { return x / 2; }' 'return half(n);'
}

test_a_planted_global_is_caught() {
    expect_caught 'variable count' 'int count;' 'return count++;'
    expect_caught 'variable count' 'static int count = 7;' 'return count++;'
    expect_caught 'variable count' '' 'static int count; return count++;'
    expect_caught 'variable count' 'static _Thread_local int count;' 'return count++;'
    expect_caught 'variable count' 'static _Thread_local int count = 7;' 'return count++;'
    expect_caught 'variable name' 'static const char *name = "abc";' 'return *name++;'
    expect_caught 'calls rand' '' 'return rand();'
    expect_caught 'calls fix16_sin' 'int fix16_sin(int);' 'return fix16_sin(n);'
}

test_a_planted_allocation_or_file_is_caught() {
    expect_caught 'calls malloc' '' 'return malloc(n) != NULL;'
    expect_caught 'calls calloc' '' 'return ls_alloc(1, n) != NULL;'
    expect_caught 'calls realloc' '' 'ls_buffer b = {0}; ls_write_u8(&b, n); return b.size;'
    expect_caught 'calls f?open' '' 'return ls_file_read("f", 1, NULL, NULL);'
}

run_tests "$@"
