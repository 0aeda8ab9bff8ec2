#!/bin/sh
# Arguments whose types brcc cannot see are refused by the C compiler.
# shellcheck source=/dev/null
. "$SOURCE_DIR/tests/driver/common"

cat >foo.br <<'END'
kernel void pick(float table[2][2], float4 k, out float o<>) { o = table[1][1] + k.x; }
reduce void sum(float a<>, reduce float r<>) { r += a; }
struct { float whole[4], part[3], total; double wide[4]; float4 k; } host;
int main(void)
{
    float s<1>;
    pick(host.whole, host.k, s);
    sum(s, host.total);
    CALL;
}
END
"$BRCC" foo.br
compile -o foo -DCALL= foo.c
exits 1 compile -o foo -DCALL='pick(host.part, host.k, s)' foo.c
says 'this array is smaller than the gather'
for call in 'pick(host.wide, host.k, s)' 'pick(s, host.total, s)' 'sum(s, host.wide[0])' \
    'sum(host.total, s)'; do
    exits 1 compile -o foo -DCALL="$call" foo.c
    says 'foo.br:9:'
done
