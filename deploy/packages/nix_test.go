//go:build packages && linux

package packages

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"miao/internal/golden"
	"miao/internal/rig"
)

// nix needs no daemon and no /nix.
const nix = "nix --extra-experimental-features 'nix-command flakes' --offline --store ~/store "

func TestFlakeHasTheHashOfItsModules(t *testing.T) {
	t.Parallel()
	l := emptyHome(t)
	if outcome := rig.Run(t, exec.Command("go", "mod", "vendor", "-o", l.Path("vendor"))); outcome.Code != 0 {
		t.Fatal(outcome.Stderr)
	}
	hash := strings.TrimSpace(l.Sh(nix + "hash path vendor"))
	flake := inRepository("flake.nix")
	golden.File(t, flake, regexp.MustCompile(`sha256-[^"]*`).ReplaceAllLiteralString(rig.ReadFile(flake), hash))
}

// Nothing is built: nixpkgs is a stand-in, whose builder returns its arguments.
func TestFlakeEvaluates(t *testing.T) {
	t.Parallel()
	l := emptyHome(t)
	rig.WriteFile(t, l.Path("miao/flake.nix"), rig.ReadFile(inRepository("flake.nix")))
	rig.WriteFile(t, l.Path("nixpkgs/flake.nix"), `{ outputs = _: rec {
		lib.genAttrs = names: f: builtins.listToAttrs (map (name: { inherit name; value = f name; }) names);
		legacyPackages = lib.genAttrs [ "x86_64-linux" "aarch64-linux" "x86_64-darwin" "aarch64-darwin" ] (_: { buildGo126Module = a: a; });
	}; }`)
	l.Sh("cd miao; " + nix + "flake lock --override-input nixpkgs path:$HOME/nixpkgs")
	l.Sh("cd miao; git init -q; git add .; git -c user.name=a -c user.email=a@b commit -qm one")
	evaluated := l.Sh(nix + "eval --json ./miao#packages")
	equal(t, "packages in "+evaluated, strings.Count(evaluated, `"make install VERSION=0.1.1 PREFIX=$out"`), len(platforms))
}
