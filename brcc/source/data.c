#include "source/data.h"

/* Messages show no column within a run, so short ones are packed only once a text has grown large,
 * as one of many small tables does. All in tokens. */
enum { LONG_RUN = 512, SHORT_RUN = 12, LARGE_TEXT = 200000 };

Surveyor start_survey(Arena *arena)
{
    return (Surveyor){.arena = arena, .names = {.arena = arena}};
}

/* The first use of each name in a statement is kept, so declarations and their needs stay visible.
 */
static bool is_repeated(Surveyor *surveyor, const Token *name)
{
    size_t *latest = map_get(&surveyor->names, name->text);
    if (!latest) {
        latest = NEW(surveyor->arena, size_t);
        map_put(&surveyor->names, arena_strndup(surveyor->arena, name->text, strlen(name->text)),
                latest);
    }
    bool is_recent = *latest > surveyor->statement;
    *latest = surveyor->serial;
    return is_recent;
}

/* Any of Brook's forms in an initialiser has a call or an `as`. */
static bool must_be_kept(Surveyor *surveyor, const Token *token, char mark)
{
    if (mark == ';' || (token->starts_line && (token->in_directive || surveyor->in_directive)))
        surveyor->statement = surveyor->serial;
    if (token->kind == TOKEN_NAME)
        return !is_repeated(surveyor, token) || token_is(token, "as");
    return surveyor->statement == surveyor->serial || token->kind == TOKEN_OTHER ||
           (mark == '(' && surveyor->kind == TOKEN_NAME);
}

/* The level's run now reaches to the token before, and takes the place of those within it. */
static void extend_run(Surveyor *surveyor, DataLevel *level)
{
    level->run.count = surveyor->serial - level->first;
    level->run.end = surveyor->end;
    if (level->holds_arguments || level->first <= surveyor->last_kept ||
        level->run.count < (surveyor->survey.count < LARGE_TEXT ? LONG_RUN : SHORT_RUN))
        return;
    Survey *survey = &surveyor->survey;
    while (survey->runs.count > 0 && LIST_LAST(survey->runs).start >= level->run.start)
        survey->runs.count--;
    LIST_ADD(surveyor->arena, survey->runs, level->run);
    survey->count = level->stored_before + 1;
}

static void follow_brackets(Surveyor *surveyor, const Token *token)
{
    surveyor->depth += token_opens(token) - token_closes(token);
    if (surveyor->depth < 0 || surveyor->depth == MAX_DATA_DEPTH) {
        surveyor->depth = 0;
        surveyor->last_kept = surveyor->serial;
    } else if (token_opens(token)) {
        surveyor->levels[surveyor->depth] = (DataLevel){.holds_arguments = token->text[0] != '{'};
    }
}

bool survey_token(Surveyor *surveyor, const Token *token)
{
    char mark = (char)(token->kind == TOKEN_PUNCTUATOR ? token->text[0] : '\0');
    bool joins_string = token->kind == TOKEN_STRING && surveyor->kind == TOKEN_STRING;
    DataLevel *level = &surveyor->levels[surveyor->depth];
    surveyor->serial++;
    if (mark == ',' || joins_string)
        extend_run(surveyor, level);
    bool starts_item = surveyor->mark == ',' || surveyor->mark == '{' || joins_string;
    if (starts_item && level->first <= surveyor->last_kept) {
        level->first = surveyor->serial;
        level->stored_before = surveyor->survey.count;
        level->run.start = token->offset;
    }
    if (must_be_kept(surveyor, token, mark))
        surveyor->last_kept = surveyor->serial;
    if (mark && mark != ',')
        follow_brackets(surveyor, token);

    surveyor->kind = token->kind;
    surveyor->mark = mark;
    surveyor->in_directive = token->in_directive;
    surveyor->end = token->offset + (size_t)token->length;
    return ++surveyor->survey.count <= MAX_TOKENS;
}

static bool visit(void *surveyor, const Token *token)
{
    return survey_token(surveyor, token);
}

Survey survey_text(Arena *arena, const char *text, size_t length)
{
    Surveyor surveyor = start_survey(arena);
    visit_tokens(text, length, (TokenVisitor){&surveyor, NULL, visit});
    return surveyor.survey;
}

const Token *unpack_data(Arena *arena, const Token *data)
{
    Survey whole = {.count = (int)data->data->count};
    TokenList tokens = scan_tokens(arena, data->data->text, (size_t)data->length, whole);
    FOR_EACH (token, tokens) {
        token->line += data->line - 1;
        token->path = data->path;
        token->file = data->file;
    }
    return tokens.items;
}
