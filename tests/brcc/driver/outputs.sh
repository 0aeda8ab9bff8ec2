#!/bin/sh
# Which files brcc writes, and which it leaves alone.
# shellcheck source=/dev/null
. "$HARNESS/commands.sh"

mkdir in
write_program in/foo.br
"$BRCC" -n in/foo.br
prints foo.br ls -A in
"$BRCC" -k in/foo.br
grep -q "^kernel " in/foo.cl || fail "foo.cl holds no kernel"
compile -std=c11 -o foo in/foo.c
prints "7 14" ./foo

"$BRCC" -o one in/foo.br
"$BRCC" -otwo.c in/foo.br
cmp one.c in/foo.c
cmp two.c in/foo.c
"$BRCC" -n --dump in/foo.br | grep -q fill || fail "--dump shows no kernel"

echo 'int mine;' >mine.c
exits 2 "$BRCC" -o mine in/foo.br
says "'mine.c' exists and brcc did not generate it"
exits 2 "$BRCC" --exe -o mine.c in/foo.br
exits 2 "$BRCC" -MF mine.c in/foo.br
prints 'int mine;' cat mine.c
exits 2 "$BRCC" -o absent/foo in/foo.br
says "cannot write 'absent/foo.c'"

echo '#define EXTRA 1' >'in/a b.h'
printf '#include "a b.h"\n#include <stdio.h>\n' >in/rule.br
"$BRCC" -MD in/rule.br
prints "$(printf 'in/rule.c: \\\n in/rule.br \\\n in/a\\ b.h\nin/a\\ b.h:')" cat in/rule.d
"$BRCC" -MD -MF elsewhere in/rule.br
cmp elsewhere in/rule.d
echo '#include "rule.h"' >in/rule.br
"$BRCC" --header in/rule.br
"$BRCC" --header -MD in/rule.br
prints "$(printf 'in/rule.c: \\\n in/rule.br')" cat in/rule.d
printf 'in/rule.c: \\\n in/rule.br\n\tbrcc in/rule.br\n' >Makefile
exits 2 "$BRCC" -MF Makefile in/rule.br
rm in/rule.* 'in/a b.h'

echo 'kernel void half(out float o<>) { o = 1/2; }' >in/foo.br
exits 0 "$BRCC" in/foo.br
says 'warning:'
exits 1 "$BRCC" -Werror -k in/foo.br
prints foo.br ls -A in
