/* What the files that write guards share: guard.c follows a kernel's text and its conditions,
 * guard_macro.c asserts what macros stand for, and guard_name.c what constants and types do. */
#ifndef BRCC_HOST_GUARD_H
#define BRCC_HOST_GUARD_H

#include "host/rewriter.h"

/* What has been asserted of one name. */
typedef struct Guarded {
    const Macro *macro;
    bool is_number; /* an expression of literals and the program's own macros */
    bool was_asserted, was_tested;
} Guarded;

struct Guards {
    Host *host;
    Map names;    /* to Guarded; numbers too, since they may be pasted into a name */
    Map restored; /* macros that `#pragma pop_macro` names, which brcc loses track of */
    /* By file and raw token: the #if or #elif whose outcome lets the token be reached. That of such
     * a directive is the one tested before it. */
    const Token ***conditions;
    /* The declarations and names that kernels use and that have no guards yet, in source order. */
    TokenRange *unguarded, *unguarded_end;
    const Variable **unguarded_names, **unguarded_names_end;
    TokenRange latest;     /* the raw text last guarded; one macro use may make many kernels */
    StringList own_macros; /* the names of the program's */

    /* For the kernel at hand. */
    const Token *at;
    Text *text;
    int depth;
    bool is_in_condition, has_pasted;
};

/* guard.c */
/* Guards the conditions that a raw token stands under, in its file and in those that include it. */
void guard_conditions(Guards *guards, const Token *raw);
/* Starts a line that the compiler blames on the kernel. */
void add_guard(Guards *guards, const char *format, ...) PRINTF_LIKE(2);

/* guard_macro.c */
/* Guards the macro of this name, if there is one, and all that its meaning depends on. */
Guarded *guard_macro(Guards *guards, const char *name);
void guard_pasted_macros(Guards *guards);
/* Undefines the macros that the tokens name, and returns the text that brings them back. */
const char *hide_macros(Guards *guards, TokenRange tokens);

/* guard_name.c */
/* A condition on the numbers that a value is made of, which holds outright for a struct. */
const char *lanes_condition(Arena *arena, const char *value, const Type *type);
/* Takes a `const`, an enumerator or a typedef at file scope. */
void guard_declared_name(Guards *guards, const Variable *variable);

#endif
