# Reads what `cc -E -dD` prints, and lists the names that files matching the pattern `files` declare
# or define, with their C++ scopes. Members that are not public and all of brook::detail are left out.

/^# [0-9]+ "/ { is_listed = $0 ~ files; next }
!is_listed { next }
/^#define / { sub(/\(.*/, "", $2); macros[$2]; next }
/^#undef / { delete macros[$2]; next }
/^#/ { next }

{
    gsub(/"([^"\\]|\\.)*"/, "")
    while (match($0, /[A-Za-z0-9_]+|::|<=|[^ \t]/)) {
        token_end = RSTART + RLENGTH
        take(substr($0, RSTART, RLENGTH))
        $0 = substr($0, token_end)
    }
}

END {
    for (name in macros)
        print name
}

function declare() {
    if (name != "" && name != kind && !is_hidden[depth] && scope[depth] name !~ /^brook::detail/)
        print scope[depth] name
}

function end_declarator() {
    name = kind = ""
    is_named = is_function = 0
}

# Passes over all up to the bracket that matches this one.
function skip(opening, closing) {
    skipped_opening = opening
    skipped_closing = closing
    skipped_depth = 1
}

function open_scope() {
    declare()
    depth++
    is_hidden[depth] = is_hidden[depth - 1] || kind == "class"
    scope[depth] = scope[depth - 1] (kind == "enum" || kind == "" ? "" : name "::")
    end_declarator()
}

function take(token) {
    if (skipped_depth) {
        skipped_depth += (token == skipped_opening) - (token == skipped_closing)
    } else if (token == "(") {
        skip("(", ")")
        if (name == "__attribute__")
            name = earlier_name
        else
            is_function = is_named = 1
        if (match($0, /^ *\(\*[a-z_]+/)) # a pointer to a function
            name = substr($0, index($0, "*") + 1, RLENGTH - index($0, "*"))
    } else if (token == "<") {
        skip("<", ">")
    } else if (token == "[") {
        skip("[", "]")
    } else if (token == "{" && (is_function || (is_named && !kind))) {
        declare()
        end_declarator()
        skip("{", "}")
    } else if (token == "{") {
        if (name == "extern")
            name = ""
        open_scope()
    } else if (token == ":" && name ~ /^(public|protected|private)$/) {
        is_hidden[depth] = is_hidden[depth - 1] || name != "public"
        end_declarator()
    } else if (token == ":" || token == "=") {
        is_named = 1
    } else if (token == ";" || token == "}" || (token == "," && !is_function)) {
        declare()
        end_declarator()
        depth -= token == "}"
    } else if (token ~ /^[A-Za-z_]/ && !is_named) {
        if (token ~ /^(namespace|class|struct|union|enum)$/)
            kind = token
        earlier_name = name
        name = token
    }
}
