/* Splits a translation unit into its file-scope declarations without parsing them. Host code may
 * use any extension of C, so a declaration is parsed only once a kernel needs it. */
#ifndef BRCC_SYNTAX_OUTLINE_H
#define BRCC_SYNTAX_OUTLINE_H

#include "base/list.h"
#include "base/map.h"
#include "base/spelling.h"
#include "source/token.h"
#include "syntax/type.h"

typedef enum HostNameKind { HOST_TYPE, HOST_CONSTANT, HOST_VARIABLE, HOST_FUNCTION } HostNameKind;

typedef struct HostName {
    HostNameKind kind;
    TokenRange declaration;
} HostName;

typedef struct Outline {
    LIST(TokenRange) kernels;
    Map names; /* to HostName */
    Map tags;  /* to HostName: the structs and enums that have a body */
} Outline;

Outline outline_tokens(Arena *arena, const Token *tokens);

/* For a walk over host code: the token, or the first after the kernels that start there. `passed`
 * counts those so far. */
const Token *skip_kernels(const Outline *outline, const Token *token, int *passed);

/* Whether this is the `void` of `void kernel f(`, an order that the old compilers took too. */
bool precedes_kernel_word(const Token *token);

/* Whether the name is a type at file scope, Brook's own or the host's. */
bool outline_has_type(const Outline *outline, const char *name);

/* Brook's type of this name, unless the program has given the name a meaning of its own; or NULL.
 */
const Type *outline_builtin_type(const Outline *outline, const char *name);

/* Offer names for a misspelt one. Those of system headers would seldom be what was meant. */
void consider_host_names(const Map *names, HostNameKind kind, Guess *guess);
void consider_types(const Outline *outline, Guess *guess);

#endif
