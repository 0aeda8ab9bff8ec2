#!/bin/sh
# printf and assert in kernels. What the host's printf gives for the same values is the reference.
# shellcheck source=tests/harness/commands.sh
. "$HARNESS/commands.sh"

cat >p.br <<'END'
#include <assert.h>
#include <stdio.h>
#include <string.h>
#define FORMATS(i, x)                                                                      \
    printf("%d|%-4i|%+05d|%#x|%o|%u|%hhd|%hu|%c|", i, i, -i, 255 * i, i, -i, 100 * i, -i, 'a' + i); \
    printf("%ld|%llx|%.3f|%10.2e|%g|%a|%.17g|", -5000000000L * i, 1ULL << (i + 40), x, x, 1 / x, x, \
           (double)x / 3);                                                                  \
    printf("100%% \"%s\"|%-6.2s|%3s" "\t\101\x42??" "/%300d\n", "%n%s", "abc", "\\", i)
kernel void formats(float x<>, out float o<>) { int i = instance().x; FORMATS(i, x); o = x; }
kernel int noisy(int n) { printf("[%d]", n); return n; }
kernel void ragged(int2 v<>, out int o<>, vout int odd<>)
{
    for (int k = 0; k < v.x; k++)
        printf("%d.%d ", noisy(k), instance().y);
    if (v.x > 1)
        printf("(%2d)\n", v);
    o += v.y;
    odd = v.x;
    if (odd & 1)
        push(odd);
}
kernel void tally(int n<>, out int s[])
{
    s[n] += 5;
    if (n % 50000 == 1)
        printf("%d:%d\n", n, s[n]);
}
kernel void count(out int n<>) { n = instance().x; }
kernel void halve(int2 n<>, out int steps<>)
{
    printf("%d ", n.x);
    assert(n % 8 != 0 && "a reason");
    for (steps = 0; n.x != 1; steps++)
        n.x /= 2;
}
static void carry_on(const char *message) { printf("%s\n", message); }
int main(int argc, char **argv)
{
    assert(argc == 2);
    if (strcmp(argv[1], "host") == 0 || strcmp(argv[1], "formats") == 0) {
        float values[] = {0, -1.5f, 3.14159f, 1e20f, 1e-3f}, x<5>;
        streamRead(x, values);
        if (argv[1][0] == 'f')
            formats(x, x);
        for (int i = 0; argv[1][0] == 'h' && i < 5; i++) { FORMATS(i, values[i]); }
    } else if (strcmp(argv[1], "order") == 0) {
        int v_values[] = {0, 1, 2, 2, 1, 3, 3, 4}, got[4] = {10, 20, 30, 40};
        int2 v<2, 2>;
        int o<2, 2>, odd<1>, n<100003>, s<100003>;
        streamRead(v, v_values);
        streamRead(o, got);
        ragged(v, o, odd);
        streamWrite(o, got);
        printf("%d %d %d\n", got[0], got[3], (int)streamCount(odd));
        count(n);
        tally(n, s);
        tally.domainOffset(uint4(50000, 0, 0, 0));
        tally(n, s);
    } else {
        int values[] = {5, 1, 2, 1, 3, 1, 7, 8, 0, 1, 9, 1}, got[6];
        int2 n<3, 2>;
        int steps<3, 2>;
        streamRead(n, values);
        if (strcmp(argv[1], "handled") == 0)
            brt_set_error_handler(carry_on);
        halve(n, steps);
        streamWrite(steps, got);
        printf("%d\n", got[0]);
        halve(n.domain(int2(0, 0), int2(2, 1)), steps.domain(int2(0, 0), int2(2, 1)));
        streamWrite(steps, got);
        printf("%d\n", got[0]);
    }
    return 0;
}
END
"$BRCC" -Werror p.br
compile -O1 -o p p.c
./p host >formats.wanted
cat >order.wanted <<'END'
[0]0.0 [1]1.0 ( 2,  2)
[0]0.1 [0]0.1 [1]1.1 [2]2.1 ( 3,  4)
11 44 2
1:5
50001:5
100001:5
50001:10
100001:10
END
failure="p.br:32: error: kernel 'halve': element (x 1, y 1): \
assertion 'n % 8 != 0 && \"a reason\"' fails; called at p.br:66"

for target in ${TARGETS:-$(present_targets)}; do
    for part in formats order; do
        on_target "$target" ./p $part >$part.got
        diff -u $part.wanted $part.got || fail "$part differs on $target"
    done
    # The element after the failed one would never end, and the failed call writes nothing.
    exits 1 on_target "$target" ./p failing >printed
    prints "$failure" cat messages
    prints '5 2 3 7 ' cat printed
    prints "$(printf '5 2 3 7 %s\n0\n5 2 2' "$failure")" on_target "$target" ./p handled
done

# Which element draws a ticket changes from run to run, but one of them does. It says more than
# every element could be given room for.
cat >race.br <<'END'
#include <stdio.h>
kernel void draw(int room, out int ticket<>, out int next[])
{
    ticket = atomicAdd(next[0], 1);
    for (int i = 0; ticket == 200000 && i < 3000; i++)
        printf("%d of %d;", ticket, room);
    assert(ticket < room);
}
static void count(const char *message) { (void)message; putchar('!'); }
int main(void)
{
    int ticket<300000>;
    brt_set_error_handler(count);
    for (int i = 0; i < 12; i++) {
        int next<1>;
        draw(i % 2 ? 299999 : 300000, ticket, next);
    }
}
END
"$BRCC" -Werror race.br
compile -o race race.c
for target in ${TARGETS:-$(present_targets)}; do
    on_target "$target" env BRT_THREADS=4 ./race >printed
    [ "$(grep -o '200000 of 300000;' printed | wc -l)" -eq 18000 ] || fail "$target lost some text"
    prints '!!!!!!' tr -cd '!' <printed
done

# NDEBUG counts as in C, with or without the header.
for header in '' '#include <assert.h>'; do
    printf '%s\nkernel void f(out int o<>) { o = 1; assert(o == 2); }\n' "$header" >n.br
    "$BRCC" n.br
    grep -q 'o == 2' n.c || fail "the assert is missing"
    "$BRCC" -DNDEBUG n.br
    ! grep -q '\.reporter' n.c || fail "NDEBUG left the assert in"
done
