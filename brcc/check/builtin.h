/* What a program can use without declaring it. */
#ifndef BRCC_CHECK_BUILTIN_H
#define BRCC_CHECK_BUILTIN_H

#include "base/spelling.h"
#include "check/tree.h"

/* Unless it says otherwise, the arguments convert to one floating vector type. */
typedef enum Typing {
    TYPING_FLOATING, /* gives that type */
    TYPING_NUMERIC,  /* likewise, but integers stay integers */
    TYPING_TEST,     /* gives 1 or 0 for each lane */
    TYPING_SCALAR,   /* gives one scalar */
    TYPING_CROSS,    /* takes and gives three lanes */
    TYPING_SCALE,    /* the second argument becomes ints */
    TYPING_SPLIT,    /* the second argument is assigned to */
    TYPING_LOGICAL,  /* the lanes become truth values; gives one */
    TYPING_ATOMIC,   /* the first argument is part of a scatter, and the others take its type */
} Typing;

typedef struct Builtin {
    const char *name;
    int argument_count;
    Typing typing;
} Builtin;

/* In the order of builtins.def. */
extern const Builtin builtins[];

/* Sets `is_float` for a name with C's suffix, such as sqrtf. */
const Builtin *find_builtin(const char *name, bool *is_float);

/* M_PI, FLT_MAX and their kin as checked expressions; NULL for any other name. */
Expr *builtin_constant(Arena *arena, const Token *name);

/* Offer names for a misspelt one. */
void consider_builtins(Guess *guess);
void consider_builtin_constants(Guess *guess);

#endif
