#!/bin/sh
# However its sizes and constants change, a program builds few kernels. Each is a file in the cache.
# shellcheck source=/dev/null
. "$HARNESS/commands.sh"

present_targets | grep -qw ocl || lacks "an OpenCL device"

cat >steps.br <<'END'
#include <stdlib.h>
#include <string.h>

kernel void shift(int step, int g[][], out int o<>)
{
    int2 p = instance().xy;
    o = g[p.y][p.x + step] + step;
}

int main(int count, char **words)
{
    int grows = count > 1 && strcmp(words[1], "grows") == 0, wrong = 0;
    for (int step = 0; step < 40; step++) {
        int width = 2000 + grows * step, got;
        int g<2000, width>, o<2000, width>;
        shift(step, g, o);
        streamWrite(o.domain(int2(7, 7), int2(8, 8)), &got);
        wrong |= got != step;
    }
    return wrong;
}
END
"$BRCC" steps.br
compile -o steps steps.c

# kernels FOLDER: the files of those with a gather.
kernels() {
    grep -la 'global const char' "$1"/*.brtcache
}

BRT_RUNTIME=ocl BRT_CACHE_DIR=$SCRATCH/steady ./steps
[ "$(kernels steady | wc -l)" -eq 2 ] || fail "a counter of steps took other than two builds"
# shellcheck disable=SC2046 # The names have no blanks.
grep -a 'arguments\.\(extent\|pitch\|range\)' $(kernels steady) && fail "the shapes were lost"

BRT_RUNTIME=ocl BRT_CACHE_DIR=$SCRATCH/growing ./steps grows
[ "$(kernels growing | wc -l)" -eq 2 ] || fail "changing sizes took other than two builds"
