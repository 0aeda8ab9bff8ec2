#!/bin/sh
# Past a limit on size or nesting brcc refuses, once, and just below it brcc accepts.
# shellcheck source=/dev/null
. "$HARNESS/commands.sh"

# repeat COUNT TEXT: in the text, %d counts from 0.
repeat() {
    awk -v count="$1" -v text="$2" 'BEGIN { for (i = 0; i < count; i++) printf text, i }'
}

# refuses MESSAGE, of the program on stdin.
refuses() {
    cat >large.br
    exits 1 "$BRCC" large.br
    says "$1"
    [ "$(grep -c error: messages)" -eq 1 ] || fail "more than one error: $(cat messages)"
    [ ! -e large.c ] || fail "a refused program left its output"
}

accepts() {
    cat >large.br
    exits 0 "$BRCC" -n large.br
}

kernel() {
    echo "kernel void k(float a<>, out float o<>) { $* }"
}

blanks() {
    head -c "$1" /dev/zero | tr '\0' ' '
}

truncate -s 513M large.br
exits 1 "$BRCC" large.br
says "'large.br' is too large: the most is 512 MiB"
mv large.br large.h
echo '#include "large.h"' | refuses "with its headers and macros: the most is 512 MiB"
blanks 4000001 | tr ' ' ';' | refuses "'large.br' is too large: the most is 4000000 tokens"

# padded_kernel TOKENS: host code does not count, even with a type named kernel.
padded_kernel() {
    echo "typedef int kernel; kernel table[] = {$(repeat 1000 '%d,')};"
    echo "kernel host(kernel k) { $(repeat 1000 ';') return k; }"
    kernel "o = a; $(blanks "$1" | tr ' ' ';')"
}
padded_kernel 399950 | accepts
padded_kernel 400000 | refuses "the kernels of 'large.br' are too large: the most for one file is 400000"

# tenfold TEXT LEVELS: macros that repeat the text 10^LEVELS times.
tenfold() {
    echo "#define M0 $1"
    for level in $(seq "$2"); do
        echo "#define M$level $(repeat 10 "M$((level - 1)) ")"
    done
    echo "M$2"
}
tenfold "\"$(blanks 1000)\"" 12 | refuses "make too much text: the most is 16 MiB"
tenfold "$(repeat 41 ';')" 5 | refuses "with its headers and macros: the most is 4000000 tokens"
# This is more than a pipe holds.
tenfold "_Static_assert(1, \"$(blanks 3000)\");" 3 | accepts

# These print nothing.
{ echo '#define F(x) x' && tenfold x 12 | sed '$s/.*/F(&)/'; } | refuses "too much memory"
printf '#define C(x) x##x\n#define D(x) C(x)\n%s' "$(repeat 40 'D(') x $(repeat 40 ')')" |
    refuses "too much memory; if that is meant, set a limit of your own"
printf '#if 0\n%s\n#endif\n' "$(blanks 1000000 | tr ' ' ';')" >skipped.h
repeat 5 '#include "skipped.h"\n' | refuses "the most is 4000000 tokens"
echo '#error out of memory' >large.br
exits 1 "$BRCC" large.br
says "#error out of memory"

{
    echo "const char t[] = {$(repeat 2100000 '1,')};"
    kernel 'o = t[0];'
} | refuses "a table that kernels use may have 4000000 tokens at most"

chain() {
    echo "void f(float s<>) { s = $* s$(repeat "$links" '.domain(0, 1)'); }"
}
links=190
chain | accepts
links=5000
chain | refuses "may be chained 200 long at most"
links=0
chain "$(repeat 5000 's =')" | refuses "may be chained 200 long at most"

kernel "o = a $(repeat 1990 '+ a');" | accepts
kernel "o = a $(repeat 2010 '+ a');" | refuses "an expression may be 2000 operations deep at most"
kernel "o = $(repeat 1000 '(') a $(repeat 1000 ')');" | accepts
kernel "o = $(repeat 9000 '(') a $(repeat 9000 ')');" | refuses "this is nested too deeply"
kernel "$(repeat 190 'while (o < %d) {') o += a; $(repeat 190 '}')" | accepts
kernel "$(repeat 210 'while (o < %d) {') o += a; $(repeat 210 '}')" | refuses "and the most is 200"
echo "void f(void) $(repeat 990 '{') $(repeat 990 '}')" | accepts
echo "void f(void) $(repeat 1010 '{') $(repeat 1010 '}')" | refuses "may nest 1000 deep at most"

kernel "$(repeat 9 'float t%d[1000000] = {1};') o = a;" | refuses "may fill 4000000 values at most"

# doubling VALUE LEVELS: each level calls the one below twice, and its scatter keeps it inlined.
doubling() {
    echo "kernel float f0(float x, out float s[]) { return $1; }"
    for level in $(seq "$2"); do
        below=f$((level - 1))
        echo "kernel float f$level(float x, out float s[]) { return $below($below(x, s), s); }"
    done
}

# Only the first of these kernels is worth inlining.
{
    doubling 'sin(x)' 60
    repeat 100 'kernel void k%d(float a<>, out float s[]) { s[0] = f60(a, s); }\n'
} | refuses "with its calls inlined, 'k0' is too large"

# A kernel that is too large only in its form for gdb does not cost the next one its own.
{
    doubling x 16
    echo 'kernel void first(float a<>, out float o<>, out float s[]) { o = f16(a, s); }'
    echo 'kernel void next(float a<>, out float o<>) { float shown = a; o = shown; }'
} >large.br
exits 0 "$BRCC" large.br
! grep -q 'BRT_UNUSED float x;' large.c || fail "the first kernel is not too large"
grep -q 'BRT_UNUSED float shown;' large.c || fail "the second kernel has no form for gdb"
