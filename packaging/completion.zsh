#compdef iolens
# Completion for iolens. Commands, options and plugins come from the program itself.

local program=$words[1] kinds='ingest|transform|featsel|cluster|metrics|analysis'
local -a help=(${(f)"$($program --help 2>/dev/null)"})

if [[ $PREFIX == -* ]]; then
    compadd -- ${(f)"$(print -l -- ${(M)help:#  -*} | grep -Eo -- '--[a-z-]+')"}
    return
fi
case ${(j: :)words[2,CURRENT-1]} in
'') compadd -- ${${${(M)help:#  iolens *}#  iolens }%% *} ;;
plugin) compadd -- ${${${(M)help:#  iolens plugin *}#  iolens plugin }%% *} ;;
'plugin new') compadd -- ${(s:|:)kinds} ;;
ingest) kinds=ingest ;&
plugins) compadd -- $($program plugins 2>/dev/null | awk -v kinds="^($kinds)\$" '$1 ~ kinds { print $2 }') ;;
run | check) compadd -- ${${commands[$program]:-$program}:A:h:h}/share/iolens/pipelines/*.yaml(N:t:r) ;&
*) _files ;;
esac
