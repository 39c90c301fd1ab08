#!/bin/sh
# Gives each agent a git worktree of its own, and tidies up after those that stopped.
#
#   repair-worktrees.sh add AGENT [BRANCH]   make or reuse a worktree, and print its path
#   repair-worktrees.sh repair [--apply]     list stale locks and lost worktrees; --apply clears them
#
# Worktrees live under $AGENTRIG_WORKTREE_BASE. Nobody's files are ever deleted: a folder
# that git no longer knows is moved to $AGENTRIG_WORKTREE_ARCHIVE.
set -eu

common=$(cd "$(git rev-parse --git-common-dir)" && pwd)
repo=$(basename "$(dirname "$common")")
base=${AGENTRIG_WORKTREE_BASE:-$HOME/.agentrig/worktrees/$repo}
archive=${AGENTRIG_WORKTREE_ARCHIVE:-$HOME/.agentrig/worktree-archive/$repo}
lock_minutes=$(((${AGENTRIG_LOCK_MIN_AGE_SECONDS:-600} + 59) / 60))

usage() {
	echo "usage: $0 add AGENT [BRANCH] | repair [--apply]" >&2
	exit 2
}

add() {
	case $1 in '' | .* | -* | */*) usage ;; esac
	branch=${2:-agent/$1}
	if [ -e "$base/$1/.git" ]; then
		# Another repository of the same name may have made it.
		if [ "$(cd "$base/$1" && cd "$(git rev-parse --git-common-dir)" && pwd -P)" != "$(cd "$common" && pwd -P)" ]; then
			echo "$base/$1 belongs to another repository; set AGENTRIG_WORKTREE_BASE" >&2
			exit 1
		fi
	elif git show-ref --quiet --verify "refs/heads/$branch"; then
		git worktree add "$base/$1" "$branch" >&2
	else
		git worktree add -b "$branch" "$base/$1" >&2
	fi
	echo "$base/$1"
}

repair() {
	if [ -d "$common/worktrees" ]; then
		find "$common/worktrees" -name index.lock -mmin "+$lock_minutes" | while read -r lock; do
			echo "stale lock: $lock"
			[ -z "$1" ] || rm "$lock"
		done
	fi
	for dir in "$base"/*; do
		if [ -f "$dir/.git" ] && ! git -C "$dir" rev-parse --git-dir >/dev/null 2>&1; then
			echo "lost worktree: $dir"
			[ -z "$1" ] || { mkdir -p "$archive" && mv "$dir" "$(mktemp -d "$archive/XXXXXX")"; }
		fi
	done
	if [ -n "$1" ]; then git worktree prune --verbose; else git worktree prune --verbose --dry-run; fi
}

case "${1:-} ${2:-}" in
add\ ?*) add "$2" "${3:-}" ;;
"repair ") repair "" ;;
"repair --apply") repair yes ;;
*) usage ;;
esac
