#!/bin/sh
# The flags and host habits of programs written for BrookGPU and Brook+.
# shellcheck source=/dev/null
. "$HARNESS/commands.sh"

write_program foo.br
"$BRCC" -o plain foo.br
for flags in '-p cpu -p PS2a -parb' '-A -t -N -S -y -d -l' '-f cgc -a 6800 -w 512' '-tyA' \
    '-r -pp -c -x -e -s -b' '-a' '-f' '-w' '-l' '-a -w 2'; do
    # shellcheck disable=SC2086 # This is a list of words.
    exits 0 "$BRCC" -o old $flags foo.br
    cmp old.c plain.c || fail "'$flags' changed the output"
    [ ! -s messages ] || fail "'$flags' drew a message"
done
exits 0 "$BRCC" -vkt -a x800 -pp foo.br
says "'-a x800' has no meaning today"
says "'-pp' has no meaning today"
[ -s foo.cl ] || fail "-k was lost among other letters"
exits 2 "$BRCC" -p voodoo foo.br
exits 2 "$BRCC" -fPIC foo.br

cat >habits.br <<'END'
#define _GNU_SOURCE
#define size 4
#define TO_FLOAT(x) static_cast<float>(x)
extern void printf(), streamRead();
extern char *malloc();
double fabs();
static calls;
const STEP = 2;

void kernel bsearch(float a<>, out float b<>) { b = sqrt(a) + M_PI * 0; }

twice(n) int n; { register m = n; return STEP * m; }

main()
{
    float s<size>, *data = calloc(size, sizeof(float));
    bool time = true;
    assert(data != NULL);
    data[1] = pow(TO_FLOAT(6) / 4 * 2, 2);
    streamRead(s, data);
    bsearch(s, s);
    streamWrite(s, data);
    fprintf(stdout, "%g %d %d %s", fabs(data[1]), twice(time + calls), __LINE__, strchrnul("ab", 'b'));
    free(data);
    return 0;
}
END
exits 0 "$BRCC" habits.br
for header in stdlib stdbool assert stddef math stdio string; do
    says "needs <$header.h>"
done
for name in printf streamRead malloc; do
    says "this declaration of '$name' clashes"
done
for name in calls STEP twice m main; do
    says "'$name' is declared without a type"
done
says "'static_cast' is C++"
prints 16 grep -c warning: messages
compile -o habits habits.c
prints "3 2 23 b" ./habits
exits 1 "$BRCC" -Werror habits.br

# Names of the library that a program keeps for itself bring in no header, and a type that comes
# from a macro is not missing.
cat >own.br <<'END'
typedef int bool;
#define OWN(type) static type
OWN(int) y1 = 1;
OWN(int) index(int n) { return n; }
void write();
static int streamCount(void) { return 1; }
int main(void)
{
    enum { EOF = 2 };
    struct { int errno; } stdin = {.errno = 3};
    int (*abs)(int) = index;
    bool RAND_MAX = abs(y1) * streamCount();
    return RAND_MAX + EOF != stdin.errno;
}
END
"$BRCC" -Werror --run own.br 2>messages || fail "own.br: $(cat messages)"

# Brook Auto's habits. The header that is added for sqrt must leave the program its own M_PI.
cat >auto.br <<'END'
#ifndef M_PI
#define M_PI 3.14f
#endif
kernel void turn(fixed a<>, out float b<>) { b = a * M_PI; }
int main(void)
{
    int bytes[] = {0, 255};
    fixed in<2>, *levels = (fixed *)brcalloc(1, sizeof(fixed));
    float result<2>, *got = brmalloc(2 * sizeof(float));
    levels = brrealloc(levels, 2 * sizeof(fixed));
    levels[1] = (fixed)(unsigned char)bytes[1];
    streamRead(in, levels);
    turn(in, result);
    streamWrite(result, got);
    printf("%g %d %g", got[0], got[1] == M_PI, sqrt(4));
    brfree(levels), brfree(got);
}
END
exits 0 "$BRCC" auto.br
for name in malloc calloc realloc free; do
    says "'br$name' is Brook Auto's; it is taken as '$name'"
done
compile -o auto auto.c
prints "0 1 2" ./auto
echo 'static int brfree(int n) { return n; } int main(void) { return brfree(0); }' >own.br
"$BRCC" -Werror --run -O0 own.br
