#!/bin/sh
# BRT_CHECK=1 and warn.
# shellcheck source=tests/harness/commands.sh
. "$HARNESS/commands.sh"

cat >c.br <<'END'
#include <stdio.h>
kernel float at(float g[][], float2 p) { return g[p]; }
kernel void shift(float g[][], float by, out float o<>)
{
    o = at(g, indexof(o).xy + float2(0, by));
}
kernel void mixed(int n<>, long k, out int s[], out int q<>)
{
    int table[3] = {1, 2, 3};
    s[n] = 1;
    q = (int)(k / (n - 2));
    q += table[n] + (n != 4 ? 8 % (n - 4) : 0);
}
kernel void root(float a<>, out float r<>)
{
    float handled = sqrt(-a);
    r = isnan(handled) ? a : handled;
}
kernel void logs(float a<>, out float r<>)
{
    float t = log(a);
    r = t + 1;
}
kernel void twice(float a<>, out float r<>) { r = 2 * a; }
reduce void sum(float a<>, reduce float r<>) { r += a; }
int main(int count, char **words)
{
    float values[] = {1, 4, -9, 16}, infinite[] = {1 / 0.0f, 1, -1 / 0.0f, 1}, total;
    int numbers[] = {0, 1, 2, 4}, got[4];
    float grid<3, 2>, moved<3, 2>, a<4>, r<4>;
    int n<4>, s<4>, q<4>;
    streamRead(a, values);
    streamRead(n, numbers);
    for (int i = 1; i < count; i++) {
        char step = words[i][0];
        if (step == 'g') shift(grid, 1, moved);
        if (step == 'm') mixed(n, -5000000000, s, q);
        if (step == 'c') { shift(grid, 0, moved); root(a, r); sum(r, total); }
        if (step == 'n') { logs(a, r); twice(r, r); sum(r, total); }
        if (step == 'r') { streamRead(r, infinite); sum(r, total); }
    }
    streamWrite(s, got);
    printf("%d%d%d%d\n", got[0], got[1], got[2], got[3]);
    return 0;
}
END
"$BRCC" -Werror c.br
compile -O1 -o c c.c

cat >wanted <<'END'
c.br:2: warning: kernel 'shift': element (x 0, y 2): gather 'g' clamps index 3 in y (stream 'grid' <3,2>); called at c.br:36
c.br:11: warning: kernel 'mixed': element 2: integer division of -5000000000 by zero; called at c.br:37
c.br:10: warning: kernel 'mixed': element 3: scatter 's' drops index 4 in x (stream 's' <4>); called at c.br:37
c.br:12: warning: kernel 'mixed': element 3: an array of 3 clamps index 4; called at c.br:37
c.br:21: warning: kernel 'logs': element 2: this makes a NaN; called at c.br:39
c.br:40: warning: kernel 'sum': the reduction makes a NaN
END

# stops STEP LINE: with the error that matches this line of the warnings.
stops() {
    exits 1 on_target "$target" env BRT_CHECK=1 ./c clean "$1" >printed
    prints "$(sed -n "$2s/warning/error/p" wanted)" cat messages
    [ ! -s printed ] || fail "the program went on"
}

for target in ${TARGETS:-$(present_targets)}; do
    prints 1110 exits 0 on_target "$target" env BRT_CHECK=warn ./c g m n r g m n r
    diff -u wanted messages || fail "the warnings differ on $target"
    stops gather 1
    stops mixed 2
    stops nan 5
    stops reduction 6
done

prints 1110 exits 0 env BRT_CHECK=0 ./c g m n r
[ ! -s messages ] || fail "BRT_CHECK=0 said: $(cat messages)"
exits 1 env BRT_CHECK=yes ./c
says "BRT_CHECK is 'yes', but must be 0, 1, warn or compare"

# A NaN that a scan starts from, or that a reduction's parameter holds, is only passed on.
cat >given.br <<'END'
#include <math.h>
reduce void sum(float a<>, reduce float r<>) { r += a; }
reduce void capped(float cap, float a<>, reduce float r<>) { r = r + a < 2 ? r + a : cap; }
int main(void)
{
    float infinite[] = {1, INFINITY, -INFINITY}, a<3>, r<3>, total;
    streamFill(a, 1);
    streamScanExclusive(r, a, sum, NAN);
    capped(NAN, a, total);
    streamRead(a, infinite);
    streamScan(a, a, sum);
}
END
"$BRCC" -Werror given.br
compile -o given given.c
exits 1 env BRT_CHECK=1 ./given
prints "given.br:11: error: kernel 'sum': element 2: the scan makes a NaN" cat messages

# Whole ratios pass, up or down and in each dimension by itself.
cat >ratios.br <<'END'
kernel void add(int a<>, int b<>, out int o<>) { o = a + b; }
reduce void inner(int a<>, int b<>, reduce int r<>) { r += a * b; }
int main(void)
{
    int o<4, 6>, whole<8, 3>, row<6>, tall<6, 6>, narrow<4, 4>, got[24];
    streamFill(narrow, 7);
    add(whole, row, o);
    for (int i = 0; i < 2; i++)
        add(o, tall, o);
    add(narrow, o, o);
    inner(tall, o, got[0]);
    streamWrite(o, got);
    return got[23];
}
END
"$BRCC" -Werror ratios.br
compile -o ratios ratios.c
cat >wanted <<'END'
ratios.br:9: warning: kernel 'add': input 'b' (stream 'tall' <6,6>) is resampled from 6 to 4 in y, which is no whole ratio
ratios.br:10: warning: kernel 'add': input 'a' (stream 'narrow' <4,4>) is resampled from 4 to 6 in x, which is no whole ratio
ratios.br:11: warning: kernel 'inner': input 'b' (stream 'o' <4,6>) is resampled from 4 to 6 in y, which is no whole ratio
END
exits 7 ./ratios
[ ! -s messages ] || fail "without BRT_CHECK it said: $(cat messages)"
exits 7 env BRT_CHECK=warn ./ratios
diff -u wanted messages || fail "the warnings of ratios differ"
exits 1 env BRT_CHECK=1 ./ratios
prints "$(sed -n 1s/warning/error/p wanted)" cat messages

# A kernel at the limit of nesting leaves no room for the checks.
{
    echo 'kernel void deep(int a<>, out int o<>) {'
    seq 200 | sed 's/.*/if (a != &)/'
    echo 'o = 7 + 1 / a; } int main(void) { int s<1>, got; deep(s, s); streamWrite(s, &got); return got; }'
} >deep.br
"$BRCC" deep.br
compile -o deep deep.c
exits 7 env BRT_CHECK=1 ./deep
says "deep.br:202: warning: kernel 'deep': it is too large for BRT_CHECK, and runs unchecked"
