# shellcheck shell=bash
# Installs what the scripts need. Whatever is not a system package goes under $RIGKIT_TOOLS.

if [[ $(uname) == Darwin ]]; then user_cache=$HOME/Library/Caches; else user_cache=${XDG_CACHE_HOME:-$HOME/.cache}; fi
export RIGKIT_TOOLS=${RIGKIT_TOOLS:-$user_cache/rigkit/tools}

say() { printf '%s\n' "$*" >&2; }
has() { command -v "$1" >/dev/null; }

die() {
  say "${0##*/}: error: $1"
  say "${0##*/}: hint: $2"
  exit 1
}

# need_packages PACKAGE... installs the missing Debian or Ubuntu packages, or names the command that would.
need_packages() {
  has apt-get || { say "Not Debian or Ubuntu, so install these yourself: $*"; return; }
  local package missing=() sudo=()
  for package; do
    is_present "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    sudo=(sudo -n)
    "${sudo[@]}" true 2>/dev/null ||
      die "some packages are missing" "run: sudo sh -c 'apt-get update && apt-get install -y ${missing[*]}'"
  fi
  say "Installing ${missing[*]}"
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

is_present() {
  case $1 in
    npm) has npm ;; # often comes from nvm or Node's own packages
    cargo) has cargo ;;
    default-jdk-headless) has javac ;;
    chromium) has chromium || has chromium-browser || has google-chrome ;;
    *) [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]] ;;
  esac
}

need_sandbox() {
  [[ $(uname) == Linux ]] || return 0
  need_packages bubblewrap
  bwrap --unshare-user --unshare-net --ro-bind / / true 2>/dev/null ||
    die "this system does not let you make user namespaces, which the sandbox needs" \
      "on Ubuntu 24.04 and later, run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0"
}

# need_containers installs Podman, and what shared/testkit/containertest makes its base images of.
need_containers() {
  [[ $(uname) == Linux ]] || return 0
  ((EUID == 0)) || { say "What needs containers will be skipped: its private Podman takes root."; return; }
  need_packages podman runc netavark aardvark-dns iptables busybox-static curl python3
}

# need_docker_client puts docker on PATH. It talks only to that Podman.
need_docker_client() {
  [[ $(uname) == Linux ]] && ((EUID == 0)) && ! has docker || return 0
  if need_conda docker docker-cli=29.5.2; then
    PATH=$RIGKIT_TOOLS/docker/bin:$PATH
  else
    need_packages docker.io
  fi
}

# need_conda NAME SPEC installs a conda-forge package in $RIGKIT_TOOLS/NAME. It fails without micromamba.
need_conda() {
  local prefix=$RIGKIT_TOOLS/$1
  [[ $(cat "$prefix/.spec" 2>/dev/null) != "$2" ]] || return 0
  has micromamba || return
  say "Installing $2"
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$2" >/dev/null || return
  printf '%s\n' "$2" >"$prefix/.spec"
}

# need_node MAJOR puts that version of Node, or a later one, on PATH. It fails if none can be had.
need_node() {
  need_packages npm
  (($(node -p 'parseInt(process.versions.node)') < $1)) || return 0
  need_conda node 'nodejs=22' || return
  PATH=$RIGKIT_TOOLS/node/bin:$PATH
}

# need_npm FOLDER NAME@VERSION... installs the packages that $RIGKIT_TOOLS/FOLDER lacks.
need_npm() {
  local prefix=$RIGKIT_TOOLS/$1 package missing=()
  shift
  for package; do
    grep -qs "\"version\": *\"${package##*@}\"" "$prefix/node_modules/${package%@*}/package.json" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "Installing ${missing[*]}"
  mkdir -p "$prefix"
  npm install --prefix "$prefix" --save-exact --no-audit --no-fund --loglevel error "${missing[@]}" >/dev/null
}

# need_agents PATTERN installs the pinned agent CLIs whose package name matches.
need_agents() {
  local pinned
  pinned=$(node -p 'Object.entries(require("./shared/testkit/agenttest/package.json").dependencies).map(d => d.join("@")).join("\n")')
  # shellcheck disable=SC2046 # one package a word
  need_npm . $(grep -E "$1" <<<"$pinned")
}

# go_tool PACKAGE@VERSION ARG... runs a Go program, installing it first if need be.
go_tool() {
  local package=$1 name
  name=$(basename "${package%@*}")
  local dir=$RIGKIT_TOOLS/go/$name@${package##*@}
  shift
  [[ -x $dir/$name ]] || GOBIN=$dir go install "$package"
  "$dir/$name" "$@"
}
