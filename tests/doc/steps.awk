# Turns a Markdown page into calls of the functions in `run`, and leaves the text of each
# block, or of each command's output, in the file .shown/LINE. doc/testing.md has the convention.

function quoted(text) {
    gsub(/'/, "'\"'\"'", text)
    return "'" text "'"
}

function step(line, action, first, second) {
    print "line=" line "; " action " " quoted(first) " " quoted(second)
}

function refuse(line, reason) {
    print FILENAME ":" line ": error: " reason | "cat >&2"
    has_failed = 1
}

function open_text() {
    close(text)
    text = ".shown/" NR
    printf "" >text
}

function end_command() {
    if (command != "")
        step(command_line, language == "sh" ? "run_command" : "run_and_compare", command, note["varies"])
    command = ""
}

function begin_command(words) {
    end_command()
    open_text()
    command = words
    command_line = NR
}

function read_command_line() {
    if (command ~ /\\$/)
        command = command "\n" $0
    else if (language == "sh" && NF > 0)
        begin_command($0)
    else if (language == "console" && /^\$ /)
        begin_command(substr($0, 3))
    else if (language == "console" && command == "")
        refuse(NR, "a console block starts with '$ '")
    else if (/^\(gdb\) /) {
        print substr($0, 7) >(text ".typed")
        print "..." >text
    } else
        print >text
}

function holds_commands() {
    return language ~ /^(sh|console)$/ && !("file" in note || "quotes" in note || "not run" in note)
}

function end_block(    key) {
    if (holds_commands())
        end_command()
    else if ("not run" in note)
        step(opened, "leave_out", note["not run"])
    else if ("quotes" in note)
        step(opened, "expect_quote", note["quotes"], note["varies"])
    else if ("file" in note)
        step(opened, "save", note["file"])
    else if (language ~ /^(c|cpp|python)$/)
        step(opened, "run_" language)
    else if (language != "text")
        refuse(opened, "nothing tests this block; see doc/testing.md")
    opened = 0
    for (key in note)
        delete note[key]
}

{ follows_blank = NR == 1 || was_blank; was_blank = NF == 0 }

# A block in a list item is indented with it.
opened { $0 = substr($0, margin) }
opened && /^``` *$/ { end_block(); next }
opened && holds_commands() { read_command_line(); next }
opened && NR == opened + 1 && /^(\/\*|#) [-A-Za-z0-9_]+\.[a-z]+( \*\/)?$/ { note["file"] = $2 }
opened { print >text; next }

/^ *```/ {
    margin = index($0, "`")
    language = substr($0, margin + 3)
    opened = NR
    open_text()
    next
}

/^ *<!-- (file|quotes|varies|not run): .+ -->$/ {
    sub(/^ *<!-- /, "")
    sub(/ -->$/, "")
    note[substr($0, 1, index($0, ":") - 1)] = substr($0, index($0, ":") + 2)
    next
}

/^ *<!--/ { refuse(NR, "this is none of the comments in doc/testing.md") }
/^ *~~~/ || follows_blank && /^(    |\t)/ { refuse(NR, "fence this block with ``` and a language") }

NF > 0 {
    for (key in note) {
        refuse(NR, "no block follows the comment '" key "'")
        delete note[key]
    }
}

END {
    if (opened)
        refuse(opened, "this block has no end")
    exit has_failed
}
