# shellcheck shell=bash
# Builds the npm package, in build-js/, and projects that use it.

# shellcheck source=tools/sources.sh
source tools/sources.sh

js=$PWD/client-sim/js
js_work=$PWD/build-js
js_sources=$PWD/build-packages/sources
js_libraries=(libfixmath libsodium libzstd xxhash)
PATH=$js/node_modules/.bin:$PATH

# build_wasm NAME.wasm
build_wasm() {
    fetch_sources "$js_sources" "${js_libraries[@]}"
    make --silent -j "$(nproc)" -f "$js/wasm/Makefile" SOURCES="$js_sources" OUT="$js_work" "$js_work/$1"
}

print_js_notices() {
    local library
    printf '# Third-party notices\n\nThe WebAssembly module holds code of these libraries.\n'
    for library in libsodium libzstd xxhash; do
        printf '\n## %s %s\n\n' "$library" "$(dpkg-parsechangelog -l "$js_sources/$library/debian/changelog" -S Version)"
        sed 's/^./    &/' "$js_sources/$library/LICENSE"
    done
    printf '\n## wasi-libc\n\n'
    sed 's/^./    &/' /usr/share/doc/wasi-libc/copyright
}

# build_npm_package OUTDIR
build_npm_package() {
    local stage=$js_work/package
    need wasm
    [[ $js/node_modules/.package-lock.json -nt $js/package-lock.json ]] ||
        npm ci --prefix "$js" --no-audit --no-fund --loglevel error >&2
    build_wasm lockstep.wasm
    rm -rf "$stage"
    tsc --project "$js/src" --outDir "$stage/dist"
    # Within the JavaScript, it needs nothing of a bundler or a web server.
    printf 'export default "%s";\n' "$(base64 -w 0 "$js_work/lockstep.wasm")" >"$stage/dist/wasm.js"
    cp "$js/README.md" LICENSE "$stage"
    print_js_notices >"$stage/THIRD-PARTY-NOTICES.md"
    jq --arg version "$(sed -n "s/^  version: '\(.*\)',$/\1/p" meson.build)" \
        'del(.devDependencies, .private) | .version = $version' "$js/package.json" >"$stage/package.json"
    mkdir -p "$1"
    npm pack "$stage" --pack-destination "$1" --loglevel error >/dev/null
}

# install_project SOURCE FOLDER PACKAGE.tgz: a copy of the project, compiled against that package.
install_project() {
    cp -r "$1" "$2" &&
        npm install --prefix "$2" "$3" --prefer-offline --no-audit --no-fund --loglevel error >/dev/null &&
        tsc --project "$2" --typeRoots "$js/node_modules/@types" &&
        grep -l '^#!' "$2"/*.js | xargs chmod +x
}
