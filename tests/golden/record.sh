#!/usr/bin/env bash
# Records the golden replays of the current rules version, and lists every version's checksums.
# Never run it over a version that has been released: raise the version first.
set -euo pipefail
cd "$(dirname "$0")"
build=../../build

# record NAME OPTION...
record() {
    "$build/tests/replay/rehearse" --content ../../configs/content \
        --content ../../configs/rules2 "${@:2}" >new.tmp
    rules=$("$build/tools/lockstep" replay info --json new.tmp | jq .rules)
    mv new.tmp "rules$rules-$1.lsr"
}

record arena --world arena --seats 10 --frames 1800 --snapshot-every 800 --checksum-every 30
record valley --world valley --seats 4 --frames 9000 --snapshot-every 1000 --checksum-every 30
record valley-alone --world valley --seats 1 --seed 2 --frames 9000 --snapshot-every 2000 \
    --checksum-every 60
record hollow --world hollow --seats 3 --frames 9000 --snapshot-every 500 --checksum-every 30
"$build/tests/golden/verify" ./*.lsr >checksums.txt
cat checksums.txt
