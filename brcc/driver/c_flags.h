/* The flags after --cflags, which a build gives to its C compiler too. */
#ifndef BRCC_DRIVER_C_FLAGS_H
#define BRCC_DRIVER_C_FLAGS_H

#include "source/command.h"

/* Adds those that define macros or find headers to `taken`, and drops the others. It reads up to
 * "--" or the null that ends the words, and returns that place. */
char **take_c_flags(Arena *arena, char **words, StringList *taken);

#endif
