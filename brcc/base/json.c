#include "base/json.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* The bytes of the character at `text`, or 0 if they are not UTF-8. */
static int character_length(const unsigned char *text)
{
    static const unsigned least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    if (*text < 0x80)
        return 1;
    if (*text < 0xc0 || *text >= 0xf8)
        return 0;
    int length = 2 + (*text >= 0xe0) + (*text >= 0xf0);
    unsigned code = *text & 0x7fU >> length;
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3fU);
    }
    bool is_surrogate = code >= 0xd800 && code < 0xe000;
    return code >= least[length] && code <= 0x10ffff && !is_surrogate ? length : 0;
}

JsonCharacter json_escape_next(const char **string, Strays strays)
{
    const unsigned char *text = (const unsigned char *)*string;
    int length = character_length(text);
    *string += length ? length : 1;
    if (length == 0 && strays == STRAYS_REPLACED)
        return (JsonCharacter){"\\ufffd"};
    JsonCharacter escaped = {""};
    if (*text < ' ' || *text == '"' || *text == '\\')
        snprintf(escaped.bytes, sizeof escaped.bytes, "\\u%04x", *text);
    else
        memcpy(escaped.bytes, text, length ? (size_t)length : 1);
    return escaped;
}
