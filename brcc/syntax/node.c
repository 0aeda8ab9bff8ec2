#include "syntax/node.h"

static const char *const spellings[] = {
    "",
#define OPERATOR(name, spelling) spelling,
#include "syntax/operators.def"
};

Operator operator_named(const char *text, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (strlen(spellings[i]) == length && strncmp(spellings[i], text, length) == 0)
            return (Operator)i;
    return OPERATOR_NONE;
}

const char *operator_spelling(Operator op)
{
    return spellings[op];
}

bool operator_compares(Operator op)
{
    return op >= OPERATOR_EQUAL && op <= OPERATOR_GREATER_EQUAL;
}
