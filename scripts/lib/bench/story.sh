# shellcheck shell=bash
# The words of a story, which times each command of one tool. shared/internal/bench plays it in an empty
# folder, with N as the size of the input, the built programs in BIN, and the agents pointed at a scripted model.
set -euo pipefail
shopt -s inherit_errexit
story=$PWD tool=$(basename "$0" .sh) PATH=$BIN:$PATH
mkdir -p "$HOME"
LC_ALL=C # for the shell alone, which then makes the input faster

# timed 'CALL[, REMARK]' [ARGUMENT...] runs the tool once, as the table's row of that name.
# It must exit with $status, or else 0. With $until, it is stopped when that shell command ends.
timed() {
  local call got=0
  read -ra call <<<"${1%%,*}"
  sample -to "$SAMPLES" -label "$1" -rounds "${rounds:-1}" -beside "${beside:-}" -until "${until:-}" -- \
    "$BIN/$tool" "${call[@]}" "${@:2}" >"$story/printed" 2>&1 || got=$?
  [[ $got == "${status:-0}" ]] || fail "$tool $* exited $got"
}

# reads is timed for a command that only reads, and so has a limit in empty Go programs.
reads() { rounds=$((N > 1 ? 1 : 11)) beside=$BIN/empty timed "$@"; }

# printed PATTERN proves that the last command did its work.
printed() { grep -qE -- "$1" "$story/printed" || fail "$tool did not print $1"; }

fail() {
  echo "$0: $1:" >&2
  tail -c 1500 "$story/printed" >&2
  exit 1
}

# act COMMAND sets what the scripted model has an agent run from now on.
act() { printf '%s\n' "$1" >"$story/act"; }

# each COUNT PATH TEXT writes files for the numbers from 1. In PATH and TEXT, @ is the number; in PATH, ^ is a twentieth of it.
each() {
  local i path
  for ((i = 1; i <= $1; i++)); do
    path=${2//@/$i} && path=${path//^/$((i / 20))}
    [[ -d ${path%/*} ]] || mkdir -p "${path%/*}"
    printf '%s\n' "${3//@/$i}" >"$path"
  done
}

# lines COUNT TEXT prints a line for each number from 1, in which @ is the number.
lines() {
  local i
  for ((i = 1; i <= $1; i++)); do printf '%s\n' "${2//@/$i}"; done
}

commit() { git add -A && git commit -qm "$1"; }
