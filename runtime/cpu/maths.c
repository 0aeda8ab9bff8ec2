/* The functions on doubles that vector code does not compute itself. glibc has vector forms of
 * them, which -lm links; elsewhere they go lane by lane. */
#include <brook/private/maths.h>
#include <math.h>

#define UNARY(name) [brt_maths_##name] = {.unary = FORM(name)},
#define BINARY(name) [brt_maths_##name] = {.binary = FORM(name)},

#if HAVE_LIBMVEC

typedef double quad __attribute__((vector_size(4 * sizeof(double)), may_alias, aligned(8)));

/* The names that the vector function ABI of x86-64 gives to the forms for AVX2. */
#define DECLARE_UNARY(name) quad vector_##name(quad) __asm__("_ZGVdN4v_" #name);
#define DECLARE_BINARY(name) quad vector_##name(quad, quad) __asm__("_ZGVdN4vv_" #name);
BRT_ALL_RUNTIME_MATHS(DECLARE_UNARY, DECLARE_BINARY)

__attribute__((target("avx2"))) static void apply_to_quads(brt_maths function, int count, quad *a,
                                                           const quad *b)
{
#define FORM(name) vector_##name
    static const struct {
        quad (*unary)(quad), (*binary)(quad, quad);
    } forms[] = {BRT_ALL_RUNTIME_MATHS(UNARY, BINARY)};
#undef FORM
    for (int i = 0; i < count; i++)
        a[i] = b ? forms[function].binary(a[i], b[i]) : forms[function].unary(a[i]);
}

#endif

static void apply_to_lanes(brt_maths function, int count, double *a, const double *b)
{
#define FORM(name) name
    static const struct {
        double (*unary)(double), (*binary)(double, double);
    } forms[] = {BRT_ALL_RUNTIME_MATHS(UNARY, BINARY)};
#undef FORM
    for (int i = 0; i < count; i++)
        a[i] = b ? forms[function].binary(a[i], b[i]) : forms[function].unary(a[i]);
}

/* The baseline does without glibc's forms for SSE, whose sine of pi / 2 is not 1. */
void brt_apply_maths(brt_maths function, int lanes, void *a, const void *b)
{
#if HAVE_LIBMVEC
    if (lanes > 4) {
        apply_to_quads(function, lanes / 4, a, b);
        return;
    }
#endif
    apply_to_lanes(function, lanes, a, b);
}
