//go:build packages && linux

// Package packages installs what `make dist` and `make npm` have built, as a user would.
// Run it with `make test-packages`.
package packages

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"miao/internal/rig"
)

var (
	version = flag.String("version", "", "the version of the packages in dist")
	npmName = flag.String("npm-name", "", "the name of the npm package")
)

const native = runtime.GOOS + "-" + runtime.GOARCH

var platforms = []string{"darwin-amd64", "darwin-arm64", "linux-amd64", "linux-arm64"}

func TestMain(m *testing.M) { os.Exit(rig.Main(m)) }

// inRepository makes a path from the top of the repository absolute.
func inRepository(path string) string {
	absolute, _ := filepath.Abs(filepath.Join("../..", path))
	return absolute
}

func tarball(platform string) string {
	return inRepository(fmt.Sprintf("dist/miao-%s-%s.tar.gz", *version, platform))
}

// emptyHome returns a laptop that has no miao, and ~/.local/bin on its PATH.
func emptyHome(t *testing.T) *rig.Laptop {
	l := rig.NewLaptop(t)
	l.Miao, l.Env = l.Path(".local/bin/miao"), l.Env.With("PATH", l.Path(".local/bin")+":"+l.Env.Get("PATH"))
	return l
}

func contains(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Fatalf("no %q in:\n%s", phrase, text)
		}
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s is %#v, want %#v", what, got, want)
	}
}
