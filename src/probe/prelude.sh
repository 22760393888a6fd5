# Put before every script. Each watched command appends "INDEX STATUS FILE" to the trace, and keeps its own status.
# $__mda is the scratch folder. `&& s=0 || s=$?` keeps a script's own `set -e` from ending it before the note is made.

__mda_note() {
  local __s=${2:-$?}
  builtin echo "$1 $__s ${3:-}" >>"$__mda/trace"
  return "$__s"
}

__mda_run() {
  local __i=$1 __s
  shift
  "$@" && __s=0 || __s=$?
  __mda_note "$__i" "$__s"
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
  command cat "$__mda/$__f.out" || :
  __mda_note "$__i" "$__s" "$__f"
}

# Keeps curl's headers, through the option in $2, and its output. $3 is a time limit, or empty.
__mda_curl() {
  local __i=$1 __option=$2 __limit=$3 __s __f=$1.$RANDOM$RANDOM __word __words=()
  shift 3
  for __word; do
    if [[ -n $__mda_preview && $__word =~ ^localhost:[0-9]+(/.*)?$ ]]; then __word=$__mda_preview${BASH_REMATCH[1]:-}; fi
    __words+=("$__word")
  done
  "${__words[@]}" "$__option" "$__mda/$__f.head" ${__limit:+--max-time} ${__limit:+"$__limit"} | command tee "$__mda/$__f.out" &&
    __s=${PIPESTATUS[0]} || __s=${PIPESTATUS[0]}
  __mda_note "$__i" "$__s" "$__f"
}
