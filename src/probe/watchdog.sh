# Ends what a run started, however the run ends.
# $1 is the start of an entry in the environment of the run's processes. It finds those that left their process group,
# where the system has /proc. $2 is a folder to remove. The run ends with the process $3 or, without one, with our input,
# on which "+ ID" adds a process group and "- ID" takes it away.

trap '' HUP INT TERM
mark=$1 groups=' '
if [ -n "$3" ]; then
  await_run "$2" "$3"
else
  while read -r sign id; do
    case $sign$groups in
      +*) groups="$groups$id " ;;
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

if signal TERM; then
  for _ in 1 2 3 4 5 6 7 8 9 10; do signal 0 && sleep 0.05 || break; done
  signal KILL
fi
if [ -n "$2" ]; then rm -rf "$2" || { sleep 0.2; rm -rf "$2"; }; fi
