/* Expectations for self-checking programs. A failed one prints its place and the program goes on;
 * main ends with `return expect_status();`. */
#ifndef TESTS_EXPECT_H
#define TESTS_EXPECT_H

#include <brook/brook.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* A size, and a smaller one for Oclgrind, which simulates some thousands of elements a second. */
#ifdef SIMULATED
#define SIZE_OR_SIMULATED(usual, small) (small)
#else
#define SIZE_OR_SIMULATED(usual, small) (usual)
#endif

/* Guards what needs doubles in a program that has more to check. */
#define HAS_DOUBLES (!getenv("LACKS_DOUBLES"))

/* Runs a statement for lengths around every gang, work-group and chunk size. */
#define FOR_AWKWARD_LENGTHS(n)                                                                     \
    for (int n##_step = 0, n; (n = expect_awkward_length(n##_step)) >= 0; n##_step++)

#define EXPECT(condition) expect_that(BRT_HERE, (condition), "%s is false", #condition)

/* Numbers of any type. A NaN equals a NaN. The tolerance is relative to max(1, |wanted|). */
#define EXPECT_EQUAL(got, wanted) EXPECT_NEAR(got, wanted, 0)
#define EXPECT_NEAR(got, wanted, tolerance) expect_near(BRT_HERE, #got, -1, got, wanted, tolerance)

/* For each i below count, where both expressions may use i. Stops at the first difference. */
#define EXPECT_EACH(i, count, got, wanted) EXPECT_EACH_NEAR(i, count, got, wanted, 0)
#define EXPECT_EACH_NEAR(i, count, got, wanted, tolerance)                                         \
    for (int i = 0; i < (count) && expect_near(BRT_HERE, #got, i, got, wanted, tolerance); i++) {  \
    }

/* A stream, seen as an array of `scalar`, holds exactly the values listed. */
#define EXPECT_STREAM(stream, scalar, ...)                                                         \
    do {                                                                                           \
        const scalar expect_wanted[] = {__VA_ARGS__};                                              \
        scalar expect_got[COUNT(expect_wanted)];                                                   \
        memset(expect_got, 0x5a, sizeof expect_got);                                               \
        streamWrite(stream, expect_got);                                                           \
        EXPECT_EACH(expect_i, COUNT(expect_got), expect_got[expect_i], expect_wanted[expect_i]);   \
    } while (0)

/* Copies the values listed into a stream. */
#define FILL(stream, scalar, ...) streamRead(stream, ((const scalar[]){__VA_ARGS__}))

/* After expect_errors(): the line above raised one run-time error, with this text after its
 * `file:line: error: `. An error that nothing claims fails the program. */
#define EXPECT_ERROR expect_error(BRT_HERE, EXPECT_LAST_ARGUMENT
/* Within a call of a macro, __LINE__ is the first line to gcc and the last to clang. */
#define EXPECT_LAST_ARGUMENT(text) text)
/* Likewise for an error from any line, of which this is a part. */
#define EXPECT_ERROR_WITH(part) expect_error_with(BRT_HERE, part)

#ifdef __cplusplus
#include <atomic>
static std::atomic_int expect_checked, expect_failures;
#else
static _Atomic int expect_checked, expect_failures;
#endif
static char expect_last_error[1024];
static int expect_unclaimed_errors;

__attribute__((format(printf, 3, 4))) static inline int expect_that(brt_site site, int holds,
                                                                    const char *format, ...)
{
    if (!expect_checked)
        expect_checked = 1;
    if (holds)
        return 1;
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s:%d: ", site.file, site.line);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    expect_failures++;
    return 0;
}

static inline int expect_near(brt_site site, const char *what, int index, double got, double wanted,
                              double tolerance)
{
    int holds = got == wanted || (isnan(got) && isnan(wanted)) ||
                (isfinite(wanted) && fabs(got - wanted) <= tolerance * fmax(1, fabs(wanted)));
    if (index < 0)
        return expect_that(site, holds, "%s is %.17g, not %.17g", what, got, wanted);
    return expect_that(site, holds, "at %d, %s is %.17g, not %.17g", index, what, got, wanted);
}

static inline int expect_awkward_length(int step)
{
    static const int lengths[] = {0, 1, 3, 15, 17, 65, SIZE_OR_SIMULATED(1000003, 4099)};
    return step < COUNT(lengths) ? lengths[step] : -1;
}

static inline void expect_record_error(const char *message)
{
    snprintf(expect_last_error, sizeof expect_last_error, "%s", message);
    expect_unclaimed_errors++;
}

static inline void expect_errors(void)
{
    brt_set_error_handler(expect_record_error);
}

static inline void expect_error(brt_site site, const char *text)
{
    char wanted[sizeof expect_last_error];
    snprintf(wanted, sizeof wanted, "%s:%d: error: %s", site.file, site.line - 1, text);
    if (expect_that(site, expect_unclaimed_errors == 1, "%d errors instead of one",
                    expect_unclaimed_errors))
        expect_that(site, strcmp(expect_last_error, wanted) == 0,
                    "the error is\n    %s\nand not\n    %s", expect_last_error, wanted);
    expect_unclaimed_errors = 0;
}

static inline void expect_error_with(brt_site site, const char *part)
{
    expect_that(site, expect_unclaimed_errors == 1 && strstr(expect_last_error, part),
                "of %d errors the last is\n    %s\nand not one with\n    %s",
                expect_unclaimed_errors, expect_last_error, part);
    expect_unclaimed_errors = 0;
}

static inline int expect_status(void)
{
    expect_that(BRT_HERE, expect_checked, "the program checked nothing");
    expect_that(BRT_HERE, !expect_unclaimed_errors, "unexpected error: %s", expect_last_error);
    return expect_failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

#endif
