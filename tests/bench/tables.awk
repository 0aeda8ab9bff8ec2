# Follows results.awk, and prints its tables: as Markdown if `markdown` is set, else as text.

function three_digits(number) {
    return sprintf(number >= 99.95 ? "%.0f" : number >= 9.995 ? "%.1f" : number >= 1 ? "%.2f" : "%.3f",
                   number)
}

function duration(milliseconds) {
    if (milliseconds >= 1)
        return three_digits(milliseconds) " ms"
    if (milliseconds >= 1e-3)
        return three_digits(milliseconds * 1e3) " us"
    return three_digits(milliseconds * 1e6) " ns"
}

function time_of(table, row, name) {
    return (table, row, name) in label ? duration(time[table, row, name]) : "-"
}

function code(text) {
    return markdown ? "`" text "`" : text
}

function print_speed(table, row,    speed, i, peer, share) {
    speed = "-"
    if ((table, row, "Brook") in label)
        speed = three_digits(rate[table, row, "Brook"]) " " unit[table, row]
    if (peer_count[table, row] == 0)
        printf layout, code(row), time_of(table, row, "Brook"), speed, "-", "-", "-"
    for (i = 1; i <= peer_count[table, row]; i++) {
        peer = peer_name[table, row, i]
        share = ratio(table, row, peer)
        printf layout, code(row), time_of(table, row, "Brook"), speed,
            markdown ? peer : label[table, row, peer], time_of(table, row, peer),
            share ? sprintf("%.2f", share) : "-"
    }
}

function print_cost(table, row,    cost, least) {
    cost = three_digits(figure[table, row] + 0) " " unit[table, row]
    least = needed[table, row] + 0
    if (least)
        printf layout, code(row), cost, three_digits(least) " " unit[table, row],
            sprintf("%.2f", figure[table, row] / least)
    else
        printf layout, code(row), cost, "-", "-"
}

# Without a row, the names of the columns.
function print_times(table, row,    cell, i, column, rule) {
    cell = markdown ? " %s |" : " %11s"
    printf (markdown ? "| %s |" : "%-20s") cell, row ? code(row) : "row", row ? size[table, row] : "size"
    for (i = 1; i <= column_count[table]; i++) {
        column = column_name[table, i]
        printf cell, row ? time_of(table, row, column) : column
        rule = rule "--:|"
    }
    print markdown && !row ? "\n|---|--:|" rule : ""
}

function print_heading(table) {
    printf markdown ? "\n### %s\n\n" : "\n%s\n", title[table]
    if (kind[table] == "times")
        return print_times(table)
    if (kind[table] == "cost") {
        layout = markdown ? "| %s | %s | %s | %s |\n" : "%-18s %10s %10s %6s\n"
        printf layout, "row", "Brook", "needed", "ratio"
    } else {
        layout = markdown ? "| %s | %s | %s | %s | %s | %s |\n" : "%-12s %9s %15s  %-22s %9s %6s\n"
        printf layout, "row", "Brook", "rate", "peer", "peer time", "ratio"
    }
    if (markdown)
        print kind[table] == "cost" ? "|---|--:|--:|--:|" : "|---|--:|--:|---|--:|--:|"
}

function print_mean(table,    mean) {
    if ((mean = mean_ratio(table)))
        printf "%sGeometric mean of %d ratios: %.2f\n", markdown ? "\n" : "", rows_in_mean, mean
}

END {
    for (table = 1; table <= tables; table++) {
        for (r = 1; r <= row_count[table]; r++) {
            if (r == 1)
                print_heading(table)
            if (kind[table] == "cost")
                print_cost(table, row_name[table, r])
            else if (kind[table] == "times")
                print_times(table, row_name[table, r])
            else
                print_speed(table, row_name[table, r])
        }
        if (kind[table] == "suite")
            print_mean(table)
    }
}
