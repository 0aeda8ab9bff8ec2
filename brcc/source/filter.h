/* A command that reads a text and prints another, while brcc goes on. Macros can make a
 * preprocessor work or print without end, so a filter is bounded in output, time and memory. */
#ifndef BRCC_SOURCE_FILTER_H
#define BRCC_SOURCE_FILTER_H

#include <stdio.h>

#include "source/command.h"

typedef struct Filter {
    const char *name;
    pid_t child;    /* -1 if it could not start */
    int printed;    /* a pipe, or -1 */
    FILE *messages; /* those of a silent one, or NULL */
    /* The limits that brcc set, or 0 where the user has set one with `ulimit`. */
    long seconds, kilobytes;
} Filter;

typedef enum FilterEnd {
    FILTER_SUCCEEDED,
    FILTER_FAILED,
    /* These come without a message. */
    FILTER_PRINTED_TOO_MUCH,
    FILTER_RAN_OUT_OF_TIME,
    FILTER_RAN_OUT_OF_MEMORY,
} FilterEnd;

Filter filter_start(Command *command, const Text *input);
/* Waits for it, and appends what it printed. */
FilterEnd filter_finish(Filter filter, Text *output);

#endif
