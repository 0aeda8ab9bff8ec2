/* Runs the system's C compiler. No shell sees the arguments. */
#ifndef BRCC_SOURCE_COMMAND_H
#define BRCC_SOURCE_COMMAND_H

#include "base/list.h"
#include "base/text.h"

#include <stdbool.h>
#include <sys/types.h>

typedef LIST(const char *) StringList;

typedef struct Command {
    Arena *arena;
    StringList words;
    bool is_echoed;
    bool is_silent; /* a filter that fails without a message */
} Command;

/* The words of $CC, or "cc". */
Command compiler_command(Arena *arena, bool is_echoed);
void command_add(Command *command, const char *word);
void command_add_all(Command *command, StringList words);
/* Adds each of the words that white space separates. */
void command_add_split(Command *command, const char *words);

/* Whether it ran and succeeded. Its messages go to stderr. */
bool command_run(Command *command);

/* A command that reads a text and prints another, while brcc goes on. */
typedef struct Filter {
    const char *name;
    pid_t child; /* 0 if it could not start */
    int printed; /* a pipe, or -1 */
} Filter;

Filter filter_start(Command *command, const Text *input);
/* Waits for it, and appends what it printed. Past MAX_SOURCE_BYTES it fails without a message. */
bool filter_finish(Filter filter, Text *output);

#endif
