/* The rule that -MD writes. */
#ifndef BRCC_DRIVER_MAKE_RULE_H
#define BRCC_DRIVER_MAKE_RULE_H

#include "source/command.h"

/* The first dependency is the source. Each other gets an empty rule, as with cc -MP, so that make
 * goes on when a header is gone. */
void add_make_rule(Text *text, const char *target, StringList dependencies);

/* Whether a text has just the layout of such a rule. It cannot carry a mark, since CMake and Ninja
 * read a comment as more targets. */
bool is_make_rule(const char *text);

#endif
