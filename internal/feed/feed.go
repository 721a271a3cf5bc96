// Package feed serves a changing set of entries as a row stream: all of them,
// a mark that the set is complete, then each change.
package feed

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"miao/internal/wake"
	"miao/internal/wire"
)

// Feed is a set of entries, each one frame. The zero value is empty and ready.
// A slow reader blocks nobody: it gets only the latest of each entry.
type Feed struct {
	mu      sync.Mutex
	clock   uint64
	entries map[string]entry
	readers map[*reader]struct{}
}

type entry struct {
	frame []byte
	at    uint64
}

type reader struct {
	pending map[string]entry
	wake    wake.Bell
}

// Set adds or replaces an entry.
func (f *Feed) Set(key string, t wire.Type, payload []byte) {
	f.mu.Lock()
	defer f.mu.Unlock()
	frame := wire.Append(nil, t, payload)
	if slices.Equal(frame, f.entries[key].frame) {
		return
	}
	if f.entries == nil {
		f.entries = map[string]entry{}
	}
	f.entries[key] = f.announceLocked(key, frame)
}

// Delete removes an entry, and tells readers so with the given frame.
func (f *Feed) Delete(key string, t wire.Type, payload []byte) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if _, ok := f.entries[key]; ok {
		delete(f.entries, key)
		f.announceLocked(key, wire.Append(nil, t, payload))
	}
}

func (f *Feed) announceLocked(key string, frame []byte) entry {
	f.clock++
	e := entry{frame, f.clock}
	for r := range f.readers {
		r.pending[key] = e
		r.wake.Ring()
	}
	return e
}

// Serve is the wire.Handler of the row stream. It returns when the reader hangs up.
func (f *Feed) Serve(conn *wire.Conn, _ wire.Open) error {
	r := &reader{map[string]entry{}, wake.New()}
	f.mu.Lock()
	if f.readers == nil {
		f.readers = map[*reader]struct{}{}
	}
	f.readers[r] = struct{}{}
	run := wire.Append(inOrder(f.entries), wire.TypeComplete)
	f.mu.Unlock()

	hungUp := make(chan struct{})
	go func() {
		defer close(hungUp)
		conn.Drain()
	}()
	defer func() {
		f.mu.Lock()
		delete(f.readers, r)
		f.mu.Unlock()
		conn.Close()
		<-hungUp
	}()
	for {
		if err := conn.WriteRun(run); err != nil {
			return err
		}
		select {
		case <-hungUp:
			return nil
		case <-r.wake:
		}
		f.mu.Lock()
		run = inOrder(r.pending)
		clear(r.pending)
		f.mu.Unlock()
	}
}

func inOrder(entries map[string]entry) (run []byte) {
	byAge := func(a, b entry) int { return cmp.Compare(a.at, b.at) }
	for _, e := range slices.SortedFunc(maps.Values(entries), byAge) {
		run = append(run, e.frame...)
	}
	return run
}
