# Reads the results that `run` saves; tables.awk or chart.awk then prints them. A table opens with
# `table KIND TITLE`, and its lines depend on the kind:
#
#     speed, suite, scaling    row label milliseconds rate unit
#     cost                     row figure unit [needed]
#     times                    row size milliseconds column
#
# A suite is a table of speeds that ends with their mean.
# Brook's label is `Brook`. Of a peer's variants, labelled `peer:variant`, the fastest counts.

$1 == "table" {
    kind[++tables] = $2
    sub(/^table [a-z]* /, "")
    title[tables] = $0
    next
}

!((tables, $1) in peer_count) {
    row_name[tables, ++row_count[tables]] = $1
    peer_count[tables, $1] = 0
}

kind[tables] == "times" {
    column = $4 (NF > 4 ? " " $5 : "")
    if (!((tables, column) in has_column))
        column_name[tables, ++column_count[tables]] = column
    has_column[tables, column] = label[tables, $1, column] = column
    size[tables, $1] = $2
    time[tables, $1, column] = $3 + 0
    next
}

kind[tables] == "cost" {
    figure[tables, $1] = $2
    unit[tables, $1] = $3
    needed[tables, $1] = $4
    next
}

{
    name = $2
    sub(/:.*/, "", name)
    if (name != "Brook" && !((tables, $1, name) in rate))
        peer_name[tables, $1, ++peer_count[tables, $1]] = name
    if ($4 + 0 > rate[tables, $1, name]) {
        label[tables, $1, name] = $2
        time[tables, $1, name] = $3 + 0
        rate[tables, $1, name] = $4 + 0
        unit[tables, $1] = $5
    }
}

# Brook's rate over the peer's, or 0 if either has none.
function ratio(table, row, peer) {
    if (!((table, row, "Brook") in label) || !((table, row, peer) in label))
        return 0
    return rate[table, row, "Brook"] / rate[table, row, peer]
}

# The geometric mean of the ratios to each row's fastest peer, or 0 if there are none. Sets
# `rows_in_mean`.
function mean_ratio(table,    r, row, i, share, least, logarithms) {
    rows_in_mean = 0
    for (r = 1; r <= row_count[table]; r++) {
        row = row_name[table, r]
        least = 0
        for (i = 1; i <= peer_count[table, row]; i++) {
            share = ratio(table, row, peer_name[table, row, i])
            if (!least || share < least)
                least = share
        }
        if (least) {
            logarithms += log(least)
            rows_in_mean++
        }
    }
    return rows_in_mean ? exp(logarithms / rows_in_mean) : 0
}
