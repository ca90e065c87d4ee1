#!/usr/bin/env bash
# The C archives, used as docs/packages.md says.
# shellcheck source=tests/packages/common.sh
source "$LOCKSTEP_SOURCE/tests/packages/common.sh"

# declared FOLDER: the functions that an archive's headers promise of the library.
declared() {
    grep -rhoP '^LS_EXPORT .*?\Kls_\w+(?=\()' "$1/include" | grep -vx ls_game_entry | sort
}

# expect_match COMMAND...: given the server's address, it plays a match to the server's checksum.
expect_match() {
    start_daemon --game "$native_coins" --room-size 1 --match-frames 60
    expect_status 0 "$@" "$udp"
    expect_text out "ended at frame 60 with checksum $(last_checksum)"
    stop_daemon
}

# build_with_cmake linux|windows [OPTION]...: makes ./built/player.
build_with_cmake() {
    block packages.md cmake 1 >CMakeLists.txt
    cp "$1"/example/*.c .
    expect_status 0 cmake -B built -DCMAKE_PREFIX_PATH="$PWD/$1" "${@:2}"
    expect_status 0 cmake --build built
}

test_the_linux_library_needs_only_libc_and_exports_only_its_headers() {
    unpack linux
    expect_licences linux
    diff <(echo libc.so.6) <(objdump -p linux/lib/liblockstep.so | awk '$1 ~ /NEEDED|PATH/ { print $2 }')
    declared linux >functions
    expect_text functions ls_worker_main
    nm -D --defined-only --just-symbols linux/lib/liblockstep.so | sort | diff functions -
}

test_the_dll_needs_only_windows_and_exports_only_its_headers() {
    unpack windows
    expect_licences windows
    x86_64-w64-mingw32-objdump -p windows/bin/lockstep.dll >dump
    diff <(printf '%s.dll\n' advapi32 kernel32 msvcrt winmm ws2_32) <(awk '/DLL Name/ { print tolower($3) }' dump | sort)
    declared windows >functions
    expect_text functions ls_client_update
    sed -n '/^\[Ordinal\/Name Pointer\]/,/^$/p' dump | awk '/^\t\[/ { print $NF }' | sort | diff functions -
}

test_linux_plays_and_watches_through_pkg_config() {
    unpack linux
    build_for linux player linux/example/{player,coins}.c
    build_for linux watch "$LOCKSTEP_SOURCE/tests/packages/watch.c" linux/example/coins.c
    expect_match ./player
    expect_status 0 ./watch data/replays/*.lsr
    expect_text out "watched 60 frames to checksum $(last_checksum)"
}

test_windows_plays_and_watches_through_pkg_config() {
    has wine
    unpack windows
    build_for windows player.exe windows/example/{player,coins}.c
    build_for windows watch.exe "$LOCKSTEP_SOURCE/tests/packages/watch.c" windows/example/coins.c
    expect_match wine player.exe
    expect_status 0 wine watch.exe data/replays/*.lsr
    expect_text out "watched 60 frames to checksum $(last_checksum)"
}

test_linux_plays_through_cmake() {
    has cmake
    unpack linux
    build_with_cmake linux
    expect_match built/player
}

test_windows_plays_through_cmake() {
    has cmake wine
    unpack windows
    build_with_cmake windows -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc
    cp windows/bin/lockstep.dll built
    expect_match wine built/player.exe
}

run_tests "$@"
