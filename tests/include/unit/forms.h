/* What the tests of the support code share: the instruction sets, and running a suite. */
#ifndef SUPPORT_FORMS_H
#define SUPPORT_FORMS_H

#include <brook/private/simd.h>

#include <check.h>
#include <stdio.h>

/* f(isa, ...) for each vector instruction set that compiles here, in the order of brt_isa. */
#if BRT_X86
#define EACH_VECTOR_ISA(f, ...) f(baseline, __VA_ARGS__) f(avx2, __VA_ARGS__) f(avx512, __VA_ARGS__)
#else
#define EACH_VECTOR_ISA(f, ...) f(baseline, __VA_ARGS__)
#endif

enum { MAX_LANES = 16 };

static const struct {
    const char *name;
    size_t lanes;
} forms[BRT_ISA_COUNT] = {{"scalar", 1}, {"baseline", 4}, {"avx2", 8}, {"avx512", 16}};

/* The forms below this one can run. */
static int form_limit(void)
{
#if BRT_X86
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return BRT_ISA_AVX2;
    if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512dq") ||
        !__builtin_cpu_supports("avx512bw") || !__builtin_cpu_supports("avx512vl"))
        return BRT_ISA_AVX512;
    return BRT_ISA_COUNT;
#else
    return BRT_ISA_AVX2;
#endif
}

static int run_tests(const char *name, TCase *tests)
{
    Suite *suite = suite_create(name);
    tcase_set_timeout(tests, 60);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    printf("Forms up to %s\n", forms[form_limit() - 1].name);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed != 0;
}

#endif
