/* Calls glibc's vector functions. The whole file is built with -mavx2: under a mere target
 * attribute, clang would pass the vectors on the stack. */
#include "cpu/maths_avx2.h"

typedef double quad __attribute__((vector_size(4 * sizeof(double)), may_alias, aligned(8)));

/* The names that the vector function ABI of x86-64 gives to the forms for AVX2. */
#define DECLARE_UNARY(name) quad vector_##name(quad) __asm__("_ZGVdN4v_" #name);
#define DECLARE_BINARY(name) quad vector_##name(quad, quad) __asm__("_ZGVdN4vv_" #name);
BRT_ALL_RUNTIME_MATHS(DECLARE_UNARY, DECLARE_BINARY)

#define UNARY(name) [brt_maths_##name] = {.unary = vector_##name},
#define BINARY(name) [brt_maths_##name] = {.binary = vector_##name},

static const struct {
    quad (*unary)(quad), (*binary)(quad, quad);
} forms[] = {BRT_ALL_RUNTIME_MATHS(UNARY, BINARY)};

void brt_apply_maths_avx2(brt_maths function, int lanes, void *a, const void *b)
{
    quad *first = a;
    const quad *second = b;
    for (int i = 0; i < lanes / 4; i++)
        first[i] =
            second ? forms[function].binary(first[i], second[i]) : forms[function].unary(first[i]);
}
