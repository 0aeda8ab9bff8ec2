/* Runs the system's C compiler. No shell sees the arguments. */
#ifndef BRCC_SOURCE_COMMAND_H
#define BRCC_SOURCE_COMMAND_H

#include "base/list.h"
#include "base/text.h"

#include <stdbool.h>
#include <sys/resource.h>
#include <sys/types.h>

typedef LIST(const char *) StringList;

typedef struct Command {
    Arena *arena;
    StringList words;
    bool is_echoed;
    const char *temporary_folder; /* for its own files, if not the user's */
    bool is_silent;               /* a filter whose messages are not shown */
} Command;

/* The words of $CC, or "cc". */
Command compiler_command(Arena *arena, bool is_echoed);
void command_add(Command *command, const char *word);
void command_add_all(Command *command, StringList words);
/* Adds each of the words that white space separates. */
void command_add_split(Command *command, const char *words);

/* Whether it ran and succeeded. Its messages go to stderr. */
bool command_run(Command *command);

enum { STATUS_NOT_RUN = 127 };

/* The steps of running one. The fork gives -1 after a failure, which is printed. */
pid_t command_fork(Command *command);
_Noreturn void command_become(const Command *command);
bool command_wait(pid_t child, const char *name, int *status, struct rusage *used);
void complain_of_signal(const char *name, int status);

#endif
