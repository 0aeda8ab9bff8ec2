#!/bin/sh
# Every include of brcc/, runtime/ and include/ keeps to the layers that architecture.md lists.
# shellcheck source=tests/harness/functions.sh
. "$HARNESS/functions.sh"

# A line for each row: the folder, and then what it may use.
tr -d '`,' <"$SOURCE_DIR/doc/architecture.md" |
    sed -nE '/^## Layers/,/^## [^L]/s/^\| ([a-z]+\/[a-z]+) \|([^|]*)\|.*/\1\2/p' >layers

# Takes the lines of `grep -rn`, and prints those that cross the layers.
crossings() {
    awk '
    NR == FNR {
        split($1, path, "/")
        may_use[$1, path[2]] = is_listed[$1] = 1
        for (i = 2; i <= NF; i++) {
            if (!((path[1] "/" $i) in is_listed || ("brcc/" $i) in is_listed))
                print $1 " may use " $i ", which is not above it"
            may_use[$1, $i] = 1
        }
        next
    }
    {
        split($0, path, "/")
        split($0, quoted, "\"")
        split(quoted[2], used, "/")
        folder = path[1] "/" path[2]
        if (!((folder, used[1]) in may_use) || quoted[2] ~ /\.\./)
            print
    }' layers -
}

cat >planted <<'LINES'
brcc/ir/ir.c:1:#include "passes/passes.h"
brcc/host/host.c:1:#include "host/../ir/ir.h"
brcc/new/new.c:1:#include "base/list.h"
runtime/core/run.c:1:#include "cpu/cpu.h"
runtime/calls/call.c:1:#include "cpu/cpu.h"
include/brook/brook.h:1:#include "core/error.h"
LINES
crossings <planted >found
diff -u planted found || fail "the table is not one-way, or lets a planted include pass"

# A release has Bison's files, one of which includes the other by its bare name.
(cd "$SOURCE_DIR" && grep -rnIE '^ *# *include "' brcc runtime include --exclude=parser.[ch]) >includes
[ -s includes ] || fail "found no includes"
crossings <includes >found
diff /dev/null found || fail "these includes cross the layers"
