#include "source/measure.h"

#include "source/cpp.h"

/* Only kernels are parsed and lowered, so their tokens cost several times what the host's do. */
enum { MAX_KERNEL_TOKENS = 400000 };

typedef struct Size {
    Surveyor surveyor;
    int kernel_tokens;
    int brace_depth;
    int missing_names; /* before what may be a kernel is one */
    bool follows_void, in_kernel;
} Size;

/* A kernel starts `kernel TYPE NAME` or `void kernel NAME`, as a host type of that name does not.
 */
static bool starts_kernel(Size *size, const Token *token)
{
    bool is_name = token->kind == TOKEN_NAME, starts = is_name && size->missing_names == 1;
    if (is_name && is_kernel_word(token))
        size->missing_names = size->follows_void ? 1 : 2;
    else
        size->missing_names = is_name && size->missing_names == 2;
    size->follows_void = is_name && token_is(token, "void");
    return starts;
}

static void measure_kernels(Size *size, const Token *token)
{
    const char *mark = token->kind == TOKEN_PUNCTUATOR ? token->text : "";
    size->brace_depth += (*mark == '{') - (*mark == '}' && size->brace_depth > 0);
    if (size->brace_depth == 0)
        size->in_kernel =
            starts_kernel(size, token) || (size->in_kernel && *mark != ';' && *mark != '}');
    size->kernel_tokens += size->in_kernel;
}

static bool measure_token(void *context, const Token *token)
{
    Size *size = context;
    if (!token->in_directive)
        measure_kernels(size, token);
    return survey_token(&size->surveyor, token) && size->kernel_tokens <= MAX_KERNEL_TOKENS;
}

bool measure_preprocessed(Diagnostics *diagnostics, const SourceFile *file, const Text *output,
                          Survey *survey)
{
    Size size = {.surveyor = start_survey(output->arena)};
    visit_tokens(text_string(output), output->length, (TokenVisitor){&size, NULL, measure_token});
    *survey = size.surveyor.survey;
    if (survey->count > MAX_TOKENS)
        return refuse_for_size(diagnostics, file->path, MAX_TOKENS, "tokens");
    return size.kernel_tokens <= MAX_KERNEL_TOKENS ||
           refuse_file(diagnostics,
                       "the kernels of '%s' are too large: the most for one file is %d tokens",
                       file->path, MAX_KERNEL_TOKENS);
}

/* A header is entered by the line `# 1 "PATH" 1`, perhaps with more flags. */
size_t bytes_of_headers(const Text *output)
{
    size_t bytes = 0;
    for (const char *at = text_string(output); (at = strstr(at, "\n# 1 \""));) {
        const char *open = strchr(at, '"');
        at = strchrnul(open, '\n');
        const char *close = memrchr(open, '"', (size_t)(at - open));
        if (close == open || close[-1] == '\\' || strncmp(close, "\" 1", 3) != 0)
            continue;
        const char *quoted = arena_strndup(output->arena, open, (size_t)(close + 1 - open));
        bytes += size_of_file(path_in_line_marker(output->arena, quoted));
    }
    return bytes;
}
