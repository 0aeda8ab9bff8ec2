/* The flags after --cflags, which a build gives to its C compiler too. */
#ifndef BRCC_DRIVER_C_FLAGS_H
#define BRCC_DRIVER_C_FLAGS_H

#include "driver/options.h"

/* Adds each to the options' list for the first step that takes it. It reads up to "--" or the null
 * that ends the words, and returns their number. */
int take_c_flags(Arena *arena, const char *const *words, Options *options);

#endif
