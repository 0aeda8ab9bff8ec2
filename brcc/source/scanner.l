/* C's preprocessing tokens. A token's text is its plain spelling, without splices or digraphs. */

%option reentrant noyywrap nodefault noinput nounput never-interactive 8bit warn
%option extra-type="struct Scan *"

%{
#include "source/scanner.h"

typedef struct Scan {
    size_t start, end; /* of the latest match */
    int line, next_line;
    bool at_line_start, in_directive;
    int count;

    /* Where tokens are stored. */
    Arena *arena;
    TokenList tokens;

    /* Where they are only counted. */
    TokenVisitor visitor;
    Directive directive;
    char texts[4][16];
} Scan;

static void advance(Scan *scan, const char *text, size_t length)
{
    scan->start = scan->end;
    scan->end += length;
    scan->line = scan->next_line;
    for (size_t i = 0; i < length; i++)
        scan->next_line += text[i] == '\n';
}

static void follow_directive(Scan *scan, Token token)
{
    Directive *directive = &scan->directive;
    if (token.starts_line && directive->count > 0) {
        scan->visitor.directive(scan->visitor.context, directive);
        directive->count = 0;
    }
    if (!token.in_directive)
        return;
    Token *places[] = {&directive->hash, &directive->name, &directive->operand, &directive->last};
    int place = directive->count < 3 ? directive->count : 3;
    token.text = strncpy(scan->texts[place], token.text, sizeof scan->texts[place] - 1);
    directive->last = *places[place] = token;
    directive->count++;
}

static void add_plain_token(Scan *scan, TokenKind kind, const char *text)
{
    if (scan->at_line_start)
        scan->in_directive = strcmp(text, "#") == 0;
    Token token = {.kind = kind,
                   .text = text,
                   .line = scan->line,
                   .starts_line = scan->at_line_start,
                   .in_directive = scan->in_directive,
                   .offset = scan->start,
                   .length = (int)(scan->end - scan->start)};
    scan->at_line_start = false;
    scan->count += kind != TOKEN_END;
    if (scan->visitor.directive)
        follow_directive(scan, token);
    if (scan->visitor.other_token && !token.in_directive)
        scan->visitor.other_token(scan->visitor.context, &token);
    if (scan->arena) {
        token.text = arena_strndup(scan->arena, text, strlen(text));
        LIST_ADD(scan->arena, scan->tokens, token);
    }
}

/* Within a token, only a splice has a line's end. */
static void add_token(Scan *scan, TokenKind kind, char *text)
{
    if (scan->next_line > scan->line) {
        char *end = text;
        for (const char *at = text; *at; at++) {
            if (*at != '\n')
                *end++ = *at;
            else
                while (*--end != '\\')
                    continue;
        }
        *end = '\0';
    }
    add_plain_token(scan, kind, text);
}

#define YY_USER_ACTION                                                                             \
    if (yyextra->count > MAX_TOKENS)                                                               \
        return 0;                                                                                  \
    advance(yyextra, yytext, (size_t)yyleng);
%}

%x COMMENT

SPLICE  \\[ \t]*\n
S       {SPLICE}*
LETTER  [A-Za-z_$\x80-\xff]|\\[uU]
PREFIX  (u8|[uUL])?
ESCAPE  \\{S}[^\0\n]|{SPLICE}
STRING  {ESCAPE}|[^"\\\n\0]
CHAR    {ESCAPE}|[^'\\\n\0]

%%

\n                                        yyextra->at_line_start = true;
[ \t\f\v\r\0\x1a]+|{SPLICE}               ;
"/"{S}"/"({SPLICE}|[^\n])*                ;
"/"{S}"*"                                 BEGIN(COMMENT);
<COMMENT>"*"{S}"/"                        BEGIN(INITIAL);
<COMMENT>[^*]+|"*"                        ;

{PREFIX}\"{STRING}*\"                     add_token(yyextra, TOKEN_STRING, yytext);
{PREFIX}'{CHAR}+'                         add_token(yyextra, TOKEN_CHARACTER, yytext);
{LETTER}({S}({LETTER}|[0-9]))*            add_token(yyextra, TOKEN_NAME, yytext);
\.?[0-9]({S}([eEpP]{S}[-+]|[A-Za-z0-9_.]))* add_token(yyextra, TOKEN_NUMBER, yytext);

"..."|-{S}[->]|"+"{S}"+"|&{S}&|"|"{S}"|"|#{S}# |
("<"{S}"<"|>{S}>|[-+*/%&|^!=<>])({S}=)?   |
[][(){}.,;:?~#]                           add_token(yyextra, TOKEN_PUNCTUATOR, yytext);

"<:"                                      add_plain_token(yyextra, TOKEN_PUNCTUATOR, "[");
":>"                                      add_plain_token(yyextra, TOKEN_PUNCTUATOR, "]");
"<%"                                      add_plain_token(yyextra, TOKEN_PUNCTUATOR, "{");
"%>"                                      add_plain_token(yyextra, TOKEN_PUNCTUATOR, "}");
"%:"                                      add_plain_token(yyextra, TOKEN_PUNCTUATOR, "#");
"%:%:"                                    add_plain_token(yyextra, TOKEN_PUNCTUATOR, "##");

    /* A long line after an unclosed quote is one token, or each `\"` would search it again. */
\"([^"\\\n\0]|\\[^\0\n]|\\\n){60,}        |
'([^'\\\n\0]|\\[^\0\n]|\\\n){60,}         |
.                                         add_token(yyextra, TOKEN_OTHER, yytext);

%%

static void scan_all(Scan *scan, const char *text, size_t length)
{
    scan->next_line = 1;
    scan->at_line_start = true;
    yyscan_t scanner;
    if (yylex_init_extra(scan, &scanner) != 0)
        yy_fatal_error("brcc: error: out of memory", NULL);
    yy_scan_bytes(text, (int)length, scanner);
    yylex(scanner);
    yylex_destroy(scanner);

    advance(scan, "", 0);
    scan->at_line_start = true;
    add_plain_token(scan, TOKEN_END, "");
}

int count_tokens(const char *text, size_t length, TokenVisitor visitor)
{
    Scan scan = {.visitor = visitor};
    scan_all(&scan, text, length);
    return scan.count;
}

TokenList scan_tokens(Arena *arena, const char *text, size_t length, int count)
{
    Token *before = NEW_ARRAY(arena, Token, count + 2);
    before->text = "";
    Scan scan = {.arena = arena, .tokens = {before + 1, 0, count + 1}};
    scan_all(&scan, text, length);
    return scan.tokens;
}
