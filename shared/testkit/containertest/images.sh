#!/usr/bin/env bash
# Writes busybox.tar and debian.tar, two root file systems made of this machine's programs, unless they are there.
# usage: images.sh FOLDER
set -euo pipefail
[[ ! -d $1 ]] || exit 0
mkdir -p "$(dirname "$1")"
work=$(mktemp -d "$1.XXXXXX")
trap 'rm -rf "$work"' EXIT
root=$work/root
mkdir -p "$root"/{usr/bin,usr/lib,usr/lib64,etc,root,home/worker,var} "$work/out"
mkdir -m 1777 "$root/tmp"
for dir in bin lib lib64; do ln -s "usr/$dir" "$root/$dir"; done
printf '%s\n' root:x:0:0::/root:/bin/sh worker:x:1000:1000::/home/worker:/bin/sh >"$root/etc/passwd"
printf '%s\n' root:x:0: worker:x:1000: >"$root/etc/group"
chown 1000:1000 "$root/home/worker"

cp "$(command -v busybox)" "$root/usr/bin/busybox"
for applet in $(busybox --list); do [[ -e $root/usr/bin/$applet ]] || ln -s busybox "$root/usr/bin/$applet"; done
tar -C "$root" -cf "$work/out/busybox.tar" .

# add FILE... copies each file, and the libraries that it loads.
add() {
  local file
  for file in "$@" $(ldd "$@" 2>/dev/null | grep -o '/[^ ]* (0x' | cut -d' ' -f1 | sort -u); do
    mkdir -p "$root${file%/*}"
    cp --dereference --remove-destination "$file" "$root$file"
  done
}
libraries=$(dirname "$(ldd /usr/bin/bash | grep -o '/[^ ]*/libc\.so\.6')")
python=$(/usr/bin/python3 -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')
tar -C / --exclude=test --exclude='config-*' -c "${python#/}" | tar -C "$root" -x
add /usr/bin/{bash,env,python3,curl,git} "$python"/lib-dynload/*.so \
  "$libraries"/{libstdc++.so.6,libdl.so.2,libpthread.so.0,librt.so.1,libutil.so.1}
tar -C "$root" -cf "$work/out/debian.tar" .
mv -T "$work/out" "$1" 2>/dev/null || [[ -d $1 ]] # Another package's tests may have been quicker.
