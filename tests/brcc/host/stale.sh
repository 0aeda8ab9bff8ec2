#!/bin/sh
# The C compiler refuses generated code whose kernels were compiled with other macros or layouts.
# shellcheck source=/dev/null
. "$HARNESS/commands.sh"

cat >types.h <<'END'
#ifdef WIDE
typedef double real;
#else
typedef float real;
#endif
typedef struct { int a, b; } Pair;
END
cat >foo.br <<'END'
#include "types.h"
#ifndef SIZE
#define SIZE 4
#endif
#define AREA(n) ((n) * SIZE)
kernel void f(real a<>, out Pair p<>)
{
    p.a = AREA(a);
#if defined(FAST)
    p.b = 1;
#endif
}
int main(void) { return 0; }
END
"$BRCC" foo.br
compile -o foo -DSIZE='(2+2)' -DUNRELATED foo.c
for macro in SIZE FAST WIDE; do
    exits 1 compile -o foo -D$macro=5 foo.c
    says "macro $macro has changed since brcc ran; run brcc again"
done

sed 's/ABI_VERSION == /&1000 + /' foo.c >old.c
exits 1 compile -o foo old.c
says 'the Brook runtime has changed since brcc ran; run brcc again'

"$BRCC" -DFAST foo.br
compile -o foo -DFAST foo.c
exits 1 compile -o foo foo.c
says 'macro FAST has changed'

for definition in SIZE=4.0 SIZE=4u SIZE=2+2; do
    exits 1 compile -o foo -DFAST -D$definition foo.c
    says 'macro SIZE has changed'
done

for type in float unsigned int; do
    sed -i "s/{ [a-z]* a/{ $type a/" types.h
    [ $type != int ] || sed -i 's/a, b/b, a/' types.h
    exits 1 compile -o foo -DFAST foo.c
    says 'the layout of Pair has changed'
done

# Each of these reaches the kernel in another way, and has a default that a -D can replace.
cat >values.h <<'END'
enum { FIRST = 1, SECOND, UNUSED = 9 };
typedef float Weight;
static const Weight weights[][2] = {{1, 2}, {3, 4}};
static const struct Step { char on; double size; } step = {1, 0.25};
#define PICK(v) v.x
END
default() {
    printf '#ifndef %s\n#define %s %s\n#endif\n' "${1%%(*}" "$1" "$2"
}
{
    echo '#include "values.h"'
    default GAIN 1.5f
    default INNER 0.5
    default 'CURVE(x)' '((x) * (x))'
    default 'FLOAT(x)' 'x##.0f'
    default 'POINT(x)' 'float2(x, 1 as km)'
    default LEVEL_2 0.125f
    default FLEETING 8.0f
    cat <<'END'
#define OUTER (2 * INNER)
#define NOT_A_NUMBER (0.0 / 0.0)
#define LEVEL(n) LEVEL_##n
#define ADD(a, b) a + b
#define FORWARD(...) ADD(__VA_ARGS__)
#define OPEN (
#define RESTORED 1.0f
#pragma push_macro("RESTORED")
#undef RESTORED
#define RESTORED 2.0f
#pragma pop_macro("RESTORED")
static const float gain = GAIN;
static const float2 fleeting = float2(FLEETING, 0);
#undef FLEETING
kernel void mix(out float o<>)
{
    o = gain + OUTER + CURVE(3) + FLOAT(2) + PICK(POINT(4)) + LEVEL(2) + fleeting.x + SECOND +
        weights[1][0] + step.size + FORWARD(1, 2) * OPEN 1) + RESTORED + isnan(NOT_A_NUMBER);
#if __STDC_VERSION__ >= 201112L && !defined __FAST_MATH__
    o += 100;
#endif
}
int main(void)
{
    float s<1>, got;
    mix(s);
    streamWrite(s, &got);
    return got != 135.875f;
}
END
} >mix.br
"$BRCC" -Werror mix.br
compile -o mix -std=c11 \
    -DGAIN=1.50 -DINNER='1.0/2' -D'CURVE(y)=((y) * (y))' -DLEVEL_3=1 mix.c
./mix || fail "the kernel's sum is wrong"

# stops TEXT FLAG...: the build does, or else the program.
stops() {
    text=$1
    shift
    if compile -o mix mix.c "$@" 2>messages; then
        exits 1 ./mix
    fi
    says "$text has changed since brcc ran; run brcc again"
}
for definition in GAIN=2.5f INNER=0.5000001 'CURVE(x)=(x)' 'FLOAT(x)=x##.5f' 'POINT(x)=x' LEVEL_2=1; do
    stops "macro ${definition%%[(=]*}" "-D$definition"
done
stops 'mix.br:35: error: fleeting: its value' -DFLEETING=9
stops 'the #if on __STDC_VERSION__' -std=gnu99
stops 'the #if on __STDC_VERSION__' -ffast-math

cp values.h saved.h
# after_edit SCRIPT TEXT
after_edit() {
    sed "$1" saved.h >values.h
    stops "$2"
}
after_edit 's/FIRST = 1/FIRST = 0/' 'enumerator SECOND'
after_edit 's/float Weight/int Weight/' 'the type of Weight'
after_edit 's/3, 4/3, 5/' 'weights: its value'
after_edit 's/4}/4}, {5, 6}/' 'the type of weights'
after_edit 's/0.25/0.5/' 'step: its value'
after_edit 's/v.x/v.y/' 'macro PICK'
sed 's/UNUSED = 9/UNUSED = 8/; s/{1, 2}/{1.0f, 1 + 1}/' saved.h >values.h
compile -o mix mix.c
./mix || fail "an edit that changes no value stopped the program"
