# awk -f page.awk TEMPLATE writes a man page. In the template, a line `.\" include PAGE HEADING`
# stands for that section of the manual, and @NAME@ for a variable of the environment.

function replace(text, old, new,    result, at) {
    for (result = ""; at = index(text, old); text = substr(text, at + length(old)))
        result = result substr(text, 1, at - 1) new
    return result text
}

# Text that a reader may copy, and that roff must not set in better type.
function literal(text) {
    text = replace(replace(text, "\\", "\\e"), "-", "\\-")
    return replace(replace(replace(text, "'", "\\(aq"), "^", "\\(ha"), "~", "\\(ti")
}

function link(words, target) {
    sub(/#.*/, "", target)
    if (target == "")
        return inline(words)
    return words == target ? "\\fI" target "\\fR" : inline(words) " (\\fI" target "\\fR)"
}

function markup(span,    middle) {
    if (span ~ /^`/)
        return "\\fB" literal(substr(span, 2, length(span) - 2)) "\\fR"
    if (span ~ /^\*/)
        return "\\fI" replace(span, "*", "") "\\fR"
    middle = index(span, "](")
    return link(substr(span, 2, middle - 2), substr(span, middle + 2, length(span) - middle - 2))
}

function inline(text,    result, span) {
    for (result = ""; match(text, /`[^`]+`|\*+[a-z][^*]*\*+|\[[^]]+\]\([^)]+\)/); ) {
        result = result substr(text, 1, RSTART - 1)
        span = substr(text, RSTART, RLENGTH)
        text = substr(text, RSTART + RLENGTH)
        result = result markup(span)
    }
    return replace(result text, "^", "\\(ha")
}

function print_line(text) {
    print (text ~ /^[.']/ ? "\\&" : "") text
}

function print_filled(text,    words, count, i, line) {
    count = split(inline(text), words, " ")
    for (i = 1; i <= count; i++) {
        if (line != "" && length(line words[i]) >= 76) {
            print_line(line)
            line = ""
        }
        line = line (line == "" ? "" : " ") words[i]
    }
    if (line != "")
        print_line(line)
}

function end_paragraph() {
    print_filled(paragraph)
    paragraph = ""
    if (state == "grid")
        print ".TE"
    state = ""
}

function begin_paragraph(new_state) {
    if (!follows_heading)
        print ".PP"
    follows_heading = 0
    state = new_state
}

# A table of terms and their meanings becomes a list, and any other a grid.
function table_head(cells, count,    i, format) {
    if (count == 2 && cells[1] ~ /^[a-z]+$/) {
        state = "terms"
        return
    }
    begin_paragraph("grid")
    for (i = 1; i <= count; i++)
        format = format " lx"
    print ".TS\nallbox;\n" replace(format, "l", "li") "\n" format "."
    grid_row(cells, count)
}

function grid_row(cells, count,    i) {
    for (i = 1; i <= count; i++) {
        print (i > 1 ? "T}\t" : "") "T{"
        print_filled(cells[i])
    }
    print "T}"
}

function table_row(row,    cells, count) {
    count = split(substr(row, 2, length(row) - 2), cells, "|")
    gsub(/^ +| +$/, "", cells[1])
    if (state == "")
        table_head(cells, count)
    else if (state == "grid")
        grid_row(cells, count)
    else {
        print ".TP"
        print_line(inline(cells[1]))
        print_filled(cells[2])
    }
}

function convert(line) {
    if (line ~ /^```/ && state == "example") {
        print ".EE\n.RE"
        state = ""
    } else if (state == "example")
        print_line(literal(line))
    else if (line ~ /^```/) {
        begin_paragraph("example")
        print ".RS 4\n.EX"
    } else if (line == "")
        end_paragraph()
    else if (line ~ /^### /) {
        print ".SS " substr(line, 5)
        follows_heading = 1
    } else if (line ~ /^\| /) {
        table_row(line)
        follows_heading = 0
    } else if (line ~ /^- /) {
        end_paragraph()
        print ".IP \\(bu 2"
        state = "text"
        paragraph = substr(line, 3)
        follows_heading = 0
    } else if (line !~ /^(<!--|\|-)/) {
        if (state == "")
            begin_paragraph("text")
        paragraph = paragraph " " line
    }
}

function include(path, heading,    line, is_inside, was_found) {
    print ".SH " toupper(heading)
    follows_heading = 1
    while ((getline line <path) > 0)
        if (line ~ /^## /)
            was_found += is_inside = line == "## " heading
        else if (is_inside)
            convert(line)
    close(path)
    end_paragraph()
    if (!was_found) {
        print FILENAME ":" FNR ": error: " path " has no section '" heading "'" | "cat >&2"
        exit 1
    }
}

/^\.\\" include / {
    folder = FILENAME
    sub(/[^\/]*$/, "", folder)
    include(folder "../" $3, substr($0, index($0, $4)))
    next
}

{
    while (match($0, /@[a-z]+@/)) {
        name = substr($0, RSTART + 1, RLENGTH - 2)
        $0 = replace($0, "@" name "@", literal(ENVIRON[name]))
    }
    print
}
