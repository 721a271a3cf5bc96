#!/bin/sh
# install.sh MIAO FILE... copies MIAO, and each FILE of dist, into $DESTDIR$PREFIX.
set -eu

# Not every shell expands the ~ of `make install PREFIX=~/x`.
case $PREFIX in \~ | \~/*) PREFIX=$HOME${PREFIX#?} ;; esac
root=${DESTDIR:-}$PREFIX
umask 022

place() {
	if ! mkdir -p "$(dirname "$root/$3")" || ! install -m "$1" "$2" "$root/$3"; then
		echo "miao cannot be installed in $root; choose a folder that you can write to, as in: make install PREFIX=~/.local" >&2
		exit 1
	fi
}

place 755 "$1" bin/miao
shift
for file; do
	place 644 "dist/$file" "$file"
done
echo "Installed $root/bin/miao"

# What is staged for a package will run somewhere else.
[ -z "${DESTDIR:-}" ] || exit 0
# shellcheck disable=SC3013 # every sh has -ef
if ! first=$(command -v miao); then
	echo "warning: $root/bin is not on your PATH; add it, or run miao by its whole path" >&2
elif ! [ "$first" -ef "$root/bin/miao" ]; then
	echo "warning: another miao, $first, comes first on your PATH; remove it, or put $root/bin before it" >&2
fi
