# Waits for the end of a run that is spread over processes: for the process $2, and then for those that have
# left their ID in the folder $1 because they still have to clean up.
await_run() {
  while kill -0 "$2"; do sleep 0.05; done
  for file in "$1"/last.*; do
    while [ -e "$file" ] && kill -0 "${file##*.}"; do sleep 0.05; done
  done
}
