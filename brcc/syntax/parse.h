/* Parses one file-scope declaration of the outline. */
#ifndef BRCC_SYNTAX_PARSE_H
#define BRCC_SYNTAX_PARSE_H

#include "source/diagnostics.h"
#include "syntax/node.h"
#include "syntax/outline.h"

/* After a syntax error the body is empty. */
const FunctionNode *parse_kernel(Arena *arena, Diagnostics *diagnostics, const Outline *outline,
                                 TokenRange tokens);
/* A STMT_DECLARATION, or NULL after a syntax error. */
const StmtNode *parse_declaration(Arena *arena, Diagnostics *diagnostics, const Outline *outline,
                                  TokenRange tokens);

#endif
