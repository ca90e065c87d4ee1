# shellcheck shell=bash
# Builds the libraries that liblockstep uses as static ones, so that a package needs none of them.

# shellcheck source=tools/sources.sh
source tools/sources.sh

libraries=(enet libfixmath libsodium libzstd xxhash)
# A section for each function lets the linker drop most of each library.
library_flags=(-O2 -fPIC -ffunction-sections -fdata-sections)

# add_library PREFIX HOST NAME [FLAG]...: compiles the sources named on stdin into libNAME.a.
add_library() {
    local objects=$1/objects/$3
    mkdir -p "$objects"
    (cd "$objects" && xargs -d '\n' -n 1 -P "$(nproc)" "$2-gcc" "${library_flags[@]}" "${@:4}" -c)
    "$2-ar" rcs "$1/lib/lib$3.a" "$objects"/*.o
}

# describe_library PREFIX NAME SOURCE CFLAGS [SYSTEM LIBRARY]...: for pkg-config.
describe_library() {
    local version
    version=$(dpkg-parsechangelog -l "$3/debian/changelog" -S Version)
    printf '%s\n' "Name: lib$2" "Description: $2" "Version: ${version%%[+-]*}" \
        "Cflags: -isystem $1/include $4" "Libs: -L$1/lib -l$2 ${*:5}" >"$1/lib/pkgconfig/lib$2.pc"
}

# add_sodium PREFIX HOST SOURCE: by its own build, which chooses the source of randomness.
add_sodium() {
    local objects=$1/objects/sodium log=$1/sodium.log
    mkdir -p "$objects"
    (
        cd "$objects" &&
            { [[ -x $3/configure ]] || autoreconf --install "$3"; } &&
            "$3/configure" --host="$2" --prefix="$1" --disable-shared --disable-pie --disable-ssp \
                --disable-dependency-tracking CFLAGS="${library_flags[*]}" &&
            make -C src -j "$(nproc)" install
    ) >"$log" 2>&1 || { cat "$log" >&2 && return 1; }
}

# build_libraries SOURCES PREFIX HOST: HOST is the compiler's triplet. A finished PREFIX is kept
# until this file changes.
build_libraries() {
    local from=$1 prefix=$2 host=$3 sockets=()
    ! cmp -s "${BASH_SOURCE[0]}" "$prefix/built-by" || return 0
    fetch_sources "$from" "${libraries[@]}"
    echo "Building the libraries for $host" >&2
    rm -rf "$prefix"
    mkdir -p "$prefix"/{include/libfixmath,lib/pkgconfig}
    cp -r "$from"/{enet/include/enet,libzstd/lib/zstd{,_errors}.h,xxhash/xxhash.h} "$prefix/include"
    cp "$from"/libfixmath/libfixmath/*.h "$prefix/include/libfixmath"

    add_sodium "$prefix" "$host" "$from/libsodium"
    printf '%s\n' "$from"/enet/*.c | add_library "$prefix" "$host" enet -I"$prefix/include" \
        -DHAS_{FCNTL,POLL,GETADDRINFO,GETNAMEINFO,INET_PTON,INET_NTOP,MSGHDR_FLAGS,SOCKLEN_T}
    printf '%s\n' "$from"/libzstd/lib/{common,compress,decompress}/*.c |
        add_library "$prefix" "$host" zstd -DZSTD_DISABLE_ASM
    echo "$from/xxhash/xxhash.c" | add_library "$prefix" "$host" xxhash
    printf '%s\n' "$from"/libfixmath/libfixmath/fix16{,_sqrt}.c | add_library "$prefix" "$host" libfixmath

    [[ $host != *mingw* ]] || sockets=(-lws2_32 -lwinmm)
    describe_library "$prefix" enet "$from/enet" "" "${sockets[@]}"
    describe_library "$prefix" sodium "$from/libsodium" -DSODIUM_STATIC
    describe_library "$prefix" xxhash "$from/xxhash" ""
    describe_library "$prefix" zstd "$from/libzstd" ""
    rm -rf "$prefix/objects"
    cp "${BASH_SOURCE[0]}" "$prefix/built-by"
}

# print_notices SOURCES: the libraries' licences, as Markdown.
print_notices() {
    local library
    printf '# Third-party notices\n\nThe native library holds code of these libraries.\n'
    for library in "${libraries[@]}"; do
        printf '\n## %s %s\n\n' "$library" "$(dpkg-parsechangelog -l "$1/$library/debian/changelog" -S Version)"
        sed 's/^./    &/' "$1/$library/LICENSE"
    done
}

print_mingw_notice() {
    printf '\n## The runtime of MinGW-w64, on Windows only\n\n'
    sed 's/^./    &/' /usr/share/doc/mingw-w64-common/copyright
}
