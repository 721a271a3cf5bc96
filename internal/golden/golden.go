// Package golden compares text with a file, and rewrites the file when a test is run with -update.
package golden

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
)

var update = flag.Bool("update", false, "rewrite golden files and generated parts of the docs")

// File checks that the file holds want.
func File(t testing.TB, path, want string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s is stale (%v); if this is right, run the test with -update:\n%s", path, err, diff.Diff(path, got, "now", []byte(want)))
	}
}

// Section checks that the file holds want between the lines <!-- name --> and <!-- /name -->.
func Section(t testing.TB, path, name, want string) {
	t.Helper()
	file, err := os.ReadFile(path)
	start, end := "<!-- "+name+" -->\n", "<!-- /"+name+" -->\n"
	before, rest, _ := strings.Cut(string(file), start)
	_, after, found := strings.Cut(rest, end)
	if !found {
		t.Fatalf("%s has no section %q (%v)", path, name, err)
	}
	File(t, path, before+start+want+end+after)
}
