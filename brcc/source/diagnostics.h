/* Messages about the user's program: `file:line:col: error: text`, the line and a caret. */
#ifndef BRCC_SOURCE_DIAGNOSTICS_H
#define BRCC_SOURCE_DIAGNOSTICS_H

#include "base/arena.h"
#include "source/token.h"

typedef struct Diagnostics Diagnostics;

/* A message that repeats an earlier one at the same place is dropped. */
void report_error(Diagnostics *diagnostics, const Token *at, const char *format, ...)
    PRINTF_LIKE(3);
void report_warning(Diagnostics *diagnostics, const Token *at, const char *format, ...)
    PRINTF_LIKE(3);
int error_count(const Diagnostics *diagnostics);

#endif
