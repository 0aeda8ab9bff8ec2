/* What the runtime is told of a struct, so that it can tell one from another of the same size. */
#ifndef BRCC_CHECK_LEAVES_H
#define BRCC_CHECK_LEAVES_H

#include "syntax/outline.h"

/* The string that <brook/private/kernel.h> describes. */
const char *spell_leaves(Arena *arena, const Type *type);

/* The file-scope struct with this typedef name or tag; NULL if it is none that a kernel could use.
 * It reports nothing, and adds nothing to the program. */
const Type *read_host_struct(Arena *arena, const Outline *outline, const Token *name, bool is_tag);

#endif
