# Completion for iolens. Commands, options and plugins come from the program itself.

_iolens_plugins() {
    "$1" plugins 2>/dev/null | awk -v kinds="^($2)$" '$1 ~ kinds { print $2 }'
}

_iolens_pipelines() {
    local program file
    program=$(readlink -f "$(command -v "$1")")
    for file in "${program%/bin/*}"/share/iolens/pipelines/*.yaml; do
        [ -e "$file" ] && basename "$file" .yaml
    done
}

_iolens() {
    local program=${COMP_WORDS[0]} current=${COMP_WORDS[COMP_CWORD]} help word at typed='' words=''
    program=${program/#\~\//$HOME/}
    help=$("$program" --help 2>/dev/null)
    COMPREPLY=()
    # The words so far, without options and their values. Bash splits KEY=VALUE at the '='.
    for ((at = 1; at < COMP_CWORD; at++)); do
        word=${COMP_WORDS[at]}
        case $word in
        =) at=$((at + 1)) ;;
        -?*) grep -Eq -- "^  (-., )?${word//[^a-z-]/}(, --[a-z-]+)? [A-Z]" <<<"$help" && at=$((at + 1)) ;;
        *) typed="$typed$word " ;;
        esac
    done
    [ "$at" = "$COMP_CWORD" ] || return 0 # An option's value: file names.
    case $current:$typed in
    -*) words=$(grep -E '^  -' <<<"$help" | grep -Eo -- '--[a-z-]+') ;;
    *:) words=$(awk '/^  iolens / { print $2 }' <<<"$help" | uniq) ;;
    *:'plugin ') words=$(awk '/^  iolens plugin / { print $3 }' <<<"$help") ;;
    *:'plugin new ') words='ingest transform featsel cluster metrics analysis' ;;
    *:'plugins ') words=$(_iolens_plugins "$program" 'ingest|transform|featsel|cluster|metrics|analysis') ;;
    *:'ingest ') words="auto $(_iolens_plugins "$program" ingest)" ;;
    *:'run ' | *:'check ')
        words=$(_iolens_pipelines "$program")
        compopt -o filenames 2>/dev/null
        while IFS= read -r word; do COMPREPLY+=("$word"); done < <(compgen -f -- "$current")
        ;;
    esac
    while read -r word; do
        [[ -n $word && $word == "$current"* ]] && COMPREPLY+=("$word")
    done <<<"${words// /$'\n'}"
    return 0
}

complete -o default -F _iolens iolens
