/* The syntax tree of kernel code, as it was written. The parser builds it, and nothing changes it
 * afterwards: the checker makes a tree of its own. */
#ifndef BRCC_SYNTAX_NODE_H
#define BRCC_SYNTAX_NODE_H

#include "base/list.h"
#include "source/token.h"

typedef struct ExprNode ExprNode;
typedef struct StmtNode StmtNode;
typedef struct DeclaratorNode DeclaratorNode;
typedef struct TypeNode TypeNode;

typedef LIST(ExprNode *) ExprNodes;
typedef LIST(StmtNode *) StmtNodes;
typedef LIST(DeclaratorNode *) DeclaratorNodes;

typedef enum Operator {
    OPERATOR_NONE,
#define OPERATOR(name, spelling) OPERATOR_##name,
#include "syntax/operators.def"
} Operator;

typedef enum NodeKind {
    NODE_LITERAL,
    NODE_NAME,
    NODE_UNARY,       /* op a */
    NODE_BINARY,      /* a op b */
    NODE_ASSIGN,      /* a op= b, and ++a as a += 1 */
    NODE_POSTFIX,     /* a++ and a--, likewise */
    NODE_CONDITIONAL, /* a ? b : c */
    NODE_COMMA,
    NODE_CAST,        /* (spec)a */
    NODE_CONSTRUCTOR, /* spec(children) */
    NODE_BRACES,      /* {children} */
    NODE_DESIGNATED,  /* .token = a, or [b] = a, within braces */
    NODE_CALL,        /* token(children) */
    NODE_MEMBER,      /* a.token */
    NODE_INDEX,       /* a[b] */
    NODE_INDEXOF,     /* indexof token */
    NODE_SIZEOF,      /* of spec or of a */
} NodeKind;

struct ExprNode {
    NodeKind kind;
    const Token *token;
    Operator op;
    ExprNodes children;
    const TypeNode *spec;
    int depth; /* of the tree below it */
};

/* The keyword before a parameter. */
typedef enum Mark { MARK_NONE, MARK_OUT, MARK_ITER, MARK_VOUT, MARK_REDUCE } Mark;

/* Of a variable, parameter, field, enumerator or typedef. */
struct DeclaratorNode {
    const Token *name;
    const TypeNode *spec; /* NULL for an enumerator */
    Mark mark;
    const Token *pointer;        /* its '*', which is an error */
    const Token *stream;         /* its '<' */
    ExprNodes dimensions;        /* slowest first; NULL for "[]" */
    const ExprNode *initializer; /* for a vout, the bound in its brackets */
};

typedef enum SpecKind { SPEC_WORDS, SPEC_NAME, SPEC_STRUCT, SPEC_ENUM } SpecKind;

struct TypeNode {
    SpecKind kind;
    TokenRange words; /* "unsigned int", a type's name, or the keyword struct or enum */
    const Token *tag;
    bool has_body;
    StmtNodes fields; /* declarations */
    DeclaratorNodes enumerators;
    bool is_const, is_static, is_typedef;
};

typedef enum StmtKind {
    STMT_BLOCK,
    STMT_DECLARATION,
    STMT_EXPRESSION,
    STMT_IF,
    STMT_FOR, /* while loops too */
    STMT_DO,
    STMT_SWITCH,
    STMT_CASE, /* a label, with no expr for default; it stands directly in its switch's block */
    STMT_BREAK,
    STMT_CONTINUE,
    STMT_RETURN,
} StmtKind;

struct StmtNode {
    StmtKind kind;
    const Token *token;
    const ExprNode *expr; /* the condition or value; may be absent */
    const ExprNode *step;
    const StmtNode *init, *body, *otherwise;
    StmtNodes statements;
    const TypeNode *spec;
    DeclaratorNodes declarators;
};

typedef struct FunctionNode {
    const Token *name;
    TokenRange tokens; /* from its first specifier to its '}' or ';' */
    bool is_reduction, is_static;
    const TypeNode *result; /* NULL if the signature did not parse */
    DeclaratorNodes parameters;
    const StmtNode *body; /* NULL for a prototype */
} FunctionNode;

/* The first `length` bytes of the text name the operator; OPERATOR_NONE if they do not. */
Operator operator_named(const char *text, size_t length);
const char *operator_spelling(Operator op);
bool operator_compares(Operator op);

static inline const ExprNode *child(const ExprNode *node, int index)
{
    return node->children.items[index];
}

#endif
