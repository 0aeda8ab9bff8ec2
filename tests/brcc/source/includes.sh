#!/bin/sh
# Included files that hold Brook forms, and headers that are missing.
# shellcheck source=/dev/null
. "$HARNESS/commands.sh"

mkdir -p source/lib elsewhere
cat >source/lib/types.h <<'END'
#pragma once
typedef struct { float x, y; } Point;
END
cat >source/lib/kernels.brh <<'END'
#pragma once
#include "types.h"
kernel void place(out Point p<>) { p.x = 3; p.y = 4; }
static inline long long length(Point s<>) { return streamCount(s); }
END
echo '#include "kernels.brh"' >source/lib/all.h
echo 'kernel void NAME(out Point p<>) { p.x += STEP; }' >elsewhere/template.brh
echo '    p.y *= 10;' >source/body.h
cat >source/main.br <<'END'
#include <stdio.h>
#include "lib/kernels.brh"
#include "lib/all.h"
#include "lib/types.h"
#define NAME one
#define STEP 1
#include <template.brh>
#undef NAME
#undef STEP
#define NAME ten
#define STEP 10
#include <template.brh>
kernel void stretch(out Point p<>)
{
#include "body.h"
}
int main(void)
{
    Point s<1>, got;
    place(s), one(s), ten(s), stretch(s);
    streamWrite(s, &got);
    printf("%g %g %lld %d\n", got.x, got.y, length(s), __LINE__);
}
END
echo '#include "lib/kernels.brh"' >source/other.br
"$BRCC" -I elsewhere source/main.br source/other.br
compile -o main source/main.c source/other.c
prints "14 40 1 22" ./main

# Outputs in another folder find the headers beside their source without -I.
mkdir -p out/deep
printf '#include "lib/types.h"\nkernel void turn(out Point p<>) { p.x = p.y; }\n' >source/turn.br
for source in source/turn.br "$PWD/source/turn.br"; do
    "$BRCC" --header -o out/deep/turn "$source"
    compile -E -o /dev/null out/deep/turn.c
    compile -E -o /dev/null out/deep/turn.h
done

# Of a C compiler's flags, brcc takes those that bear on the text.
echo '#define FORCED 1' >forced.h
cat >flags.br <<'END'
#include <template.brh>
#if FORCED + DRIVEN != 2 || defined GONE
#error a flag was lost
#endif
END
"$BRCC" -n -DGONE flags.br --cflags -Wall -isystem elsewhere -MMD -MF lost.d -include forced.h \
    -include source/lib/types.h -D NAME=k '-DSTEP=(1 + 1)' -O3 -Wp,-DDRIVEN -UGONE -o lost -I
[ ! -e lost.d ] || fail "brcc passed on a flag that writes a file"

# Brook's own library, and another in a system folder, serve several files of one program.
mkdir system
echo 'kernel float halve(float x) { return x / 2; }' >system/installed.brh
printf '#include <%s>\n' brook/color.brh brook/constants.h brook/random.brh installed.brh >includes
cat includes - >first.br <<'END'
kernel void first(out float x<>) { x = halve(random_bits(0, 0).x & 0xff); }
END
cat includes - >second.br <<'END'
#include <stdio.h>
kernel void first(out float x<>);
int main(void)
{
    float s<1>, got;
    first(s);
    streamWrite(s, &got);
    printf("%g\n", got);
}
END
C_INCLUDE_PATH=$PWD/system "$BRCC" -Werror first.br second.br
compile -o libraries first.c second.c
prints 106.5 ./libraries

echo '#include <toolkit/window.h>' >wrapper.h
printf '#include <absent.h>\n#include "wrapper.h"\nWindow *w;\nfloat s<4>;\n' >missing.br
"$BRCC" missing.br
grep -q '#include <absent.h>' missing.c || fail "the #include was lost"

printf '#include "late.h"\n#include "own.h"\n' >own.br
"$BRCC" --header -MD own.br
prints 'own.c: own.br late.h late.h:' sh -c "tr -d '\\\\' <own.d | xargs"

printf '#if 0\n#include <a.h>\n#endif\n#error stop here\n' >stop.br
exits 1 "$BRCC" stop.br
says 'stop.br:4:2: error:'
