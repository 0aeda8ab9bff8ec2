/* A trial runs one step of the workload, with or without a fault, and then holds each stream
 * against what the step says of it. The streams hold ints, and the values are expressions in `i`.
 */
#ifndef TESTS_FAULTS_TRIAL_H
#define TESTS_FAULTS_TRIAL_H

#include <brook/brook.h>
#include <stdbool.h>

typedef struct step {
    const char *name;
    void (*run)(void);
} step;

/* workload.br. The list ends with a null name. Its first step starts the runtime. */
extern const step steps[];

#define NOTE_VALUES(stream, count, line, value)                                                    \
    int *values = expect_values(stream, count, line);                                              \
    for (int i = 0, end = (count); i < end; i++)                                                   \
    values[i] = (value)

/* Fills a stream, with no fault. */
#define HOLDS(stream, value)                                                                       \
    do {                                                                                           \
        NOTE_VALUES(stream, (int)streamCount(stream), 0, value);                                   \
        streamRead(stream, values);                                                                \
    } while (0)

/* From here on, calls may fail. */
void begin_faults(void);

/* The line above wrote so many values to the stream. */
#define SETS(stream, count, value)                                                                 \
    do {                                                                                           \
        NOTE_VALUES(stream, count, __LINE__ - 1, value);                                           \
    } while (0)

/* The same for its last output. The step ends here if anything has failed. */
#define GIVES(stream, count, value)                                                                \
    do {                                                                                           \
        SETS(stream, count, value);                                                                \
        if (has_failed())                                                                          \
            return;                                                                                \
    } while (0)

/* Likewise for an array of the host's, which is undefined after an error. */
#define RETURNS(array, count, value)                                                               \
    do {                                                                                           \
        if (has_failed())                                                                          \
            return;                                                                                \
        for (int i = 0; i < (count); i++)                                                          \
            if ((array)[i] != (value))                                                             \
                stop("line %d: at %d is %d, not %d", __LINE__, i, (array)[i], (int)(value));       \
    } while (0)

/* Make the runtime do at once what it otherwise does after hundreds of calls or many megabytes. */
void hasten(void);
/* Drops the programs that are built, so that they come from the disk. */
void forget_programs(void);

int *expect_values(brt_stream, int count, int line);
bool has_failed(void);
__attribute__((format(printf, 1, 2))) _Noreturn void stop(const char *format, ...);

/* The fault of the next trial: of the calls that may fail, the `nth` does so with `status`. */
typedef struct fault {
    int nth; /* from 1; 0 for no fault */
    int status;
    bool lasts; /* all later calls fail too */
} fault;

typedef struct outcome {
    bool struck, reported;
} outcome;

outcome run_trial(const step *, fault);
/* The hook for the driver or the heap. */
int next_status(const char *call);

#endif
