/* The grammar of kernels, and of the types and constants that they use. Actions only build nodes. */
%require "3.8"
%define api.pure full
%define api.prefix {brook_}
%define api.token.prefix {T_}
%define api.value.type union
%define parse.error custom
%define parse.lac full
%param {Reader *reader}
%expect 0

%code requires {
#include "syntax/reader.h"
}

%code {
#include "syntax/si.h"

/* With these limits, the stages that walk the tree cannot run out of stack. */
#define YYMAXDEPTH 4000
enum { MAX_EXPRESSION_DEPTH = 2000 };

#define ADD(list, item) LIST_ADD(reader->arena, list, item)

static int brook_lex(BROOK_STYPE *value, Reader *reader)
{
    return reader_next(reader, &value->T_NAME);
}

static void brook_error(Reader *reader, const char *message)
{
    (void)message; /* only ever about the parser's full stack */
    report_error(reader->diagnostics, reader->current, "this is nested too deeply");
}

static void add_child(Reader *reader, ExprNode *parent, ExprNode *added)
{
    ADD(parent->children, added);
    if (parent->depth <= added->depth)
        parent->depth = added->depth + 1;
}

/* Absent children are NULL. */
static ExprNode *node(Reader *reader, NodeKind kind, const Token *token, ExprNode *a, ExprNode *b)
{
    ExprNode *expr = NEW(reader->arena, ExprNode);
    *expr = (ExprNode){.kind = kind, .token = token};
    if (a)
        add_child(reader, expr, a);
    if (b)
        add_child(reader, expr, b);
    if (expr->depth > MAX_EXPRESSION_DEPTH && !reader->has_errors) {
        report_error(reader->diagnostics, token, "an expression may be %d operations deep at most",
                     MAX_EXPRESSION_DEPTH);
        reader->has_errors = true;
    }
    return expr;
}

static ExprNode *list_node(Reader *reader, NodeKind kind, const Token *token, ExprNodes children)
{
    ExprNode *expr = node(reader, kind, token, NULL, NULL);
    FOR_EACH (item, children)
        add_child(reader, expr, *item);
    return expr;
}

static ExprNode *typed(ExprNode *expr, TypeNode *spec)
{
    expr->spec = spec;
    return expr;
}

/* The operator of an assignment is its token less the last character. */
static ExprNode *operation(Reader *reader, NodeKind kind, const Token *token, ExprNode *a,
                           ExprNode *b)
{
    ExprNode *expr = node(reader, kind, token, a, b);
    bool assigns = kind == NODE_ASSIGN || kind == NODE_POSTFIX;
    expr->op = operator_named(token->text, strlen(token->text) - assigns);
    return expr;
}

static ExprNode *binary(Reader *reader, ExprNode *a, const Token *token, ExprNode *b)
{
    return operation(reader, NODE_BINARY, token, a, b);
}

static ExprNode *literal(Reader *reader, const Token *place, const char *text)
{
    Token *token = arena_copy(reader->arena, place, sizeof *place);
    token->kind = TOKEN_NUMBER;
    token->text = text;
    return node(reader, NODE_LITERAL, token, NULL, NULL);
}

static ExprNode *step(Reader *reader, NodeKind kind, const Token *token, ExprNode *target)
{
    return operation(reader, kind, token, target, literal(reader, token, "1"));
}

static ExprNode *with_constant(Reader *reader, ExprNode *a, Operator op, const Token *place,
                               long double b)
{
    ExprNode *constant = literal(reader, place, si_literal(reader->arena, b));
    ExprNode *expr = node(reader, NODE_BINARY, place, a, constant);
    expr->op = op;
    return expr;
}

/* A number becomes the literal that it is in host code, and anything else a product. */
static ExprNode *in_base_units(Reader *reader, ExprNode *value, const Token *symbol)
{
    SiUnit unit = si_unit(reader->arena, symbol->text);
    bool is_negative = value->kind == NODE_UNARY && value->op == OPERATOR_SUBTRACT;
    const Token *number = is_negative ? child(value, 0)->token : value->token;
    const char *scaled = number->kind == TOKEN_NUMBER
                             ? si_scaled_literal(reader->arena, unit, number->text, is_negative)
                             : NULL;
    if (scaled)
        return literal(reader, number, scaled);
    value = with_constant(reader, value, OPERATOR_MULTIPLY, symbol, unit.factor);
    return unit.zero == 0 ? value : with_constant(reader, value, OPERATOR_ADD, symbol, unit.zero);
}

static bool is_signed_number(const ExprNode *expr)
{
    if (expr->kind == NODE_UNARY && (expr->op == OPERATOR_ADD || expr->op == OPERATOR_SUBTRACT))
        expr = child(expr, 0);
    return expr->kind == NODE_LITERAL;
}

/* A number, its sign and its unit are one literal, as in host code, so casts apply to the whole. */
static ExprNode *quantity(Reader *reader, ExprNode *value, const Token *symbol)
{
    ExprNode **inner = &value;
    while (reader->unit_follows_number && (*inner)->children.count && !is_signed_number(*inner))
        inner = &(*inner)->children.items[0];
    *inner = in_base_units(reader, *inner, symbol);
    return value;
}

static StmtNode *statement(Reader *reader, StmtKind kind, const Token *token, ExprNode *expr,
                           StmtNode *body)
{
    StmtNode *stmt = NEW(reader->arena, StmtNode);
    *stmt = (StmtNode){.kind = kind, .token = token, .expr = expr, .body = body};
    return stmt;
}

static TypeNode *type_spec(Reader *reader, SpecKind kind, const Token *word, const Token *tag)
{
    TypeNode *spec = NEW(reader->arena, TypeNode);
    *spec = (TypeNode){.kind = kind, .words = {word, word}, .tag = tag};
    return spec;
}

static TypeNode *with_body(TypeNode *spec, StmtNodes fields, DeclaratorNodes enumerators)
{
    spec->has_body = true;
    spec->fields = fields;
    spec->enumerators = enumerators;
    return spec;
}

static TypeNode *qualified(TypeNode *spec, const Token *qualifier)
{
    spec->is_const |= token_is(qualifier, "const");
    spec->is_static |= token_is(qualifier, "static");
    spec->is_typedef |= token_is(qualifier, "typedef");
    return spec;
}

static DeclaratorNode *declarator(Reader *reader, const Token *name)
{
    DeclaratorNode *declared = NEW(reader->arena, DeclaratorNode);
    declared->name = name;
    return declared;
}

static StmtNode *declare(Reader *reader, StmtNode *declaration, DeclaratorNode *declared)
{
    declared->spec = declaration->spec;
    reader_declare(reader, declared->name, declared->spec->is_typedef);
    ADD(declaration->declarators, declared);
    return declaration;
}

static DeclaratorNode *marked(DeclaratorNode *parameter, Mark mark)
{
    parameter->mark = mark;
    return parameter;
}
}

