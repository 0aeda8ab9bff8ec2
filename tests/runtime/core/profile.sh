#!/bin/sh
# BRT_PROFILE and BRT_TRACE count every call and byte, on both backends.
# shellcheck source=/dev/null
. "$HARNESS/commands.sh"

cat >work.br <<'END'
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
kernel void product(float a<>, float b<>, out float c<>) { c = a * b; }
reduce void sum(float a<>, reduce float r<>) { r += a; }
static float ones[1000000];
int main(int count, char **words)
{
    float big<1000, 1000>, squares<1000, 1000>, tiles<10, 10>, total;
    float a<250>, b<250>, c<250>;
    for (int i = 0; i < 1000000; i++)
        ones[i] = 1;
    streamRead(big, ones);
    streamRead(a, ones);
    streamRead(b, ones);
    product(big, big, squares);
    sum(squares, total);
    for (int i = 0; i < 2; i++)
        sum(big, tiles);
#line 70 "a\"b\\c\td\303\251\377.br"
    for (int i = 0; i < 5; i++) product(a, b, c);
    streamWrite(c, ones);
    if (count > 1 && words[1][0] == 'f' && fork() == 0) {
        product(a, a, c);
        exit(0);
    }
    wait(NULL);
    printf("%.0f\n", total);
    fflush(stdout);
    if (count > 1 && words[1][0] == 'd')
        _exit(0);
}
END
"$BRCC" --exe work.br

works() {
    exits 0 "$@" >total
    [ "$(cat total)" = 1000000 ] || fail "'$*' summed to $(cat total)"
}

# has_rows ROW...: the calls, megabytes, kind and name of each row in `messages`, but for builds.
has_rows() {
    awk '$1 ~ /^[0-9]+$/ && $7 != "build" { $2 = $3 = $5 = ""; print }' messages | tr -s ' ' |
        sort >got
    printf '%s\n' "$@" | sort | diff - got || fail "wrong rows in: $(cat messages)"
}

has_events() {
    [ "$(grep -cF -e "$2" trace.json)" -eq "$1" ] || fail "not $1 of $2 in: $(cat trace.json)"
}

is_json() {
    ! command -v python3 >/dev/null || python3 -m json.tool trace.json >/dev/null ||
        fail "the trace is not JSON"
}

fused="1 4.000 fused product + sum" small="5 0.015 kernel product" tiled="2 8.001 kernel sum"
uploads="3 4.002 transfer host to stream" download="1 0.001 transfer stream to host"
for target in $(present_targets); do
    works on_target "$target" env BRT_PROFILE=1 BRT_TRACE=trace.json ./work
    has_rows "$fused" "$small" "$tiled" "$uploads" "$download"
    [ "$target" != ocl ] || says "runtime   build"
    is_json
    has_events 1 '{"name":"product + sum","cat":"fused","ph":"X"'
    has_events 2 '"args":{"bytes":4000400,"file":"work.br","line":20}'
    has_events 5 '"bytes":3000,"file":"a\u0022b\u005cc\u0009dé\ufffd.br","line":70}'
done

# An argument that is too large to pass goes into a buffer, which is no transfer of the program's.
cat >large.br <<'END'
typedef struct { int at[1200]; } Table;
kernel void pick(Table table, out int o<>) { o = table.at[7]; }
int main(void) { static Table table; int o<1000>; pick(table, o); }
END
"$BRCC" large.br
compile -o large large.c
for target in $(present_targets); do
    exits 0 on_target "$target" env BRT_PROFILE=1 ./large
    has_rows "1 0.004 kernel pick"
done

export BRT_RUNTIME=cpu
works env BRT_PROFILE=1 BRT_FUSION=0 ./work
has_rows "6 8.015 kernel product" "3 12.001 kernel sum" "$uploads" "$download"

works env BRT_PROFILE=0 BRT_TRACE=trace.json ./work
[ ! -s messages ] || fail "a trace alone printed: $(cat messages)"

# A child has a profile of its own, and leaves the trace to its parent.
works env BRT_PROFILE=1 BRT_TRACE=trace.json ./work fork
has_rows "1 0.002 kernel product" "$fused" "$small" "$tiled" "$uploads" "$download"
is_json
has_events 5 '{"name":"product",'

works env BRT_TRACE=trace.json ./work die
has_events 1 '{"name":"stream to host",'

works env BRT_TRACE=/dev/full ./work
says "cannot write BRT_TRACE"
