/* Escapes the strings of JSON. It allocates nothing, so the runtime can use it too. */
#ifndef BRCC_BASE_JSON_H
#define BRCC_BASE_JSON_H

/* What becomes of a byte that is not UTF-8. JSON forbids it, but a path may need it. */
typedef enum Strays { STRAYS_REPLACED, STRAYS_KEPT } Strays;

typedef struct JsonCharacter {
    char bytes[sizeof "\\u0000"];
} JsonCharacter;

/* Moves past one character of the string, and gives it as it stands between quotes. */
JsonCharacter json_escape_next(const char **string, Strays strays);

#endif
