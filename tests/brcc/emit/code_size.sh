#!/bin/sh
# The generated code grows with the source, and not with its calls or the size of its elements.
# shellcheck source=tests/harness/functions.sh
. "$HARNESS/functions.sh"

# Calls within calls, which inlined would be 8^DEPTH of the innermost.
nested() {
    echo 'kernel float f0(float x, float g[]) { return g[x] * g[x + 1] + g[x * x] - g[x - 3]; }'
    for level in $(seq "$1"); do
        call="x = f$((level - 1))(x, g);"
        echo "kernel float f$level(float x, float g[])"
        echo "{ $call $call $call $call if (x > 0) { $call $call $call $call } return x; }"
    done
    echo "kernel void top(float a<>, float g[], out float o<>) { o = f$1(a, g); }"
}

copied() {
    echo "typedef struct { int count; float w[$1]; } Row;"
    echo 'kernel Row bump(Row row, int k) { row.w[k] += 1; return row; }'
    echo 'kernel void copy(Row a<>, Row all[], out Row o<>, out Row some[])'
    echo '{ o = bump(a, a.count); some[a.count] = all[o.w[a.count]]; some[0].w[a.count] += 1; }'
}

# Each kernel calls the helper only six times, but there are many kernels.
spread() {
    echo "kernel float help(float x, float g[]) { $(seq 24 | sed 's/.*/x = g[x] + &;/') return x; }"
    for kernel in $(seq "$1"); do
        echo "kernel void k$kernel(float a<>, float g[], out float o<>)"
        echo '{ o = help(help(help(help(help(help(a, g), g), g), g), g), g); }'
    done
}

lines() {
    "$@" >size.br
    "$BRCC" -o size.c size.br
    wc -l <size.c
}

few=$(lines nested 4)
many=$(lines nested 8)
[ "$many" -lt $((3 * few)) ] || fail "twice as many levels of calls take $many lines, against $few"

few=$(lines spread 2)
many=$(lines spread 6)
[ "$many" -lt "$few" ] || fail "three times as many kernels take $many lines, against $few"

few=$(lines copied 200)
many=$(lines copied 800)
[ "$many" -lt $((few + few / 10)) ] || fail "longer arrays take $many lines, against $few"

"$BRCC" -I "$HARNESS" --dump -o functions.c "$SOURCE_DIR/tests/brcc/lower/functions.br" >dump 2>&1
grep -q '= function' dump || fail "functions.br has no function"
