/* C's preprocessing tokens. A token's text is its plain spelling, without splices, digraphs or the
 * quotes that separate digits. */

%option reentrant noyywrap nodefault noinput nounput never-interactive 8bit warn
%option extra-type="struct Scan *"

%{
#include "source/scanner.h"

typedef struct Scan {
    const char *text;
    size_t length;
    size_t start, end;     /* of the latest match */
    size_t raw_string_end; /* of the one that is being passed over */
    int line, next_line;
    bool at_line_start, in_directive, is_stopped;

    /* Where tokens are stored. */
    Arena *arena;
    TokenList tokens;

    /* Where they are only visited. */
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
    if (scan->visitor.directive)
        follow_directive(scan, token);
    if (scan->visitor.token && kind != TOKEN_END)
        scan->is_stopped = !scan->visitor.token(scan->visitor.context, &token);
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

static void add_number(Scan *scan, char *text)
{
    char *end = text;
    for (const char *at = text; *at; at++)
        if (*at != '\'')
            *end++ = *at;
    *end = '\0';
    add_token(scan, TOKEN_NUMBER, text);
}

/* Takes the opening of GNU's R"tag(...)tag", which is the token's text. No pattern can match a tag
 * twice, so its end is looked up. Like the compiler, this gives an unclosed one the rest. */
static void add_raw_string(Scan *scan, const char *opening)
{
    char closing[20];
    const char *tag = strchr(opening, '"') + 1;
    size_t length = (size_t)snprintf(closing, sizeof closing, ")%.*s\"", (int)strlen(tag) - 1, tag);
    size_t opened = scan->end;
    const char *found = memmem(scan->text + opened, scan->length - opened, closing, length);
    scan->raw_string_end = scan->end = found ? (size_t)(found - scan->text) + length : scan->length;
    add_plain_token(scan, TOKEN_STRING, opening);
    scan->end = opened;
}

#define YY_USER_ACTION                                                                             \
    if (yyextra->is_stopped)                                                                       \
        return 0;                                                                                  \
    advance(yyextra, yytext, (size_t)yyleng);
%}

%x COMMENT RAW_STRING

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

{PREFIX}R\"[^ ()\\\t\v\f\n\0]{0,16}"("     add_raw_string(yyextra, yytext); BEGIN(RAW_STRING);
<RAW_STRING>[^"]+                         ;
<RAW_STRING>\"                            if (yyextra->end == yyextra->raw_string_end) BEGIN(INITIAL);

{PREFIX}\"{STRING}*\"                     add_token(yyextra, TOKEN_STRING, yytext);
{PREFIX}'{CHAR}+'                         add_token(yyextra, TOKEN_CHARACTER, yytext);
{LETTER}({S}({LETTER}|[0-9]))*            add_token(yyextra, TOKEN_NAME, yytext);
\.?[0-9]({S}([eEpP]{S}[-+]|[A-Za-z0-9_.]))* add_token(yyextra, TOKEN_NUMBER, yytext);
\.?[0-9]({S}([eEpP]{S}[-+]|[A-Za-z0-9_.]|'[A-Za-z0-9_]))* add_number(yyextra, yytext);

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

static void scan_up_to(Scan *scan, size_t end)
{
    yyscan_t scanner;
    if (yylex_init_extra(scan, &scanner) != 0)
        yy_fatal_error("brcc: error: out of memory", NULL);
    yy_scan_bytes(scan->text + scan->end, (int)(end - scan->end), scanner);
    yylex(scanner);
    yylex_destroy(scanner);
}

static void scan_all(Scan *scan, Survey survey)
{
    scan->next_line = 1;
    scan->at_line_start = true;
    FOR_EACH (run, survey.runs) {
        scan_up_to(scan, run->start);
        run->text = scan->text + run->start;
        advance(scan, run->text, run->end - run->start);
        add_plain_token(scan, TOKEN_DATA, "<data>");
        LIST_LAST(scan->tokens).data = run;
    }
    scan_up_to(scan, scan->length);

    advance(scan, "", 0);
    scan->at_line_start = true;
    add_plain_token(scan, TOKEN_END, "");
}

void visit_tokens(const char *text, size_t length, TokenVisitor visitor)
{
    scan_all(&(Scan){.text = text, .length = length, .visitor = visitor}, (Survey){0});
}

TokenList scan_tokens(Arena *arena, const char *text, size_t length, Survey survey)
{
    Token *before = NEW_ARRAY(arena, Token, survey.count + 2);
    before->text = "";
    Scan scan = {.text = text,
                 .length = length,
                 .arena = arena,
                 .tokens = {before + 1, 0, survey.count + 1}};
    scan_all(&scan, survey);
    return scan.tokens;
}
