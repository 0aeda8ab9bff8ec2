# Follows results.awk, and draws its speed tables as SVG: one bar for each ratio, on a logarithmic
# axis where the peer stands at 1.

function escaped(text) {
    gsub(/&/, "\\&amp;", text)
    gsub(/</, "\\&lt;", text)
    return text
}

function draw(element) {
    drawing = drawing element "\n"
}

function draw_text(x, y, style, text) {
    draw(sprintf("<text x=\"%.0f\" y=\"%d\" class=\"%s\">%s</text>", x, y, style, escaped(text)))
}

function x_of(share) {
    share = share < LEAST ? LEAST : share > MOST ? MOST : share
    return LEFT + (RIGHT - LEFT) * log(share / LEAST) / log(MOST / LEAST)
}

function draw_bar(row, peer, share,    from, to) {
    from = x_of(share < 1 ? share : 1)
    to = x_of(share < 1 ? 1 : share)
    draw_text(MARGIN, y + 13, "row", row)
    draw_text(LEFT - MARGIN, y + 13, "peer", peer)
    draw(sprintf("<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"12\" class=\"%s\"/>", from,
                 y + 3, to - from, share < 1 ? "slower" : "faster"))
    draw_text(to + 5, y + 13, "figure", sprintf("%.2f", share))
    y += LINE
}

function draw_table(table,    top, r, row, i, peer, tick) {
    y += 2 * LINE
    draw_text(MARGIN, y - 8, "title", title[table])
    top = y
    for (r = 1; r <= row_count[table]; r++) {
        row = row_name[table, r]
        for (i = 1; i <= peer_count[table, row]; i++) {
            peer = peer_name[table, row, i]
            if (ratio(table, row, peer))
                draw_bar(row, peer, ratio(table, row, peer))
        }
    }
    if (kind[table] == "suite" && mean_ratio(table))
        draw_bar("geometric mean", "", mean_ratio(table))
    for (tick = LEAST; tick <= MOST; tick *= 2) {
        draw(sprintf("<path d=\"M%.1f %dV%d\" class=\"%s\"/>", x_of(tick), top, y,
                     tick == 1 ? "par" : "grid"))
        draw_text(x_of(tick), y + 14, "tick", tick)
    }
    y += LINE
}

END {
    WIDTH = 720; MARGIN = 12; LEFT = 220; RIGHT = 665; LINE = 18; LEAST = 0.25; MOST = 16
    y = LINE + 4
    draw_text(MARGIN, y, "row", "Brook's speed as a multiple of each peer's")
    for (table = 1; table <= tables; table++)
        if (kind[table] == "speed" || kind[table] == "suite")
            draw_table(table)
    printf "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\">\n", WIDTH, y + 8
    print "<style>"
    print "text { font: 12px sans-serif; fill: #222 } .title { font-weight: bold }"
    print ".peer { text-anchor: end; fill: #666 } .tick { text-anchor: middle; fill: #666 }"
    print ".faster { fill: #2b6cb0 } .slower { fill: #dd8a2e }"
    print ".par { stroke: #222 } .grid { stroke: #222; stroke-opacity: 0.12 }"
    print "</style>"
    print "<rect width=\"100%\" height=\"100%\" fill=\"white\"/>"
    print drawing "</svg>"
}
