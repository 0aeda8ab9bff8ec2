#!/bin/sh
# Kernels and host code see the macros that the C compiler's flags define, and the C that they allow.
# shellcheck source=/dev/null
. "$HARNESS/commands.sh"

cat >seen.br <<'END'
#include <stdio.h>
kernel void see(out int o<>)
{
    o = __STDC_VERSION__ / 100;
#ifdef __OPTIMIZE__
    o += 10000;
#endif
#ifdef __FAST_MATH__
    o += 20000;
#endif
#ifdef _REENTRANT
    o += 40000;
#endif
    if (o < 0)
        printf("%d\n", o);
}
int main(void)
{
    int s<1>, got;
    see(s);
    streamWrite(s, &got);
    printf("%d %ld\n", got, __STDC_VERSION__);
}
END
prints "12011 201112" "$BRCC" --run -std=c11 seen.br
prints "61999 199901" "$BRCC" --run seen.br --cflags -O0 -std=gnu99 -D__FAST_MATH__ -pthread -c -o lost
set -- -std=c11 -O1 -ffast-math -g3 -D_FORTIFY_SOURCE=2
"$BRCC" seen.br --cflags "$@" -MMD -MT lost -x c -P -save-temps -Wp,-MD,lost.d -Werror -lm other.c
compile -o seen seen.c "$@"
prints "32011 201112" ./seen
[ -z "$(find . -name 'lost*' -o -name '*.i')" ] || fail "brcc passed on a flag that writes a file"
exits 2 "$BRCC" -std=c11 seen.br
says "put it after --cflags"

# accepted FLAG TEXT: by the C compiler.
accepted() {
    printf '%b\n' "$2" >probe.c
    # shellcheck disable=SC2086 # This is a list of words.
    $CC "$1" -fsyntax-only probe.c 2>/dev/null
}

cat >modern.br <<'END'
#include <stdio.h>
#ifdef ABSENT
#include <stdlib.h>
#elifndef __STDC__
#include <string.h>
#elifdef __STDC__
kernel void count(out int o<>) { o = 1'000 + 0x1'0; } /* it's
    kernel void hidden(); */
#endif
int (*rows(void))[2] { return 0; }
const int größe = 2'0;
kernel void grow(out int o<>) { o += größe; }
int main(void)
{
    [[maybe_unused]] int n = 1'0; int s<1>, got = 'a';
    count(s), grow(s);
    streamWrite(s, &got);
    printf("%d %d\n", got, __LINE__);
}
END
if accepted -std=c2x "#if 0\n#elifdef __STDC__\nint n = 1'0;\n#endif\nint *p = &n;"; then
    prints "1036 18" "$BRCC" --run -O0 -std=c2x modern.br
fi

cat >raw.br <<'END'
#include <stdio.h>
static const char *const text = R"x(" /* )"
#include "nothing.h"
kernel void one(out int o<>) { float s<1>; \
})x"; kernel void two(out int o<>) { o = 2; }
int main(void)
{
    const char *quote = u8R"(")"; int s<1>, got;
    two(s);
    streamWrite(s, &got);
    printf("%s%s %d %d\n", text, quote, got, __LINE__);
}
END
if accepted -w 'char *s = R"(")";'; then
    prints "$(sed -n '2s/.*x(//; 5s/)x.*/" 2 11/; 2,5p' raw.br)" "$BRCC" --run -O0 raw.br
fi
