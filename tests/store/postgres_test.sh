#!/usr/bin/env bash
# The store's tests again, on PostgreSQL.
# shellcheck source=tests/support/script.sh
source "$LOCKSTEP_SOURCE/tests/support/script.sh"
# shellcheck source=tools/postgres.sh
source "$LOCKSTEP_SOURCE/tools/postgres.sh"

test_the_store_behaves_on_postgresql_as_on_sqlite() {
    has postgres
    trap remove_postgres EXIT
    create_postgres -c fsync=off
    export LOCKSTEP_TEST_DATABASE_URL=$database_url
    "$LOCKSTEP_BIN/../tests/store-database"
    "$LOCKSTEP_BIN/../tests/store-leases"
}

run_tests "$@"
