/* The units of `8.92 as nm`, which kernels and host code share. */
#ifndef BRCC_SYNTAX_SI_H
#define BRCC_SYNTAX_SI_H

#include "source/diagnostics.h"

/* In SI base units, x of it is `x * factor + zero`. */
typedef struct SiUnit {
    long double factor, zero;
} SiUnit;

/* The factor is 0 if there is no such unit. */
SiUnit si_unit(Arena *arena, const char *symbol);
void report_unknown_unit(Arena *arena, Diagnostics *diagnostics, const Token *symbol);

/* A floating literal without a suffix. */
const char *si_literal(Arena *arena, long double value);
/* The literal for a number of units, with the number's `f`. NULL if the number is not plainly
 * decimal, and so has to be multiplied. */
const char *si_scaled_literal(Arena *arena, SiUnit unit, const char *number, bool is_negative);

#endif
