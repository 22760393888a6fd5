# Ends what a run started, however the run ends.
# $1 is the start of an entry in the environment of the run's processes. It finds those that left their process group,
# where the system has /proc. $2 is a folder to remove. The run ends with the process $3 or, without one, with our input,
# on which "+ ID" adds a process group, "s ID" says that it is a server, and "- ID" takes it away. A run that is spread
# over processes has a file `server.ID` in the folder for each server.

trap '' HUP INT TERM
mark=$1 groups=' ' servers=' '
if [ -n "$3" ]; then
  await_run "$2" "$3"
  for file in "$2"/server.*; do
    [ -e "$file" ] && servers="$servers${file##*.} "
  done
  groups=$servers
else
  while read -r sign id; do
    case $sign$groups in
      +*) groups="$groups$id " ;;
      s*) servers="$servers$id " ;;
      -*" $id "*) groups="${groups%% "$id" *} ${groups#* "$id" }" ;;
    esac
  done
fi

# Succeeds if some process got the signal.
signal() {
  status=1
  for id in $groups; do kill "-$1" "-$id" && status=0; done
  for file in $([ -n "$mark" ] && grep -lsaz "^$mark" /proc/[0-9]*/environ); do
    id=${file#/proc/}
    kill "-$1" "${id%/*}" && status=0
  done
  return $status
}

# Zombies do not count: in a container, nobody may ever reap them.
has_live_server() {
  for id in $groups; do
    case $servers in *" $id "*) ;; *) continue ;; esac
    if [ -d /proc/self ]; then
      grep -qs ") [^Z] [0-9]* $id " /proc/[0-9]*/stat && return
    else
      kill -0 "-$id" && return
    fi
  done
  return 1
}

if signal TERM; then
  for _ in 1 2 3 4 5 6 7 8 9 10; do signal 0 && sleep 0.05 || break; done
  tenths=5
  while [ $tenths -lt 30 ] && has_live_server; do
    sleep 0.1
    tenths=$((tenths + 1))
  done
  signal KILL
fi
if [ -n "$2" ]; then rm -rf "$2" || { sleep 0.2; rm -rf "$2"; }; fi
