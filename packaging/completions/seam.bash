# Completes seam in bash. All that it offers is read from --help, so it suits whichever seam is being typed.

# _seam_offer WORDS: those that start as the caller's `word` does.
_seam_offer() {
    local offer
    for offer in $1; do
        [[ $offer != "$word"* ]] || COMPREPLY+=("$offer")
    done
}

_seam_offer_files() {
    local plain=${word#[\"\']}
    compopt -o filenames
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "${plain//\\/}")
}

_seam() {
    local seam=${1/#\~\//$HOME/} word=$2 option=$3 IFS=$' \t\n' help argument layouts
    COMPREPLY=()
    if ((COMP_CWORD == 1)) || [[ ${COMP_WORDS[1]} == help ]]; then
        _seam_offer "$("$seam" --help 2>/dev/null | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')"
        [[ $word != -* ]] || _seam_offer '--help --version'
        return
    fi
    help=$("$seam" "${COMP_WORDS[1]}" --help 2>/dev/null) || return
    layouts=$(sed -n 's/^Built-in layouts: //p' <<<"$help")
    # Bash makes a word of each "=". What follows that of --zip NAME= is a file, like an argument.
    [[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}
    argument=$(option=$option awk '/^  (-.,|   ) --/ && ($1 == ENVIRON["option"] "," || $(1 + ($1 ~ /,$/)) == ENVIRON["option"]) {
        sub(/^ +(-., )?[^ ]+ ?/, ""); sub(/ .*/, ""); print }' <<<"$help")

    if [[ " ${COMP_WORDS[*]:2:COMP_CWORD-2} " == *' -- '* ]]; then
        _seam_offer_files
    elif [[ $argument == *'|'* ]]; then
        _seam_offer "$(tr '|' '\n' <<<"$argument" | grep '^[a-z]')"
    elif [[ $argument == FILE ]]; then
        [[ $option != -s && $option != --schema ]] || _seam_offer "$layouts"
        _seam_offer_files
    elif [[ $argument ]]; then
        return
    elif [[ $word == -* ]]; then
        _seam_offer "--help $(sed -nE 's/^  (-.,|   ) (--[a-z-]+).*/\2/p' <<<"$help")"
    elif [[ ${COMP_WORDS[1]} == bench ]]; then
        _seam_offer "$(sed -n '1{s/^[^[]*//; s/[^a-z]/ /g; p;}' <<<"$help")"
    elif [[ ${COMP_WORDS[1]} != info ]]; then
        [[ ${COMP_WORDS[1]} != schema ]] || _seam_offer "$layouts"
        _seam_offer_files
    fi
}

complete -F _seam seam
