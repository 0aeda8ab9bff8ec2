#!/bin/sh
# --exe and --run.
# shellcheck source=/dev/null
. "$HARNESS/commands.sh"

mkdir temporary lib
export TMPDIR="$PWD/temporary"
write_program foo.br
prints "9 14" "$BRCC" --run -D VALUE=9 foo.br
prints "7 14" "$BRCC" --run -DVALUE=9 -UVALUE foo.br
exits 2 "$BRCC" --run foo.br -- ' a;b' -o >printed
prints "7 14 a;b" cat printed

echo 'reduce void sum(int a<>, reduce int r<>);' >lib/sum.h
printf '#include "sum.h"\nreduce void sum(int a<>, reduce int r<>) { r += a; }\n' >lib/sum.br
echo 'int offset(void) { return 100; }' >util.c
cat >main.br <<'END'
#include <stdio.h>
#include "lib/sum.h"
int offset(void);
int main(void)
{
    int s<3>, total;
    streamRead(s, (int[]){1, 2, 3});
    sum(s, total);
    printf("%d\n", total + offset());
}
END
"$BRCC" --exe -o program main.br lib/sum.br util.c -O1 -g -L lib -lm
prints 106 ./program
"$BRCC" --exe -o program foo.br
prints "7 14" ./program

exits 1 "$BRCC" --exe -o broken main.br
printf 'int main(void)\n{\n    float s<1,\n            2>;\n    return absent;\n}\n' >wrong.br
exits 1 "$BRCC" --exe -o broken wrong.br
says 'wrong.br:5:12: error:'
[ ! -e broken ] || fail "a failed build left a program"
prints "" find . -name '*brcc-*'
