# shellcheck shell=bash
# A PostgreSQL to throw away, on a free loopback port: for the tests, the fleet's demo and its
# benchmark. Call remove_postgres before the shell exits.

# Debian keeps the server's programs off the PATH.
PATH=$PATH:$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -1)

# It will not run as root.
as_postgres=()
((EUID != 0)) || as_postgres=(setpriv --reuid nobody --regid nogroup --clear-groups)

# Starts it on $postgres_port and waits until it answers. Fails if it ends instead.
start_postgres() {
    (cd / && exec "${as_postgres[@]}" postgres -D "$postgres_folder/data" -h 127.0.0.1 -k '' \
        -p "$postgres_port" "${postgres_flags[@]}") >>"$postgres_folder/log" 2>&1 &
    postgres=$!
    until [[ $(sed -n 8p "$postgres_folder/data/postmaster.pid" 2>/dev/null) == ready* ]]; do
        kill -0 "$postgres" 2>/dev/null || return
        sleep 0.05
    done
}

stop_postgres() {
    kill -INT "$postgres"
    wait "$postgres"
}

# create_postgres [FLAG]...: starts an empty one with those flags, and sets database_url.
create_postgres() {
    postgres_flags=("$@")
    postgres_folder=$(mktemp -d)
    local password
    password=$(od -An -N12 -tx1 /dev/urandom | tr -d ' ')
    echo "$password" >"$postgres_folder/password"
    ((EUID != 0)) || chown -R nobody "$postgres_folder"
    (cd / && "${as_postgres[@]}" initdb "$postgres_folder/data" --no-sync --no-locale --encoding UTF8 \
        --username lockstep --pwfile "$postgres_folder/password" --auth scram-sha-256) >/dev/null || return
    for _ in {1..20}; do
        postgres_port=$((10000 + RANDOM % 20000)) # below those that the kernel hands out
        # shellcheck disable=SC2034
        database_url=postgresql://lockstep:$password@127.0.0.1:$postgres_port/postgres
        start_postgres && return
    done
    cat "$postgres_folder/log" >&2
    return 1
}

remove_postgres() {
    [[ -n ${postgres_folder:-} ]] || return 0
    if kill -QUIT "${postgres:-}" 2>/dev/null; then
        wait "$postgres" || true
    fi
    rm -rf "$postgres_folder"
    postgres_folder=
}