%token END 0 "the end"
%token START_KERNEL START_DECLARATION STRAY UNSUPPORTED
%token <const Token *>
    NAME "name" TYPE_NAME "type" TYPE_WORD LITERAL "literal" QUALIFIER STREAM_MARK
    KERNEL REDUCE OUT ITER VOUT STRUCT ENUM SIZEOF INDEXOF AS_UNIT
    IF ELSE FOR WHILE "'while'" DO SWITCH CASE DEFAULT BREAK CONTINUE RETURN
    STEP SHIFT ORDER EQUALITY AND OR UPDATE
    '+' '-' '*' '/' '%' '&' '|' '^' '<' '>' '!' '~' '=' '?' ',' '(' '[' '{' ';'

%type <const Token *> identifier optional_identifier prefix_operator
%type <FunctionNode *> kernel_words signature
%type <TypeNode *> specifiers qualified_type type type_words constructed_type
%type <DeclaratorNode *> declarator parameter plain_parameter enumerator
%type <DeclaratorNodes> parameters parameter_list enumerators
%type <StmtNode *> declaration declarators declaration_start initialized_declarators
%type <StmtNode *> block statement for_start
%type <StmtNodes> statements fields
%type <ExprNode *> expression optional_expression assignment conditional binary quantity
%type <ExprNode *> cast unary postfix primary initializer braces braces_item
%type <ExprNodes> arguments argument_list braces_items

%precedence THEN
%precedence ELSE
%left OR
%left AND
%left '|'
%left '^'
%left '&'
%left EQUALITY
%left '<' '>' ORDER
%left SHIFT
%left '+' '-'
%left '*' '/' '%'

%%

unit
    : START_KERNEL signature ';'
    | START_KERNEL signature block              { $2->body = $3; }
    | START_DECLARATION declaration             { reader->declaration = $2; }
    ;

/* Kernels */

