/* A command that reads a text and prints another, while brcc goes on. Macros can make a
 * preprocessor print or grow without end, so a filter is bounded in output and memory. */
#ifndef BRCC_SOURCE_FILTER_H
#define BRCC_SOURCE_FILTER_H

#include "source/command.h"

/* In bytes. A limit that the user has set with `ulimit -d` holds instead of the memory's. */
typedef struct Bounds {
    size_t output, memory;
} Bounds;

typedef struct Filter {
    const char *name;
    pid_t child; /* -1 if it could not start */
    int printed; /* a pipe, or -1 */
    Bounds bounds;
} Filter;

typedef struct FilterEnd {
    bool has_succeeded, has_printed_too_much;
    bool has_crashed; /* unlike a compiler that finds fault with its input, or never begins */
    size_t memory;    /* the most that it held, or 0 if brcc did not bound that or cannot tell */
} FilterEnd;

Filter filter_start(Command *command, const Text *input, Bounds bounds);
/* Waits for it, and appends what it printed. */
FilterEnd filter_finish(Filter filter, Text *output);

#endif
