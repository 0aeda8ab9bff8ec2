/* The rule that -MD writes. */
#ifndef BRCC_DRIVER_MAKE_RULE_H
#define BRCC_DRIVER_MAKE_RULE_H

#include "source/command.h"

void add_make_rule(Text *text, const char *target, StringList dependencies);

#endif
