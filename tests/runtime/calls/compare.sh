#!/bin/sh
# BRT_CHECK=compare. The backends are made to differ by changing a constant in the IR that GPUs get.
# shellcheck source=tests/harness/commands.sh
. "$HARNESS/commands.sh"

cat >c.br <<'END'
#include <stdio.h>
typedef struct { char tag; float weight; } Item;
kernel void work(float a<>, out float2 o<>, out Item item<>, out int n<>, vout float kept<>)
{
    o = float2(sin(a), a > 4 ? 1000.5f : a);
    item.weight = a > 2 ? 2000.5f : o.x;
    n += a > 0 ? 3000001 : 0;
    kept = a;
    if (a < 4.5f)
        push(kept);
}
reduce void sum(float a<>, reduce float r<>) { r += a; }
int main(void)
{
    float values[] = {0, 1, 2, 3, 4, 5}, total, a<2, 3>, kept<1>;
    float2 o<2, 3>;
    Item item<2, 3>;
    int n<2, 3>, got[6];
    streamRead(a, values);
    work(a, o, item, n, kept);
    work(a, o, item, n, kept);
    sum(kept, total);
    streamWrite(n, got);
    printf("%g %d\n", total, got[5]);
    return 0;
}
END
"$BRCC" -Werror c.br
export BRT_CHECK=compare

# build OLD NEW
build() {
    sed "/^    \".*\\\\n\",*\$/s/$1/$2/" c.c >changed.c
    ! cmp -s c.c changed.c || fail "no $1 in the IR"
    compile -o c changed.c
}

build 1000.5f 1000.51f
case " $(present_targets) " in
*" ocl "*) ;;
*)
    exits 1 ./c
    says "BRT_CHECK=compare needs both backends"
    skip "there is no OpenCL device"
    ;;
esac
prints '10 6000002' ./c
prints '10 6000002' on_target ocl ./c

build 1000.5f 1001.5f
exits 1 ./c
says "c.br:20: error: kernel 'work': 'o' (stream 'o' <2,3>) at element (x 2, y 1), lane y is 1000.5 on cpu, but 1001.5 on ocl"
exits 1 on_target ocl ./c
says "is 1001.5 on ocl, but 1000.5 on cpu"

build 2000.5f -2.5f
exits 1 ./c
says "'item' (stream 'item' <2,3>) at element (x 0, y 1), byte 4 is 2000.5 on cpu, but -2.5 on ocl"

build 3000001 3000002
exits 1 ./c
says "at element (x 1, y 0) is 3000001 on cpu, but 3000002 on ocl"

build 4.5f 3.5f
exits 1 ./c
says "vout 'kept' gets 5 elements on cpu, but 4 on ocl"

# The order of atomics differs between the backends, and is no fault.
cat >tickets.br <<'END'
kernel void draw(out int ticket<>, out int next[]) { ticket = atomicAdd(next[0], 1); }
int main(void) { int ticket<300000>, next<1>, got; draw(ticket, next); streamWrite(next, &got); return got != 300000; }
END
"$BRCC" tickets.br
compile -o tickets tickets.c
./tickets || fail "racing atomics were compared"
