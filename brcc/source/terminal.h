/* How brcc's words look on stderr. */
#ifndef BRCC_SOURCE_TERMINAL_H
#define BRCC_SOURCE_TERMINAL_H

#include "source/diagnostics.h"

/* `file:line:col: error: text`, and then the line and a caret. */
void print_diagnostics(DiagnosticList diagnostics);

/* Prints at once a failure that is not the program's, such as a full disk. Returns false. */
bool complain(const char *format, ...) PRINTF_LIKE(1);

#endif
