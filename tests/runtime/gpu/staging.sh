#!/bin/sh
# A nest is staged in local memory just if neighbours share its operands. The cache has the text.
# shellcheck source=/dev/null
. "$HARNESS/commands.sh"

present_targets | grep -qw ocl || lacks "an OpenCL device"

cat >nest.br <<'END'
kernel void nest(int apart, int left[][][], int right[][], out int made<>)
{
    int3 at = instance().xyz;
    made = 0;
    for (int k = 0; k < 200; k++)
        made += apart ? left[k][at.y][at.x] : left[k][at.y][at.x] ^ right[at.z][k];
}

int main(int count, char **words)
{
    int apart = count > 1 && *words[1] == 'a', planes = apart ? 1 : 64, got;
    int left<200, 64, 256>, right<64, 200>, made<planes, 64, 256>;
    streamFill(left, 1);
    streamFill(right, 3);
    nest(apart, left, right, made);
    streamWrite(made.domain(int3(9, 9, 0), int3(10, 10, 1)), &got);
    return got != (apart ? 200 : 400);
}
END
"$BRCC" nest.br
compile -o nest nest.c

BRT_RUNTIME=ocl BRT_CACHE_DIR=$SCRATCH/shared ./nest
grep -aq 'barrier(' shared/* || fail "shared operands were not staged"
BRT_RUNTIME=ocl BRT_CACHE_DIR=$SCRATCH/apart ./nest apart
! grep -aq 'barrier(' apart/* || fail "operands that nobody shares were staged"
