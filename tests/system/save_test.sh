#!/usr/bin/env bash
# A save that this release cannot read is refused, and stays in the database as it was.
# shellcheck source=tests/system/daemon.sh
source "$LOCKSTEP_SOURCE/tests/system/daemon.sh"

saves() {
    sqlite3 data/lockstep.db 'SELECT name, hex(progress), stored_s FROM saves ORDER BY name'
}

test_a_newer_or_damaged_save_is_refused_untouched() {
    has sqlite3
    start_daemon --world empty
    stop_daemon
    sqlite3 data/lockstep.db "INSERT INTO saves VALUES
        ('newer', x'4c53535663000000c0ffee', 1), ('damaged', x'4c53535601000000c0ffee', 1)"
    saves >before

    start_daemon --world empty
    for _ in first again; do
        api 400 POST /v1/rooms '{"players": ["ann"], "save": "newer"}'
        expect_text reply "the save has version 99, and this release reads up to version 2"
        api 400 POST /v1/rooms '{"players": ["ann"], "save": "damaged"}'
        expect_text reply "the save is damaged"
    done
    stop_daemon
    saves | diff before -
}

run_tests "$@"
