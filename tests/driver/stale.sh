#!/bin/sh
# The C compiler refuses generated code whose kernels were compiled with other macros or layouts.
# shellcheck source=/dev/null
. "$SOURCE_DIR/tests/driver/common"

cat >types.h <<'END'
#ifdef WIDE
typedef double real;
#else
typedef float real;
#endif
typedef struct { int a, b; } Pair;
END
cat >foo.br <<'END'
#include "types.h"
#ifndef SIZE
#define SIZE 4
#endif
#define AREA(n) ((n) * SIZE)
kernel void f(real a<>, out Pair p<>)
{
    p.a = AREA(a);
#if defined(FAST)
    p.b = 1;
#endif
}
int main(void) { return 0; }
END
"$BRCC" foo.br
compile -o foo -DSIZE='(2+2)' -DUNRELATED foo.c
for macro in SIZE FAST WIDE; do
    exits 1 compile -o foo -D$macro=5 foo.c
    says "macro $macro has changed since brcc ran; run brcc again"
done

sed 's/ABI_VERSION == /&1000 + /' foo.c >old.c
exits 1 compile -o foo old.c
says 'the Brook runtime has changed since brcc ran; run brcc again'

"$BRCC" -DFAST foo.br
compile -o foo -DFAST foo.c
exits 1 compile -o foo foo.c
says 'macro FAST has changed'

sed -i 's/a, b/b, a/' types.h
exits 1 compile -o foo -DFAST foo.c
says 'the layout of Pair has changed'
