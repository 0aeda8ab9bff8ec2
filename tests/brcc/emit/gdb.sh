#!/bin/sh
# Under BRT_ISA=scalar, gdb stops on a kernel's line and shows its variables.
# shellcheck source=tests/harness/commands.sh
. "$HARNESS/commands.sh"

cat >nan.br <<'END'
#include <math.h>
reduce void most(float a<>, reduce float r<>) { if (a > r) r = a; }
int main(void)
{
    float values[] = {1, NAN, NAN, 2}, a<2, 2>, r<1, 2>;
    streamRead(a, values);
    most(a, r);
    streamWrite(r, values);
    return values[0] != 1 || values[1] != 2;
}
END
"$BRCC" --exe -g -o nan nan.br
BRT_ISA=scalar ./nan || fail "a NaN wins in a build for debugging"

command -v gdb >/dev/null || skip "gdb is not installed"

cat >g.br <<'END'
typedef struct { char tag; float2 at; } Mark;
kernel float square(float a)
{
    float count = a * a;
    return count;
}
kernel void walk(float a<>, int steps, float g[], out float o<>)
{
    int count = 0, v1 = instance().x;
    Mark mark = {'m', float2(a, -a)};
    o = square(a + 1);
    for (int i = 0; i < steps; i++) {
        count += i;
        o += g[i];
    }
    o += count;
}
int main(void)
{
    float values[] = {1, 2, 3, 4}, a<4>, o<4>;
    streamRead(a, values);
    walk(a, 3, a, o);
    streamWrite(o, values);
    return values[2] != 25;
}
END
cat >commands <<'END'
break g.br:5 if a == 4
break g.br:14 if v1 == 2 && i >= 2
run
printf "seen: %g %g\n", a, count_2
continue
printf "seen: %g %d %d %g %c %g %g\n", a, steps, count, o, mark.tag, mark.at.y, g[i]
continue
END
printf 'seen: 4 16\nseen: 3 3 3 19 m -3 3\n' >wanted

debug() {
    BRT_ISA=scalar BRT_THREADS=1 ASAN_OPTIONS=detect_leaks=0 gdb -nx -batch "$@" ./g >session 2>&1
}

"$BRCC" g.br
compile -g -o g g.c
debug -ex run || true
grep -q 'exited normally' session || ! grep -q -i ptrace session || skip "gdb may not trace here"

for build in cc brcc; do
    [ $build = cc ] || "$BRCC" --exe -g -o g g.br
    debug -x commands || fail "gdb failed: $(cat session)"
    grep '^seen: ' session | diff -u wanted - || fail "after $build: $(cat session)"
    grep -q 'exited normally' session || fail "a wrong result: $(cat session)"
done
