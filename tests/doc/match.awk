# awk -f match.awk SHOWN REAL: succeeds if the lines shown are the real ones. A line of "..." stands
# for any lines. With -v is_excerpt=1, SHOWN may be any part of REAL. What matches $VARIES is left out
# of both texts, and then neither the spacing nor the order of the lines counts.

function add(lines, text,    at) {
    at = ++lines[0]
    for (; varies != "" && at > 1 && lines[at - 1] > text; at--)
        lines[at] = lines[at - 1]
    lines[at] = text
}

function is_same(shown_line, real_line) {
    return shown_line == real_line || is_excerpt && shown_line != "" && index(real_line, shown_line)
}

function matches(s, r) {
    for (; s <= shown[0] && shown[s] !~ /^ *\.\.\.$/; s++)
        if (r > real[0] || !is_same(shown[s], real[r++]))
            return 0
    return s > shown[0] ? is_excerpt || r > real[0] : matches_later(s + 1, r)
}

function matches_later(s, r) {
    for (; r <= real[0] + 1; r++)
        if (matches(s, r))
            return 1
    return 0
}

BEGIN {
    varies = ENVIRON["VARIES"]
    shown[0] = real[0] = 0
}

{ sub(/ +$/, "") }

varies != "" {
    gsub(varies, "")
    if (NF == 0)
        next
    $1 = $1
}

FILENAME == ARGV[1] { add(shown, $0 ""); next }
{ add(real, $0 "") }

END { exit !(is_excerpt ? matches_later(1, 1) : matches(1, 1)) }
