#!/bin/sh
# Gets what the tests of native windows, notifications and keep-awake need.
set -eu

here=$(dirname "$0")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/miao-test

missing=
for need in tmux:tmux Xvfb:xvfb kitty:kitty dbus-daemon:dbus-daemon systemd-inhibit:systemd; do
	command -v "${need%:*}" >/dev/null || missing="$missing ${need#*:}"
done
# kitty draws with OpenGL, in software under Xvfb, and does not start without a font.
case $missing in *kitty*) missing="$missing libgl1 libgl1-mesa-dri libxcursor1 libxi6 libxinerama1 libxrandr2 fonts-dejavu-core" ;; esac
if [ -n "$missing" ]; then
	if [ "$(id -u)" = 0 ]; then
		as_root=env
	elif sudo -n true 2>/dev/null; then
		as_root="sudo -n env"
	fi
	if [ -z "${as_root:-}" ] || ! command -v apt-get >/dev/null; then
		echo "The tests need more programs. On Debian or Ubuntu, run:" >&2
		echo "  sudo apt-get install$missing" >&2
		exit 1
	fi
	$as_root apt-get update -qq
	# shellcheck disable=SC2086 # one word for each package
	$as_root DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $missing >/dev/null
fi

# Debian has no zellij.
version=$(cat "$here/zellij-version")
folder=$cache/zellij-$version
if [ -x "$folder/bin/zellij" ]; then
	exit 0
elif command -v micromamba >/dev/null; then
	echo "Fetching zellij $version into $cache" >&2
	rm -rf "$folder"
	micromamba create -q -y -p "$folder" --override-channels -c conda-forge "zellij=$version" >/dev/null
else
	echo "No micromamba to fetch zellij with: its test is skipped. Install micromamba, or put zellij $version in $folder/bin." >&2
fi
