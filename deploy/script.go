package deploy

import (
	"fmt"
	"strings"

	"miao/internal/proc"
)

// marker starts each line that the script means for the laptop. Start-up files
// may print anything before it.
const marker = "MIAO-DEPLOY:"

// The script passes through the user's login shell in single quotes, so it has
// no quote, backslash, newline or exclamation mark, which fish and csh rewrite.
// Nothing of the user's is in it: folders arrive as data on its stdin.
const script = `
say() { echo; echo "` + marker + `$*"; };
link() {
	if [ -x "$dir/server/$hash/miao-server" ]; then
		say link "$dir";
		` + proc.RoleVar + `=` + proc.LinkRole + `; export ` + proc.RoleVar + `; unset ` + proc.SessionVar + `;
		exec "$dir/server/$hash/miao-server" link;
	fi;
};
step() { name=$1; shift; words=$("$@" 2>&1) || { set -f; say failed $name $words; exit 1; }; };
prepare() { mkdir -p "$dir/server" && mktemp "$dir/server/miao-server.XXXXXX"; };
receive() { head -c "$size" >"$file" && chmod 700 "$file" && [ $(wc -c <"$file") -eq "$size" ]; };
upload() (
	umask 077;
	step prepare prepare; file=$words;
	clean() { rm -f "$file"; }; trap clean EXIT; trap exit HUP PIPE TERM;
	say send;
	step receive receive;
	step install "$file" install "$hash";
);
platform=$(uname -sm); dir=$HOME/.cache/captain-miao;
case $platform in %s esac;
say platform "$platform";
read -r hash size || exit;
link; upload && link`

// command returns the line for the host's shell. If the host has the build that
// is known for its platform, the link starts with no round trip.
func command(known map[platform]string) string {
	var cases strings.Builder
	for uname, p := range platforms {
		if hash, ok := known[p]; ok {
			fmt.Fprintf(&cases, `"%s") hash=%s; link;; `, uname, hash)
		}
	}
	return "exec sh -c '" + strings.Join(strings.Fields(fmt.Sprintf(script, cases.String())), " ") + "'"
}
