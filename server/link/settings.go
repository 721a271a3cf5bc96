package link

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"miao/internal/wake"
	"miao/internal/wire"
	"miao/server/state"
)

// settings are the laptop's. New holders start with them, and running ones are told.
type settings struct {
	latest  atomic.Pointer[wire.Settings]
	changed wake.Bell
}

func (s *settings) current() wire.Settings {
	if latest := s.latest.Load(); latest != nil {
		return *latest
	}
	return wire.Settings{}
}

func (s *settings) set(latest wire.Settings) (wire.None, error) {
	s.latest.Store(&latest)
	s.changed.Ring()
	return wire.None{}, nil
}

func (s *settings) passOn(ctx context.Context, store state.Store) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.changed:
		}
		for _, id := range slices.Compact(slices.Sorted(slices.Values(store.IDs()))) {
			_ = ask(ctx, store, id, wire.KindSettings, s.current(), answerPatience) // one that is lost or older keeps what it has
		}
	}
}

// ask makes a request of a holder, for its effect.
func ask(ctx context.Context, store state.Store, id string, kind wire.Kind, params any, patience time.Duration) error {
	conn, err := store.Dial(id)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return conn.Call(ctx, wire.Open{Kind: kind, Session: id}, params, &wire.None{}, nil)
}
