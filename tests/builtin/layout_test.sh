#!/usr/bin/env bash
# Includes point one way, as docs/architecture.md says, and the engine never sees the built-in game.
# No name means two types.
# shellcheck source=tests/support/script.sh
source "$LOCKSTEP_SOURCE/tests/support/script.sh"

# In the current folder, prints "FILE HEADER" for each include of one of the project's headers.
list_includes() {
    local file header root
    grep -rHoP --include='*.[ch]' '^\s*#\s*include\s*["<]\K[^">]+' shared server client-sim tools |
        while IFS=: read -r file header; do
            for root in "${file%/*}" "${file%%/*}" shared{,/include} server client-sim{,/include} tools tests; do
                [[ -f $root/$header ]] || continue
                echo "$file $root/$header"
                break
            done
        done
}

# may_include FILE HEADER: the first pattern that fits decides.
may_include() {
    case "$1 $2" in
    *' '*/../* | *' tests/'*) false ;;
    tools/*) true ;;
    shared/builtin/sim/*' shared/builtin/content/'* | shared/builtin/sim/*' shared/document/'*) false ;;
    shared/builtin/*' shared/'*) true ;;
    *' shared/builtin/'*) false ;;
    *' shared/include/'* | shared/base/*' shared/base/'*) true ;;
    shared/include/* | shared/base/*) false ;;
    *' shared/'* | server/*' server/'* | client-sim/*' client-sim/'*) true ;;
    *) false ;;
    esac
}

wrong_includes() {
    local file header
    list_includes >includes
    expect_text includes ' shared/base/bytes.h'
    while read -r file header; do
        may_include "$file" "$header" || echo "$file may not include $header"
    done <includes
    # Within shared/, no two folders may include each other, even by way of others.
    sed -nE 's|^shared/([^/]+)/.* shared/([^/]+)/.*|\1 \2|p' includes >edges
    LC_ALL=C tsort edges >sorted 2>loops || cat loops
}

copy_source() {
    cp -r "$LOCKSTEP_SOURCE"/{shared,server,client-sim,tools} .
}

test_includes_point_one_way() {
    copy_source
    wrong_includes >found
    [[ ! -s found ]] || fail "$(cat found)"
}

test_planted_includes_are_caught() {
    local folder header
    copy_source
    while read -r folder header; do
        echo "#include $header" >>"$folder/planted.c"
    done <<'END'
shared/game "builtin/sim/builtin.h"
server/room <builtin/content/compile.h>
client-sim/session "../../shared/builtin/sim/builtin.h"
shared/builtin/sim "builtin/content/compile.h"
shared/base "document/faults.h"
shared/wire "log/log.h"
client-sim/bot "log/log.h"
server/lobby "lockstep/client.h"
server/store "games.h"
END
    echo '#include "wire/ticket.h"' >shared/link/loop.c
    wrong_includes >found
    [[ $(grep -c 'planted.c may not' found) == 9 ]] || fail "$(cat found)"
    expect_text found "input contains a loop"
}

# Prints each ls_ name that more than one type has. The tables' row types are made by macros.
shared_type_names() {
    {
        # The browser's link stands in for shared/link, which is not built beside it.
        grep -rhoP --include='*.[ch]' --exclude-dir=wasm '^(typedef )?(struct|enum|union) \Kls_\w+(?= \{)' .
        grep -rhoP --include='*.[ch]' '^typedef (?!struct|enum|union)[\w *]+?\(?\*?\K\bls_\w+(?=[;()])' .
        cc -E -Ishared -Ishared/include shared/builtin/sim/state/state.c |
            grep -oP 'typedef struct \Kls_\w+(?= \{ )'
    } | sort | uniq -d
}

test_no_two_types_share_a_name() {
    copy_source
    cp -r "$LOCKSTEP_SOURCE/tests" .
    printf '%s\n' 'typedef struct ls_entity {' 'typedef int ls_buffer;' >server/planted.h
    shared_type_names >found
    [[ $(xargs <found) == 'ls_buffer ls_entity' ]] || fail "besides the planted two: $(cat found)"
}

run_tests "$@"
