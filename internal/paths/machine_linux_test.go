package paths

import (
	"path/filepath"
	"testing"
)

func TestMachineKeepsItsFirstName(t *testing.T) {
	link := filepath.Join(t.TempDir(), "root", "machine", "name")
	for _, name := range []string{"before", "after"} {
		if got := firstName(link, name); got != "before" {
			t.Fatalf("as %s it is %s", name, got)
		}
	}
}