signature
    : kernel_words specifiers identifier '(' parameters ')'
        {
            $$ = reader->function = $1;
            $$->is_static |= $2->is_static;
            $$->result = $2;
            $$->name = $3;
            $$->parameters = $5;
        }
    ;

kernel_words
    : KERNEL                                    { $$ = NEW(reader->arena, FunctionNode); }
    | REDUCE                                    { $$ = NEW(reader->arena, FunctionNode);
                                                  $$->is_reduction = true; }
    | KERNEL REDUCE                             { $$ = NEW(reader->arena, FunctionNode);
                                                  $$->is_reduction = true; }
    | QUALIFIER kernel_words                    { $$ = $2; $$->is_static = true; }
    ;

parameters
    : %empty                                    { $$ = (DeclaratorNodes){0}; }
    | TYPE_WORD                                 { $$ = (DeclaratorNodes){0};
                                                  if (!token_is($1, "void"))
                                                      report_error(reader->diagnostics, $1,
                                                                   "a parameter needs a name"); }
    | parameter_list
    ;

parameter_list
    : parameter                                 { $$ = (DeclaratorNodes){0}; ADD($$, $1); }
    | parameter_list ',' parameter              { $$ = $1; ADD($$, $3); }
    ;

parameter
    : plain_parameter
    | OUT plain_parameter                       { $$ = marked($2, MARK_OUT); }
    | ITER plain_parameter                      { $$ = marked($2, MARK_ITER); }
    | REDUCE plain_parameter                    { $$ = marked($2, MARK_REDUCE); }
    | VOUT plain_parameter                      { $$ = marked($2, MARK_VOUT); }
    | VOUT '[' optional_expression ']' plain_parameter
                                                { $$ = marked($5, MARK_VOUT);
                                                  $$->initializer = $3; }
    ;

plain_parameter
    : specifiers declarator                     { $$ = $2; $$->spec = $1;
                                                  reader_declare(reader, $$->name, false); }
    | plain_parameter STREAM_MARK               { $$ = $1; $$->stream = $2; }
    ;

/* Types */

specifiers
    : qualified_type
    | specifiers QUALIFIER                      { $$ = qualified($1, $2); }
    ;

qualified_type
    : type
    | QUALIFIER qualified_type                  { $$ = qualified($2, $1); }
    ;

type
    : type_words
    | TYPE_NAME                                 { $$ = type_spec(reader, SPEC_NAME, $1, NULL); }
    | STRUCT identifier                         { $$ = type_spec(reader, SPEC_STRUCT, $1, $2); }
    | ENUM identifier                           { $$ = type_spec(reader, SPEC_ENUM, $1, $2); }
    | STRUCT optional_identifier '{' fields '}'
        { $$ = with_body(type_spec(reader, SPEC_STRUCT, $1, $2), $4, (DeclaratorNodes){0}); }
    | ENUM optional_identifier '{' enumerators optional_comma '}'
        { $$ = with_body(type_spec(reader, SPEC_ENUM, $1, $2), (StmtNodes){0}, $4); }
    ;

type_words
    : TYPE_WORD                                 { $$ = type_spec(reader, SPEC_WORDS, $1, NULL); }
    | type_words TYPE_WORD                      { $$ = $1; $$->words.last = $2; }
    ;

fields
    : %empty                                    { $$ = (StmtNodes){0}; }
    | fields initialized_declarators ';'        { $$ = $1; ADD($$, $2); }
    ;

enumerators
    : enumerator                                { $$ = (DeclaratorNodes){0}; ADD($$, $1); }
    | enumerators ',' enumerator                { $$ = $1; ADD($$, $3); }
    ;

enumerator
    : identifier                                { $$ = declarator(reader, $1); }
    | identifier '=' conditional                { $$ = declarator(reader, $1); $$->initializer = $3; }
    ;

/* Declarations */

declaration
    : declaration_start ';'
    | initialized_declarators ';'
    ;

declaration_start
    : specifiers                                { $$ = statement(reader, STMT_DECLARATION,
                                                                 $1->words.first, NULL, NULL);
                                                  $$->spec = $1; }
    ;

initialized_declarators
    : declarators
    | declarators '=' initializer               { $$ = $1;
                                                  LIST_LAST($$->declarators)->initializer = $3; }
    ;

declarators
    : declaration_start declarator              { $$ = declare(reader, $1, $2); }
    | initialized_declarators ',' declarator    { $$ = declare(reader, $1, $3); }
    ;

