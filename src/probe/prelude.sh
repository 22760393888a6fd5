# Put before every script. Each watched command appends "INDEX STATUS FILE" to the trace, and keeps its own status.
# $__mda is the scratch folder. `&& s=0 || s=$?` keeps a script's own `set -e` from ending it before the note is made.

__mda_note() {
  local __s=${2:-$?}
  builtin echo "$1 $__s ${3:-}" >>"$__mda/trace" || builtin echo "$0: its record cannot be written" >&2
  return "$__s"
}

__mda_run() {
  local __i=$1 __s
  shift
  "$@" && __s=0 || __s=$?
  __mda_note "$__i" "$__s"
}

# Between two commands of a transcript: prints how the first ended, or ends the script if $1 says that it had to succeed.
__mda_turn() {
  local __s=$?
  if [[ $1 == true && $__s != 0 ]]; then exit "$__s"; fi
  builtin printf '\n%s/turn %s\n' "$__mda" "$__s"
  return "$__s"
}

# For a stage that stops reading early: reads on, so that the stage before it ends with a status of its own.
__mda_drain() {
  local __s
  __mda_run "$@" && __s=0 || __s=$?
  command head -c 67108864 >/dev/null
  return "$__s"
}

# Keeps the output, wherever the script sends it.
__mda_keep() {
  local __i=$1 __s __f=$1.$RANDOM$RANDOM
  shift
  if [ /dev/fd/1 -ef /dev/fd/2 ]; then
    "$@" >"$__mda/$__f.out" 2>&1 && __s=0 || __s=$?
  else
    "$@" >"$__mda/$__f.out" 2>"$__mda/$__f.err" && __s=0 || __s=$?
    command cat "$__mda/$__f.err" >&2 || :
  fi
  if [[ $__s == 0 && -n ${__mda_hidden:-} ]]; then
    command grep -avE "$__mda_hidden" "$__mda/$__f.out" || :
  else
    command cat "$__mda/$__f.out" || :
  fi
  __mda_note "$__i" "$__s" "$__f"
}

# Only with -v does `go test` tell a skipped test from a passed one. The script is not shown the lines that it adds.
__mda_go() {
  local __mda_hidden='^(=== |--- (PASS|SKIP)|    )'
  if [[ " ${*:2}" =~ \ (\.|[^-\ ][^\ ]*/) ]]; then __mda_hidden='^([^o?]|o[^k]|$)'; fi
  GOFLAGS="$(command go env GOFLAGS 2>/dev/null) -v" __mda_keep "$@"
}

# Keeps curl's address, its output and, through the option in $2, its headers. $3 is a time limit, or empty.
# Addresses at $__mda_local move to $__mda_preview. Only a curl that stays at $__mda_origin gets the bypass header.
__mda_curl() {
  local __i=$1 __option=$2 __limit=$3 __s __f=$__mda/$1.$RANDOM$RANDOM __word __last= __words=() __home= __away=
  local __valued='^(-[sSfiIkLvNgG]*[AbcdDeFHmorTuwX]|--(data.*|header|request|output|write-out|max-time|user(-agent)?|'
  __valued+='cookie(-jar)?|json|form(-string)?|referer|connect-timeout|retry(-delay|-max-time)?|dump-header|upload-file))$'
  shift 3
  for __word; do
    if [[ $__last =~ $__valued ]]; then
      __words+=("$__word") __last=value
      continue
    elif [[ $__word =~ ^(-[a-zA-Z]*[LK]|--location|--config) ]]; then
      __away=1
    elif [[ -n $__last && $__word != -* ]]; then
      if [[ -n $__mda_preview && $__word =~ ^(localhost:[0-9]+|"${__mda_local:-localhost:}")([/?#].*)?$ ]]; then
        __word=$__mda_preview${BASH_REMATCH[2]:-}
      fi
      if [[ -n $__mda_origin && $__word/ == "$__mda_origin"[/?#]* ]]; then __home=1; else __away=1; fi
      builtin echo "$__word" >>"$__f.url"
    fi
    __words+=("$__word")
    if [[ -n $__last || $__word == curl || $__word == */curl ]]; then __last=${__word:-empty}; fi
  done
  if [[ -n $__home && -z $__away && -e $__mda/bypass ]]; then __words+=(-H "@$__mda/bypass"); fi
  if [[ -n $__home && -n $__away ]]; then : >"$__mda/withheld"; fi
  if [[ -n $__home && -n $__mda_ca_file && $* != *--cacert* ]]; then __words+=(--cacert "$__mda_ca_file"); fi
  # In a terminal, curl shows no progress beside a body.
  if [[ -n ${__mda_quiet:-} ]]; then __words+=(--no-progress-meter); fi
  "${__words[@]}" "$__option" "$__f.head" ${__limit:+--max-time} ${__limit:+"$__limit"} | command tee "$__f.out" &&
    __s=${PIPESTATUS[0]} || __s=${PIPESTATUS[0]}
  __mda_note "$__i" "$__s" "${__f##*/}"
}
