# shellcheck shell=bash
# Takes code out of the guides, so that what is tested and measured is what a reader would type.

guides=$PWD/docs

# block PAGE LANGUAGE N: the Nth block of code in that language, of that page.
block() {
    awk -v fence="\`\`\`$2" -v wanted="$3" \
        '/^```$/ { inside = 0 } inside { print } $0 == fence { inside = ++seen == wanted }' "$guides/$1"
}