declarator
    : identifier                                { $$ = declarator(reader, $1); }
    | stars identifier                          { $$ = declarator(reader, $2); $$->pointer = $2 - 1; }
    | declarator '[' optional_expression ']'    { $$ = $1; ADD($$->dimensions, $3); }
    ;

stars: '*' | stars '*' | stars QUALIFIER;

initializer: assignment | braces;

braces
    : '{' '}'                                   { $$ = node(reader, NODE_BRACES, $1, NULL, NULL); }
    | '{' braces_items optional_comma '}'       { $$ = list_node(reader, NODE_BRACES, $1, $2); }
    ;

braces_items
    : braces_item                               { $$ = (ExprNodes){0}; ADD($$, $1); }
    | braces_items ',' braces_item              { $$ = $1; ADD($$, $3); }
    ;

braces_item
    : initializer
    | '.' identifier '=' initializer            { $$ = node(reader, NODE_DESIGNATED, $2, $4, NULL); }
    | '[' conditional ']' '=' initializer       { $$ = node(reader, NODE_DESIGNATED, $1, $5, $2); }
    ;

identifier: NAME | TYPE_NAME;
optional_identifier: %empty { $$ = NULL; } | identifier;
optional_comma: %empty | ',';

/* Statements */

block
    : '{' statements '}'                        { $$ = statement(reader, STMT_BLOCK, $1, NULL, NULL);
                                                  $$->statements = $2; }
    | '{' statements error '}'                  { $$ = NULL; }
    ;

statements
    : %empty                                    { $$ = (StmtNodes){0}; }
    | statements statement                      { $$ = $1; ADD($$, $2); }
    | statements declaration                    { $$ = $1; ADD($$, $2); }
    | statements error ';'                      { $$ = $1; yyerrok; }
    | statements error block                    { $$ = $1; }
    ;

statement
    : block
    | optional_expression ';'                   { $$ = statement(reader, STMT_EXPRESSION,
                                                                 $1 ? $1->token : $2, $1, NULL); }
    | IF '(' expression ')' statement %prec THEN
                                                { $$ = statement(reader, STMT_IF, $1, $3, $5); }
    | IF '(' expression ')' statement ELSE statement
                                                { $$ = statement(reader, STMT_IF, $1, $3, $5);
                                                  $$->otherwise = $7; }
    | WHILE '(' expression ')' statement        { $$ = statement(reader, STMT_FOR, $1, $3, $5); }
    | DO statement WHILE '(' expression ')' ';' { $$ = statement(reader, STMT_DO, $1, $5, $2); }
    | FOR '(' for_start optional_expression ';' optional_expression ')' statement
                                                { $$ = statement(reader, STMT_FOR, $1, $4, $8);
                                                  $$->init = $3;
                                                  $$->step = $6; }
    | FOR '(' error ')' statement               { $$ = NULL; }
    | SWITCH '(' expression ')' block           { $$ = statement(reader, STMT_SWITCH, $1, $3, $5); }
    | CASE conditional ':'                      { $$ = statement(reader, STMT_CASE, $1, $2, NULL); }
    | DEFAULT ':'                               { $$ = statement(reader, STMT_CASE, $1, NULL, NULL); }
    | BREAK ';'                                 { $$ = statement(reader, STMT_BREAK, $1, NULL, NULL); }
    | CONTINUE ';'                              { $$ = statement(reader, STMT_CONTINUE, $1, NULL, NULL); }
    | RETURN optional_expression ';'            { $$ = statement(reader, STMT_RETURN, $1, $2, NULL); }
    ;

for_start
    : declaration
    | optional_expression ';'                   { $$ = statement(reader, STMT_EXPRESSION, $2, $1, NULL); }
    ;

/* Expressions */

optional_expression: %empty { $$ = NULL; } | expression;

expression
    : assignment
    | expression ',' assignment                 { $$ = node(reader, NODE_COMMA, $2, $1, $3); }
    ;

assignment
    : conditional
    | binary '=' assignment                     { $$ = operation(reader, NODE_ASSIGN, $2, $1, $3); }
    | binary UPDATE assignment                  { $$ = operation(reader, NODE_ASSIGN, $2, $1, $3); }
    ;

conditional
    : binary
    | binary '?' expression ':' conditional     { $$ = node(reader, NODE_CONDITIONAL, $2, $1, $3);
                                                  add_child(reader, $$, $5); }
    ;

