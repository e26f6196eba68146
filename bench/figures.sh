# shellcheck shell=bash
# Sums up the numbers on standard input, one to a line.

# An awk function for the sorted array `all`. It goes by the two nearest numbers, so an even count has a median too.
quantile='function at(share,  place, low) {
  place = share * (NR - 1) + 1; low = int(place)
  return all[low] + (place - low) * (all[low + 1] - all[low])
}'

median() { sort -g | awk "$quantile"' { all[NR] = $1 } END { print at(0.5) }'; }

# spread TITLE
spread() {
  sort -g | awk -v title="$1" "$quantile"'
    { all[NR] = $1 }
    END {
      if (!NR) exit 1
      printf "%s: median %.3g, quartiles %.3g to %.3g, ", title, at(0.5), at(0.25), at(0.75)
      if (NR >= 100) printf "99th percentile %.3g, ", at(0.99)
      printf "range %.3g to %.3g, of %d\n", all[1], all[NR], NR
    }'
}

# Prints the seconds that a script takes on the host outside the lab's cluster.
timed() {
  "$(dirname "${BASH_SOURCE[0]}")/../lab/kubelab" exec outside bash -ec "from=\$EPOCHREALTIME; $1; awk \"BEGIN { print \$EPOCHREALTIME - \$from }\""
}
