#!/bin/sh
# Generated headers: C and C++ callers, several files in one program, and a shared library.
# shellcheck source=/dev/null
. "$HARNESS/commands.sh"

mkdir lib
cat >lib/range.h <<'END'
#ifndef RANGE_H
#define RANGE_H
typedef struct { float low, high; } Range;
#endif
END
cat >lib/shared.brh <<'END'
typedef struct Sample { float value; unsigned char4 tag; _Bool is_good; } Sample;
kernel float value_of(Sample s) { return s.is_good ? s.value : 0; }
END
cat >lib/maps.br <<'END'
#include <stdint.h>
#include "maps.h"
#include "range.h"
#include "shared.brh"
enum side { LOW, HIGH };
struct pick { enum side side; int32_t times; } default_pick = {HIGH, 1};
static kernel void hidden(out float o<>) { o = 0; }
kernel void limit(Range r, struct pick p, Sample s<>, out float o<>)
{
    o = p.times * (p.side == LOW ? max(value_of(s), r.low) : min(value_of(s), r.high));
}
kernel void div(float by[2], float a<>, out float o<>) { o = a / by[1]; }
END
cat >lib/folds.br <<'END'
#include "shared.brh"
static kernel void hidden(out float o<>) { o = 1; }
kernel void values(Sample s<>, out float o<>) { o = value_of(s); }
reduce void sum(float a<>, reduce float r<>) { r += a; }
END
"$BRCC" lib/folds.br
[ ! -e lib/folds.h ] || fail "a header was written unasked"
"$BRCC" -Werror --header lib/maps.br lib/folds.br
"$BRCC" -Werror --header lib/maps.br # which now finds its own header
compile -shared -fPIC -o libkernels.so lib/maps.c lib/folds.c

cat >caller.c <<'END'
#include "lib/folds.h"
#include "lib/maps.h"
#include "lib/maps.h"
#include "lib/range.h"
#include <stdio.h>
#include <stdlib.h>
static int hidden;
int main(void)
{
    Sample samples[] = {{1, {0}, 1}, {9, {0}, 1}, {5, {0}, 0}};
    Range range = {0, 4};
    struct pick pick = {HIGH, 6};
    float by[] = {0, 2}, total;
    brt_stream s = streamCreate(Sample, 3), o = streamCreate(float, 3);
    void (*by_address)(Range, struct pick, brt_stream, brt_stream) = limit;
    streamRead(s, samples);
    by_address(range, pick, s, o);
    div(by, o, o);
    sum(o, total);
    printf("%g\n", total);
    brt_release(s), brt_release(o);
    return hidden;
}
END
compile -o caller caller.c ./libkernels.so
prints 15 ./caller

cat >brook_caller.br <<'END'
#include <stdio.h>
#include "lib/folds.h"
kernel void make(out Sample s<>) { s.value = instance().x; s.is_good = 1; }
int main(void)
{
    Sample s<5>;
    float o<5>, total;
    make(s);
    values.domainSize(uint4(4, 1, 1, 1));
    values(s, o);
    sum(o.domain(2, 5), total);
    printf("%g\n", total);
}
END
prints 5 "$BRCC" -Werror --run brook_caller.br ./libkernels.so

sed -i 's/low, high/high, low/' lib/range.h
exits 1 compile -o caller caller.c ./libkernels.so
says 'the layout of Range has changed'
sed -i 's/high, low/low, high/' lib/range.h

echo '#include "lib/folds.br"' >outer.br
exits 0 "$BRCC" --header outer.br
says "the header leaves out 'sum'"

echo '/* mine */' >brook_caller.h
exits 2 "$BRCC" --header brook_caller.br
prints '/* mine */' cat brook_caller.h

cat >sums.brh <<'END'
#ifndef SUMS_BRH
#define SUMS_BRH
#define LENGTH 3
reduce void sum(float a<>, reduce float r<>);
#endif
END
"$BRCC" -Werror sums.brh
[ ! -e sums.c ] || fail "a .brh file gave a .c file"
exits 2 "$BRCC" --exe sums.brh

[ -n "$CXX" ] || skip "there is no C++ compiler"
cat >caller.cpp <<'END'
#include "sums.hpp"
#include "lib/folds.h"
#include "lib/maps.h"
#include <stdio.h>
int main()
{
    Sample samples[LENGTH] = {{1, uchar4(1, 2), true}, {9, {}, true}, {5, {}, false}};
    float by[] = {0, 2}, total;
    brook::stream s = brook::stream::create<Sample>(LENGTH), o = brook::stream::create<float>(LENGTH);
    s.read(samples);
    limit(Range{0, 4}, pick{HIGH, 6}, s, o);
    div(by, o, o);
    sum(o, total);
    printf("%g %d\n", total, div(7, 2).quot);
}
END
# shellcheck disable=SC2086 # These are lists of words.
$CXX -std=c++11 -Wall -Wextra -Werror $BROOK_CFLAGS -o caller caller.cpp ./libkernels.so $BROOK_LIBS
prints "15 3" ./caller

# A type of the program's own cannot share a header with Brook's of the same name.
cat >taken.br <<'END'
typedef int fixed;
kernel void widen(fixed a<>, out long b<>) { b = a; }
END
exits 1 "$BRCC" --header taken.br
says "taken.br:1:1: error: a header cannot hold this 'fixed'"
[ ! -e taken.h ] || fail "a faulty header was written"
