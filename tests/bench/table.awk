# Turns one kernel's `kernel label milliseconds rate unit` lines into rows of the table: Brook
# beside each peer. Of a peer's variants, labelled `peer:variant`, only the fastest is shown.

{
    kernel = $1
    unit = $5
    split($2, parts, ":")
    name = parts[1]
    if (!(name in rate) && name != "Brook")
        peers[++peer_count] = name
    if ($4 + 0 > rate[name]) {
        label[name] = $2
        time[name] = $3
        rate[name] = $4 + 0
    }
}

function figures(name) {
    if (name in label)
        return sprintf("%9.3f %9.4g %-9s", time[name], rate[name], unit)
    return sprintf("%9s %9s %-9s", "-", "-", "")
}

END {
    if (NR > 0 && peer_count == 0)
        printf "%-12s %s\n", kernel, figures("Brook")
    for (i = 1; i <= peer_count; i++) {
        name = peers[i]
        ratio = "Brook" in label ? sprintf("%.2f", rate["Brook"] / rate[name]) : "-"
        printf "%-12s %s %-22s %9.3f %6s\n", kernel, figures("Brook"), label[name], time[name], ratio
    }
}
