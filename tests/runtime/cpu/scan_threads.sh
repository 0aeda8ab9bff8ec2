#!/bin/sh
# A scan of floats gives the same bits on any number of threads, and the tools see it.
# shellcheck source=tests/harness/commands.sh
. "$HARNESS/commands.sh"

cat >s.br <<'END'
#include <stdio.h>
reduce void sum(float a<>, reduce float r<>) { r += a; }
static float values[3][200003];
int main(void)
{
    float s<3, 200003>, sums<3, 200003>;
    unsigned state = 1;
    for (int y = 0; y < 3; y++)
        for (int x = 0; x < 200003; x++)
            values[y][x] = (int)(state = state * 1664525 + 1013904223) * 1e-9f;
    streamRead(s, values);
    streamScan(sums, s, sum);
    streamScanExclusive(s, s, sum, 0.1f);
    streamWrite(sums, values);
    fwrite(values, sizeof values, 1, stdout);
    streamWrite(s, values);
    fwrite(values, sizeof values, 1, stdout);
    return 0;
}
END
"$BRCC" -Werror s.br
compile -o s s.c

BRT_THREADS=1 ./s >alone
for threads in 2 3 7; do
    BRT_THREADS=$threads ./s | cmp - alone || fail "the sums differ on $threads threads"
done

exits 0 env BRT_PROFILE=1 BRT_CHECK=1 ./s >checked
grep -q '^ *2 .* 9\.600 .* kernel  *scan of sum$' messages || fail "no scans in: $(cat messages)"
cmp checked alone || fail "BRT_CHECK changes the sums"

case " $(present_targets) " in
*" ocl "*) ;;
*) skip "there is no OpenCL device" ;;
esac
BRT_CHECK=compare ./s | cmp - alone || fail "the backends disagree"
sed '/^    ".*\\n",*$/s/f32 = add /f32 = mul /' s.c >changed.c
compile -o s changed.c
exits 1 env BRT_CHECK=compare ./s
says "s.br:12: error: kernel 'sum': 'r' (stream 'sums' <3,200003>) at element (x 1, y 0) is"
