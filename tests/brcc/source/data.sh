#!/bin/sh
# Tables of data pass through brcc whatever their size and layout, and kernels can still use them.
# shellcheck source=/dev/null
. "$HARNESS/commands.sh"

# rows COUNT TEXT: in the text, %d counts from 0.
rows() {
    awk -v count="$1" -v text="$2" 'BEGIN { for (i = 0; i < count; i++) printf text, i }'
}

rows 3000 '%d,\n' >numbers.inc
cat >tables.br <<END
#include <stdio.h>
#include <stdbool.h>
#define TWICE(x) (2 * (x))
#define LISTED $(rows 2000 '%d, ')
typedef struct { int key; float weight; } Row;
enum { $(rows 1000 'E%d, ') };
static const int included[] = {
#include "numbers.inc"
};
static const Row named[] = {$(rows 1000 '{.key = %d, .weight = (float)-1.5}, /* a row */\n')};
static const short made[] = {$(rows 2000 'TWICE(%d),\n')}, listed[] = {LISTED};
static const int spaced[] = {$(rows 1000 '%d, /*\n\n\n\n\n\n\n\n\n\n*/')};
static const float2 pairs[] = {$(rows 1000 '{%d, 1 as km}, ')};
static const char text[] = $(rows 1000 '"%d,"\n');
static const bool flags[] = {$(rows 1000 'true, false,\n')}; kernel void look(int i, out int o<>)
{
    const int local[] = {$(rows 1000 '%d, ')};
    o = included[i] + named[i].key + made[i] + listed[i] + spaced[i] + local[i] + E999;
}
int main(void)
{
    int s<1>, got;
    float2 built[] = {$(rows 1000 'float2(%d, 0), ')};
    look(900, s);
    streamWrite(s, &got);
    printf("%d %g %g %zu %d %d\n", got, pairs[999].y, built[999].x, sizeof text, flags[1998], __LINE__);
}
END
last_line=$(wc -l <tables.br)
prints "7299 1000 999 3891 1 $((last_line - 1))" "$BRCC" -Werror -O0 --run tables.br

printf 'const int t[] = {\n%s\n09,\n%s};\nkernel void k(out int o<>) { o = t[0]; }\n' \
    "$(rows 600 '%d,\n')" "$(rows 600 '%d,\n')" >faulty.br
exits 1 "$BRCC" faulty.br
says "faulty.br:602:"

# Each of these has far more tokens than brcc would store.
write_program program.br
echo '#include "table.h"' >outer.h
for layout in '1,2,3,4,5,6,7,8,\n' '{-1, "a,"}, ' '{{1,2},{3,4}},'; do
    { echo 'static const Item table[] = {' && rows 1500000 "$layout" && echo '};'; } >table.h
    case $layout in
    1*) echo '#include "outer.h"' ;;
    *) cat table.h ;;
    esac | cat - program.br >large.br
    exits 0 "$BRCC" large.br
    grep -q 'fill(s)' large.c || fail "the program was lost after: $layout"
done
sed -n '/^static const Item/,/};$/p' large.c | cmp - table.h || fail "the table was changed"

# And so have these small tables together.
rows 40000 "const int t%d[] = {$(rows 60 '%d,')};\n" >many.br
echo 'kernel void last(out int o<>) { o = t39999[59]; }' >>many.br
exits 0 "$BRCC" many.br
grep -q 'brt_describe_last' many.c || fail "the kernel was lost after the small tables"
