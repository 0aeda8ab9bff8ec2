/* The functions on doubles that vector code does not compute itself. glibc has vector forms of
 * them, which -lm links; elsewhere they go lane by lane. */
#include "cpu/maths_avx2.h"

#include <math.h>

#define UNARY(name) [brt_maths_##name] = {.unary = (name)},
#define BINARY(name) [brt_maths_##name] = {.binary = (name)},

static const struct {
    double (*unary)(double), (*binary)(double, double);
} forms[] = {BRT_ALL_RUNTIME_MATHS(UNARY, BINARY)};

static void apply_to_lanes(brt_maths function, int count, double *a, const double *b)
{
    for (int i = 0; i < count; i++)
        a[i] = b ? forms[function].binary(a[i], b[i]) : forms[function].unary(a[i]);
}

/* The baseline does without glibc's forms for SSE, whose sine of pi / 2 is not 1. */
void brt_apply_maths(brt_maths function, int lanes, void *a, const void *b)
{
#if HAVE_LIBMVEC
    if (lanes > 4) {
        brt_apply_maths_avx2(function, lanes, a, b);
        return;
    }
#endif
    apply_to_lanes(function, lanes, a, b);
}
