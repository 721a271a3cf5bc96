package audit

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func TestAFullLogIsSetAsideOnceAndLosesNoEntry(t *testing.T) {
	state := t.TempDir()
	log := filepath.Join(state, "audit.log")
	if err := os.WriteFile(log+".1", []byte("oldest\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := Append(state, "first"); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(log, maxSize-1); err != nil {
		t.Fatal(err)
	}
	const writers = 20
	var all sync.WaitGroup
	for range writers {
		all.Go(func() {
			if err := Append(state, "entry"); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	aside, _ := os.ReadFile(log + ".1")
	fresh, _ := os.ReadFile(log)
	if !strings.HasPrefix(string(aside), `"first"`) || len(fresh) >= maxSize {
		t.Errorf("the older log starts with %.10q, and the newer has %d bytes", aside, len(fresh))
	}
	if n := strings.Count(string(aside)+string(fresh), "\"entry\"\n"); n != writers {
		t.Errorf("%d entries are left of %d", n, writers)
	}
}
