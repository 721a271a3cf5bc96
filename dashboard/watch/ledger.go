package watch

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/google/renameio/v2"

	"miao/dashboard/notify"
	"miao/internal/wire"
)

// saveAgainAfter paces a save that fails, as on a full disk.
const saveAgainAfter = time.Second

// ledger keeps the next hub from raising the same waits. A wait enters the file only once
// it has been told of, so a hub that dies meanwhile may repeat an alert, but loses none.
type ledger struct {
	path    string
	changed chan struct{}

	mu      sync.Mutex
	seen    []notify.Wait
	telling map[notify.Wait]bool
}

func newLedger(path string) *ledger {
	return &ledger{path: path, changed: make(chan struct{}, 1), telling: map[notify.Wait]bool{}}
}

func (l *ledger) load() (seen []notify.Wait) {
	saved, _ := os.ReadFile(l.path)
	_ = json.Unmarshal(saved, &seen) // at worst a wait is told of again
	return seen
}

// enter takes all that have been seen, of which the rows' are still to be told of.
func (l *ledger) enter(seen []notify.Wait, rows []wire.Row) {
	l.change(func() {
		l.seen = slices.Clone(seen)
		for _, row := range rows {
			l.telling[notify.WaitOf(row)] = true
		}
	})
}

func (l *ledger) told(row wire.Row) { l.change(func() { delete(l.telling, notify.WaitOf(row)) }) }

func (l *ledger) change(apply func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	apply()
	select {
	case l.changed <- struct{}{}:
	default:
	}
}

// keep saves each change, and the last when ctx ends.
func (l *ledger) keep(ctx context.Context) {
	var again <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			if again != nil || len(l.changed) > 0 {
				_ = l.save()
			}
			return
		case <-l.changed:
		case <-again:
		}
		if again = nil; l.save() != nil {
			again = time.After(saveAgainAfter)
		}
	}
}

func (l *ledger) save() error {
	l.mu.Lock()
	told := slices.DeleteFunc(slices.Clone(l.seen), func(wait notify.Wait) bool { return l.telling[wait] })
	l.mu.Unlock()
	return renameio.WriteFile(l.path, wire.JSON(told), 0o600, renameio.WithTempDir(filepath.Dir(l.path)))
}
