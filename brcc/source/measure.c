#include "source/measure.h"

#include "source/cpp.h"
#include "source/diagnostics.h"

/* Only kernels are parsed and lowered, so their tokens cost several times what the host's do. */
enum { MAX_KERNEL_TOKENS = 400000 };

typedef struct Size {
    const char *output;
    bool has_failed;

    /* The user's files together. A header counts each time that it is entered. */
    size_t bytes;
    int tokens;

    int kernel_tokens;
    int brace_depth;
    int missing_names; /* before what may be a kernel is one */
    bool follows_void, in_kernel;
} Size;

static void measure_header(void *context, const Directive *marker)
{
    Size *size = context;
    if (marker->count != 4 || marker->name.kind != TOKEN_NUMBER ||
        marker->operand.kind != TOKEN_STRING || !token_is(&marker->last, "1") || size->has_failed ||
        size->bytes > MAX_SOURCE_BYTES || size->tokens > MAX_TOKENS)
        return;
    Arena *arena = arena_new();
    const char *quoted =
        arena_strndup(arena, size->output + marker->operand.offset, (size_t)marker->operand.length);
    SourceFile header = {.path = path_in_line_marker(arena, quoted)};
    size->has_failed = is_real_path(header.path) && !source_file_read(arena, &header);
    size->bytes += header.length;
    size->tokens += header.token_count;
    arena_free(arena);
}

/* A kernel starts `kernel TYPE NAME` or `void kernel NAME`, as a host type of that name does not.
 */
static bool starts_kernel(Size *size, const Token *token)
{
    bool is_name = token->kind == TOKEN_NAME, starts = is_name && size->missing_names == 1;
    if (is_kernel_word(token))
        size->missing_names = size->follows_void ? 1 : 2;
    else
        size->missing_names = is_name && size->missing_names == 2;
    size->follows_void = token_is(token, "void");
    return starts;
}

static void measure_kernels(void *context, const Token *token)
{
    Size *size = context;
    const char *mark = token->kind == TOKEN_PUNCTUATOR ? token->text : "";
    size->brace_depth += (*mark == '{') - (*mark == '}' && size->brace_depth > 0);
    if (size->brace_depth == 0)
        size->in_kernel =
            starts_kernel(size, token) || (size->in_kernel && *mark != ';' && *mark != '}');
    size->kernel_tokens += size->in_kernel;
}

int measure_preprocessed(const SourceFile *file, const Text *output)
{
    Size size = {.output = text_string(output),
                 .bytes = file->length - (file->length > 0), /* it may have gained a last newline */
                 .tokens = file->token_count};
    int count = count_tokens(size.output, output->length,
                             (TokenVisitor){&size, measure_header, measure_kernels});
    if (size.bytes > MAX_SOURCE_BYTES)
        complain_of_size(file->path, MAX_SOURCE_BYTES >> 20, "MiB");
    else if (count > MAX_TOKENS || size.tokens > MAX_TOKENS)
        complain_of_size(file->path, MAX_TOKENS, "tokens");
    else if (size.kernel_tokens > MAX_KERNEL_TOKENS)
        complain("the kernels of '%s' are too large: the most for one file is %d tokens",
                 file->path, MAX_KERNEL_TOKENS);
    else if (!size.has_failed)
        return count;
    return -1;
}
