# gives 'VALUE...' EXPR OPTION...: the values for the rows of in.csv, with _ for missing.
gives() {
    seam eval -e "y=$2" --only --no-header-out "${@:3}" in.csv >values
    diff <(echo "$1") <(sed 's/^\(""\)\?$/_/' values | paste -sd' ')
}
