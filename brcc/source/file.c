#include "source/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CONTROL_Z = 0x1A };

bool read_descriptor(int descriptor, size_t most, Text *text)
{
    char block[1 << 16];
    while (text->length <= most) {
        ssize_t count = read(descriptor, block, sizeof block);
        if (count > 0)
            text_add_bytes(text, block, (size_t)count);
        else if (count == 0 || errno != EINTR)
            return count == 0;
    }
    errno = EFBIG;
    return false;
}

size_t size_of_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
}

bool read_file(const char *path, size_t most, Text *text)
{
    size_t size = size_of_file(path);
    if (size > most) {
        errno = EFBIG;
        return false;
    }
    text_reserve(text, size);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool was_read = read_descriptor(descriptor, most, text);
    int reason = errno;
    close(descriptor);
    errno = reason;
    return was_read;
}

static bool is_utf16(const char *bytes, size_t length)
{
    if (length < 2)
        return false;
    bool has_mark = memcmp(bytes, "\xFF\xFE", 2) == 0 || memcmp(bytes, "\xFE\xFF", 2) == 0;
    return has_mark || (bytes[0] == '\0') != (bytes[1] == '\0');
}

/* The clean text takes the place of the saved one. */
static void set_clean_text(SourceFile *file, Text *saved)
{
    text_reserve(saved, 1);
    char *bytes = saved->bytes;
    size_t length = saved->length;
    size_t start = strncmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    for (size_t end = length; end > start && strchr("\r\n\x1A", bytes[end - 1]); end--) {
        if (bytes[end - 1] == CONTROL_Z) {
            length = end - 1;
            file->had_control_z = true;
        }
    }

    size_t size = 0;
    for (size_t i = start; i < length; i++) {
        if (bytes[i] != '\r')
            bytes[size++] = bytes[i];
        else if (bytes[i + 1] != '\n')
            bytes[size++] = '\n';
    }
    if (size == 0 || bytes[size - 1] != '\n')
        bytes[size++] = '\n';
    bytes[size] = '\0';
    file->text = bytes;
    file->length = size;
}

bool source_file_read(Arena *arena, Diagnostics *diagnostics, SourceFile *file)
{
    Text saved = {.arena = arena};
    if (!read_file(file->path, MAX_SOURCE_BYTES, &saved))
        return errno == EFBIG
                   ? refuse_file(diagnostics, "'%s' is too large: the most is %d MiB", file->path,
                                 MAX_SOURCE_BYTES >> 20)
                   : refuse_file(diagnostics, "cannot read '%s': %s", file->path, strerror(errno));
    const char *bytes = text_string(&saved);
    if (is_utf16(bytes, saved.length))
        return refuse_file(diagnostics, "'%s' is saved as UTF-16; save it as UTF-8", file->path);
    if (strlen(bytes) != saved.length)
        return refuse_file(diagnostics, "'%s' holds a null byte, so it is not a text file",
                           file->path);
    set_clean_text(file, &saved);
    file->is_generated = strncmp(file->text, GENERATED_MARK, strlen(GENERATED_MARK)) == 0;
    file->survey = survey_text(arena, file->text, file->length);
    return file->survey.count <= MAX_TOKENS ||
           refuse_file(diagnostics, "'%s' is too large: the most is %d tokens", file->path,
                       MAX_TOKENS);
}

void source_file_scan(Arena *arena, SourceFile *file)
{
    file->tokens = scan_tokens(arena, file->text, file->length, file->survey);
    FOR_EACH (token, file->tokens) {
        token->path = file->path;
        token->file = file;
        token->written = (TokenRange){token, token};
    }
}

Token *first_token_from_line(const SourceFile *file, int line)
{
    int low = 0, high = file->tokens.count - 1;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (file->tokens.items[middle].line < line)
            low = middle + 1;
        else
            high = middle;
    }
    return &file->tokens.items[low];
}

size_t token_end_offset(const Token *token)
{
    return token->offset + (size_t)token->length;
}

int splices_in(const SourceFile *file, const Token *token)
{
    int count = 0;
    for (size_t i = token->offset; i < token_end_offset(token); i++)
        count += file->text[i] == '\n';
    return count;
}

const Token *last_token_of_line(const Token *token)
{
    while (!token[1].starts_line)
        token++;
    return token;
}

bool starts_directive(const Token *token, const char *names)
{
    return token->in_directive && token->starts_line && !token[1].starts_line &&
           token_is_one_of(token + 1, names);
}

void add_token_text(Text *text, const Token *token)
{
    if (token->data)
        text_add_bytes(text, token->data->text, (size_t)token->length);
    else
        text_add(text, token->text);
}

void add_line_directive(Text *text, int line, const char *path)
{
    if (text->length > 0 && text->bytes[text->length - 1] != '\n')
        text_add(text, "\n");
    text_format(text, "#line %d ", line);
    text_add_quoted(text, path, strlen(path));
    text_add(text, "\n");
}
