/* Messages about the user's program: `file:line:col: error: text`, the line and a caret. */
#ifndef BRCC_SOURCE_DIAGNOSTICS_H
#define BRCC_SOURCE_DIAGNOSTICS_H

#include "base/arena.h"
#include "source/token.h"

typedef struct Diagnostics Diagnostics;

Diagnostics *diagnostics_new(Arena *arena, bool warnings_are_errors);
/* Prints the messages so far to stderr, in source order. */
void diagnostics_print(Diagnostics *diagnostics);

/* A message that repeats an earlier one at the same place is dropped. */
void report_error(Diagnostics *diagnostics, const Token *at, const char *format, ...)
    PRINTF_LIKE(3);
void report_warning(Diagnostics *diagnostics, const Token *at, const char *format, ...)
    PRINTF_LIKE(3);
void report_note(Diagnostics *diagnostics, const Token *at, const char *format, ...) PRINTF_LIKE(3);
int error_count(const Diagnostics *diagnostics);
/* Whether there are already more than are shown, so that further ones deserve no costly hints. */
bool has_many_errors(const Diagnostics *diagnostics);
/* After an error that was costly to find, the search for more of its kind is called off. */
void give_up(Diagnostics *diagnostics);
bool has_given_up(const Diagnostics *diagnostics);

/* Prints at once an error that has no place in the program. Returns false. */
bool complain(const char *format, ...) PRINTF_LIKE(1);

#endif