binary
    : quantity
    | binary '*' binary                         { $$ = binary(reader, $1, $2, $3); }
    | binary '/' binary                         { $$ = binary(reader, $1, $2, $3); }
    | binary '%' binary                         { $$ = binary(reader, $1, $2, $3); }
    | binary '+' binary                         { $$ = binary(reader, $1, $2, $3); }
    | binary '-' binary                         { $$ = binary(reader, $1, $2, $3); }
    | binary SHIFT binary                       { $$ = binary(reader, $1, $2, $3); }
    | binary '<' binary                         { $$ = binary(reader, $1, $2, $3); }
    | binary '>' binary                         { $$ = binary(reader, $1, $2, $3); }
    | binary ORDER binary                       { $$ = binary(reader, $1, $2, $3); }
    | binary EQUALITY binary                    { $$ = binary(reader, $1, $2, $3); }
    | binary '&' binary                         { $$ = binary(reader, $1, $2, $3); }
    | binary '^' binary                         { $$ = binary(reader, $1, $2, $3); }
    | binary '|' binary                         { $$ = binary(reader, $1, $2, $3); }
    | binary AND binary                         { $$ = binary(reader, $1, $2, $3); }
    | binary OR binary                          { $$ = binary(reader, $1, $2, $3); }
    ;

/* A sign applies before the unit, which -40 as degC needs. */
quantity
    : cast
    | cast AS_UNIT                              { $$ = quantity(reader, $1, $2); }
    ;

cast
    : unary
    | '(' specifiers ')' cast                   { $$ = typed(node(reader, NODE_CAST, $1, $4, NULL), $2); }
    ;

unary
    : postfix
    | STEP unary                                { $$ = step(reader, NODE_ASSIGN, $1, $2); }
    | prefix_operator cast                      { $$ = operation(reader, NODE_UNARY, $1, $2, NULL); }
    | SIZEOF unary                              { $$ = node(reader, NODE_SIZEOF, $1, $2, NULL); }
    | SIZEOF '(' specifiers ')'                 { $$ = typed(node(reader, NODE_SIZEOF, $1, NULL, NULL), $3); }
    ;

prefix_operator: '+' | '-' | '!' | '~' | '*' | '&';

postfix
    : primary
    | postfix '[' expression ']'                { $$ = node(reader, NODE_INDEX, $2, $1, $3); }
    | postfix '.' identifier                    { $$ = node(reader, NODE_MEMBER, $3, $1, NULL); }
    | postfix STEP                              { $$ = step(reader, NODE_POSTFIX, $2, $1); }
    ;

primary
    : NAME                                      { $$ = node(reader, NODE_NAME, $1, NULL, NULL); }
    | LITERAL                                   { $$ = node(reader, NODE_LITERAL, $1, NULL, NULL); }
    | '(' expression ')'                        { $$ = $2; }
    | '(' specifiers ')' braces                 { $$ = typed(node(reader, NODE_CAST, $1, $4, NULL), $2); }
    | INDEXOF NAME                              { $$ = node(reader, NODE_INDEXOF, $2, NULL, NULL); }
    | INDEXOF '(' NAME ')'                      { $$ = node(reader, NODE_INDEXOF, $3, NULL, NULL); }
    | NAME '(' arguments ')'                    { $$ = list_node(reader, NODE_CALL, $1, $3); }
    | constructed_type '(' arguments ')'
        { $$ = typed(list_node(reader, NODE_CONSTRUCTOR, $1->words.first, $3), $1); }
    ;

constructed_type
    : type_words
    | TYPE_NAME                                 { $$ = type_spec(reader, SPEC_NAME, $1, NULL); }
    ;

arguments: %empty { $$ = (ExprNodes){0}; } | argument_list;

argument_list
    : assignment                                { $$ = (ExprNodes){0}; ADD($$, $1); }
    | argument_list ',' assignment              { $$ = $1; ADD($$, $3); }
    ;

%%

static int yyreport_syntax_error(const yypcontext_t *context, Reader *reader)
{
    yysymbol_kind_t symbols[YYNTOKENS];
    const char *names[YYNTOKENS];
    int count = yypcontext_expected_tokens(context, symbols, YYNTOKENS);
    for (int i = 0; i < count; i++)
        names[i] = yysymbol_name(symbols[i]);
    reader->has_errors = true;
    reader_report_unexpected(reader, names, count);
    return 0;
}
