#!/bin/sh
# Arguments whose types brcc cannot see are refused by the C compiler, whose first error is at the
# call and in Brook's terms. A prototype that differs from its definition is refused at the call.
# shellcheck source=/dev/null
. "$HARNESS/commands.sh"

cat >kernels.br <<'END'
kernel void pick(float table[2][2], float4 k, out float o<>) { o = table[1][1] + k.x; }
reduce void sum(float a<>, reduce float r<>) { r += a; }
END
"$BRCC" --header kernels.br
compile -c kernels.c

# program DECLARATIONS CALL: the call is on line 8.
program() {
    cat <<END
$1
struct { float whole[4], part[3], total; double wide[4]; float4 k; const float fixed; } host;
int main(void)
{
    brt_stream s = streamCreate(float, 1);
    pick(host.whole, host.k, s);
    sum(s, host.total);
    $2;
}
END
}
prototypes='kernel void pick(float table[2][2], float4 k, out float o<>); reduce void sum(float a<>, reduce float r<>);'

first_error_is_in() {
    exits 1 compile -c "$1.c"
    grep -m 1 'error:' messages >first
    grep -q "$1\\.[a-z]*:8:.*$2" first || fail "the first error is $(cat first)"
}

refuses() {
    program "$prototypes" "$1" >foo.br
    "$BRCC" foo.br
    first_error_is_in foo "$2"
    program '#include "kernels.h"' "$1" >plain.c
    first_error_is_in plain "$2"
}

refuses 'pick(host.part, host.k, s)' 'this array is smaller than the gather'
refuses 'pick(host.wide, host.k, s)' 'parameter table of pick takes an array or a stream of float'
refuses 'pick(s, host.total, s)' 'type'
for target in 'host.wide[0]' '*(host.wide + 1)' 'host.whole' 'host.fixed'; do
    refuses "sum(s, $target)" 'parameter r of sum takes a variable or a stream of float'
done
refuses 'sum(s, host.total + 1)' 'value'
refuses 'sum(host.total, s)' 'type'
refuses 'streamFill(s, host.whole)' 'this takes a value'

program "$prototypes" '' >foo.br
"$BRCC" foo.br
compile -o foo foo.c kernels.o
./foo
program "$(echo "$prototypes" | sed 's/float4 k/double2 k/')" '' | sed 's/float4 k;/double2 k;/' >foo.br
"$BRCC" foo.br
compile -o foo foo.c kernels.o
exits 1 ./foo
says "foo.br:6: error: kernel 'pick': its prototype here differs from its definition"
