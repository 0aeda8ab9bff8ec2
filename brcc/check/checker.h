/* What the checker's files share. A function that checks a node of the syntax tree returns what it
 * means. After an error that is an expression of `error_type`, which draws no further errors. */
#ifndef BRCC_CHECK_CHECKER_H
#define BRCC_CHECK_CHECKER_H

#include "check/check.h"
#include "syntax/outline.h"

/* The names in sight within one kernel, or at file scope. */
typedef struct Scope {
    Function *function; /* NULL at file scope */
    Map names;
    LIST(struct ScopeEntry *) stack;
    int depth;
    int loops, switches; /* around the current statement */
} Scope;

typedef struct Checker {
    Arena *arena;
    Diagnostics *diagnostics;
    Program *program;
    Outline outline;
    Map functions; /* by name: the definition, else the first prototype */
    Scope file_scope, *scope;
    Map imported;        /* the host declarations that were read, by the address of a token */
    const Token *kernel; /* where the kernel being checked starts */
    int depth;           /* of expressions and imports within each other */
    int initialized;     /* the members that braces have filled so far */
} Checker;

#define ERROR_AT(checker, token, ...) report_error((checker)->diagnostics, token, __VA_ARGS__)
/* Both take a node or an expression, and give a failed expression in its place. */
#define FAILED(checker, at) expr_new((checker)->arena, EXPR_ZERO, (at)->token, &error_type)
#define REJECT(checker, at, ...) (ERROR_AT(checker, (at)->token, __VA_ARGS__), FAILED(checker, at))

/* An expression in the node's place, which has yet to get its operands and its type. */
static inline Expr *expr_for(Checker *checker, const ExprNode *node, ExprKind kind)
{
    Expr *expr = expr_new(checker->arena, kind, node->token, NULL);
    expr->op = node->op;
    return expr;
}

static inline void add_operand(Checker *checker, Expr *expr, Expr *added)
{
    LIST_ADD(checker->arena, expr->operands, added);
}

static inline bool has_failed(const Expr *expr)
{
    return expr->type == &error_type;
}

/* scope.c */
void enter_block(Checker *checker);
void leave_block(Checker *checker);
Variable *new_variable(Checker *checker, VariableKind kind, const Token *name, const Type *type);
void declare_name(Checker *checker, Variable *variable);
void declare_tag(Checker *checker, const Token *tag, const Type *type);
/* These read the host's declaration when no kernel code declares the name. */
Variable *find_name(Checker *checker, const Token *name);
const Type *find_tag(Checker *checker, const Token *tag);
/* Offers the values that the kernel has in sight, the innermost first. */
void consider_declared(const Checker *checker, Guess *guess);

/* hint.c */
typedef enum NameUse { USE_VALUE, USE_CALL, USE_TYPE, USE_TAG } NameUse;
/* The end of the message about a name from the C library or another language, or NULL. */
const char *foreign_hint(const Token *name);
/* The end of the message about an unknown name; it may be empty. */
const char *hint_for_name(const Checker *checker, const Token *name, NameUse use);
void report_missing_field(Checker *checker, const Type *type, const Token *name);

/* declaration.c */
const Type *check_type(Checker *checker, const TypeNode *spec);
/* Its type is `specified`, with the declarator's stars but without its brackets. */
Variable *check_declarator(Checker *checker, VariableKind kind, const DeclaratorNode *node,
                           const Type *specified);
VariableList check_declaration(Checker *checker, const StmtNode *declaration);

/* initializer.c */
Expr *check_initializer(Checker *checker, const ExprNode *initializer, const Type *type);
/* For `T name[] = {...}`; the result's type has the length. */
Expr *check_unsized_initializer(Checker *checker, const ExprNode *braces, const Type *element);
Expr *check_constructor(Checker *checker, const ExprNode *node);

/* signature.c: a body, if there is one, is still empty. */
Function *check_signature(Checker *checker, const FunctionNode *node);
bool same_signature(const Function *a, const Function *b);

/* statement.c */
StmtList check_statements(Checker *checker, const StmtNode *block);

/* expression.c */
Expr *check_expr(Checker *checker, const ExprNode *node);
/* An expression whose value is dropped. */
Expr *check_effect(Checker *checker, const ExprNode *node);
/* Truth values, one for each lane. */
Expr *check_condition(Checker *checker, const ExprNode *node);
/* Makes each of the node's children an operand of `expr`; false if one of them failed. */
bool check_operands(Checker *checker, const ExprNode *node, Expr *expr);

/* access.c */
Expr *check_name(Checker *checker, const ExprNode *node);
Expr *check_member(Checker *checker, const ExprNode *node);
Expr *check_index(Checker *checker, const ExprNode *node);
Expr *check_indexof(Checker *checker, const ExprNode *node);
/* The variable that the node names, or NULL if it is no name of one. */
Variable *named_variable(Checker *checker, const ExprNode *node);
Expr *variable_expr(Checker *checker, ExprKind kind, const Token *token, Variable *variable);
/* Notes the assignment in the function. */
bool check_assignable(Checker *checker, const Expr *target);

/* call.c */
Expr *check_call(Checker *checker, const ExprNode *node, bool is_value_used);

/* printf.c */
Expr *check_printf(Checker *checker, const ExprNode *call);
Expr *check_assert(Checker *checker, const ExprNode *call);

/* conversion.c */
bool require_number(Checker *checker, const Expr *expr);
/* Of `1/2`, whatever it is used for; `convert` warns of other fractions that are dropped. */
void warn_of_zero_quotient(Checker *checker, const Expr *expr);
/* The comparison of vectors by which a condition is true if some lanes are equal, or, if
 * `wants_equal` is false, if some differ. NULL if there is none. */
const Expr *find_vector_equality(const Expr *condition, bool wants_equal);
Expr *reject_vector_equality(Checker *checker, Expr *expr, const Expr *equality);
Expr *convert(Checker *checker, Expr *expr, const Type *type);
/* As written by the user: the same, without warnings. */
Expr *cast(Checker *checker, Expr *expr, const Type *type);
/* The vector type, of no less than `lowest`, in which checked numbers combine. */
const Type *common_type(Expr *const *operands, int count, Scalar lowest);

/* constant.c */
Expr *check_literal(Checker *checker, const ExprNode *node);
/* Moves past one byte or escape of a literal, whose value may be too large for a byte. */
long read_character(const char **text);
bool evaluate_integer(const Expr *expr, int64_t *value);
/* `what` names it in the error. */
bool check_integer_constant(Checker *checker, const ExprNode *node, const char *what,
                            int64_t *value);
Expr *integer_expr(Checker *checker, const Token *token, Scalar scalar, int64_t value);

/* usage.c: takes a body without errors. */
void warn_of_usage(Checker *checker, const Function *function);

#endif
