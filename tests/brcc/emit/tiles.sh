#!/bin/sh
# Which nests the CPU tiles, and how, as brcc -v reports it.
# shellcheck source=tests/harness/functions.sh
. "$HARNESS/functions.sh"

report() {
    printf '%s\n' "kernel void f(int n, float a[][][][], float b[][][][], float v<>, out float o<>)
        { int4 p = instance(); o = 0; $1 }" >kernel.br
    "$BRCC" -n -v kernel.br 2>kernel.report
}

# says BODY TEXT
says() {
    report "$1"
    grep -q "f: $2" kernel.report || fail "no '$2' for: $1"
}

stays_plain() {
    report "$1"
    if grep -q 'tiled on the CPU' kernel.report; then fail "tiles for: $1"; fi
}

each='for (int k = 0; k < n; k++)'
tiled='tiled on the CPU: columns along'
product='o += a[0][0][p.y][k] * b[0][0][k][p.x];'
says "$each $product" "$tiled x, packed, by rows along yzw, read in place"
says "$each o += a[0][p.z][k][p.y] * b[0][p.z][p.x][k];" "$tiled x, .* along yw, packed"
says "$each o += exp(a[0][0][p.y][k]) * sin(p.x * 0.1f * k);" "$tiled x, .* along yzw, packed"
says "$each for (int i = 0; i < 3; i++) if (p.x + i < n) o += a[p.w][k][p.y][p.x + i] * b[0][p.z][k][i];" \
    "$tiled xyw, packed, by rows along z, read in place"
says "int i = 0; $each for (int j = 0; j < n; j++) o += a[0][0][p.y][i++] * b[0][k][j][p.x];" "$tiled x,"
says "$each for (int j = 0; j < n; j++) o += a[0][0][p.x][j] * b[0][0][k][j];" \
    "$tiled xyzw, packed, by rows along the loop's trips"
says "for (long k = 0; k < n; k++) $product" "$tiled x,"
says "bool odd = 0; for (long k = 0; k < n; k++) { $product odd ^= b[0][0][k][p.x] > 0; } o *= odd;" \
    "$tiled x,"
says "if (p.x < n && p.y < n) $each $product" "$tiled x"
says "$each { $product if (o > v) break; }" 'not tiled on the CPU: the loop does not take the same way'
says "float t[99] = {0}; $each { $product t[k & 63] = o; } o += t[n];" \
    'not tiled on the CPU: the loop uses a local array'
says "for (;;) { o = 0; $each $product if (n > 0) break; }" 'not tiled on the CPU: the loop shares nothing'
stays_plain "for (int k = 0; k < 3; k++) $product"
stays_plain "$each o += a[0][0][p.y + k][p.x] * b[0][0][0][k];"
stays_plain "if (v > 0) $each $product"
