/* Finds, parses and checks the kernel code of one translation unit. */
#ifndef BRCC_CHECK_CHECK_H
#define BRCC_CHECK_CHECK_H

#include "check/tree.h"
#include "source/diagnostics.h"

typedef struct Program {
    /* Definitions and prototypes in source order, faulty ones included. */
    LIST(Function *) functions;
    /* The file-scope structs that kernels use, each after those that it contains. */
    LIST(const Type *) structs;
    Map structs_by_name;
    /* The file-scope declarations that kernels use, each after those that it needs. */
    LIST(TokenRange) declarations;
    VariableList constants; /* the `const` variables among those declarations */
    /* The constants, enumerators and typedefs there that kernels, or those declarations, name. */
    VariableList used_names;
} Program;

/* `tokens` is the preprocessor's output, without directives and closed by TOKEN_END. */
Program *check_program(Arena *arena, Diagnostics *diagnostics, const Token *tokens);

#endif
