#!/bin/sh
# fetch.sh [NAME...] puts the programs that the file "pinned" lists into the tests' cache.
# With NEWEST=1 it takes each agent's newest release instead.
set -eu

agents=${XDG_CACHE_HOME:-$HOME/.cache}/miao-test/agents
platform=linux-$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/')
mkdir -p "$agents"

install() {
	case $name in
	node)
		if ! command -v micromamba >/dev/null; then
			echo "Some agents need Node $version, which comes from conda-forge. Install micromamba first." >&2
			exit 1
		fi
		micromamba create --quiet --yes --prefix "$download/node" --override-channels --channel conda-forge "$package=$version" >/dev/null
		return
		;;
	codex) release=$version-$platform ;;
	bun) package=$(echo "$package" | sed s/arm64/aarch64/) release=$version ;;
	*) release=$version ;;
	esac
	npm install --loglevel=error --no-audit --no-fund --ignore-scripts --prefix "$download" "$package@$release" >/dev/null
	ln -s "node_modules/$package" "$download/package"
	if [ "$name" = grok ]; then # its own install script would do this, in the user's home
		node -e 'fs.writeFileSync(process.argv[1], zlib.brotliDecompressSync(fs.readFileSync(process.argv[1] + ".br")), {mode: 0o755})' "$download/package/bin/grok"
	fi
}

while read -r name package version; do
	case " ${*:-$name} " in *" $name "*) ;; *) continue ;; esac
	package=$(echo "$package" | sed "s/PLATFORM/$platform/")
	if [ -n "${NEWEST:-}" ]; then
		[ "$name" = node ] || version=$(npm view "$package" version)
		ln -sfn "$name-$version" "$agents/$name-newest"
		echo "$name $version" >&2
	fi
	[ ! -d "$agents/$name-$version" ] || continue
	echo "Fetching $package $version into $agents" >&2
	download=$(mktemp -d "$agents/download.XXXXXX")
	trap 'rm -rf "$download"' EXIT
	install </dev/null
	mv "$download" "$agents/$name-$version"
done <"$(dirname "$0")/pinned"
