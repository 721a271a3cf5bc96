package hub

import (
	"context"
	"slices"
	"sync"
	"time"

	"miao/internal/config"
	"miao/internal/wire"
)

// settingsCheck is how soon an edit applies. Unlike a file watcher, a check follows links to a dotfiles folder.
const settingsCheck = time.Second

// settings follows the user's config.
type settings struct {
	mu      sync.Mutex
	stamp   string
	config  config.Config
	changed chan struct{} // closed and replaced by each change
}

// current reads the files again if they have changed.
func (s *settings) current() (config.Config, <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if stamp := config.Stamp(); s.changed == nil || stamp != s.stamp {
		if s.changed != nil {
			close(s.changed)
		}
		s.config, _ = config.Load() // the commands and the dashboard show its warnings
		s.stamp, s.changed = stamp, make(chan struct{})
	}
	return s.config, s.changed
}

func (s *settings) follow(ctx context.Context) {
	ticker := time.NewTicker(settingsCheck)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			s.current()
		}
	}
}

// sendSettings returns once the link has the latest, with a channel that is closed when there are newer ones.
func (h *host) sendSettings(l *link) <-chan struct{} {
	l.configuring.Lock()
	defer l.configuring.Unlock()
	config, changed := h.settings.current()
	if l.configured == changed || !slices.Contains(l.features, string(wire.KindSettings)) {
		return changed
	}
	if conn, err := l.session.Open(); err == nil {
		settings := config.ForHosts()
		settings.Owner, settings.Host = h.dirs.Owner(h.name), h.name
		// If this fails, so does the link, and the next one is sent them.
		_ = conn.Call(h.ctx, wire.Open{Kind: wire.KindSettings}, settings, &wire.None{}, nil)
	}
	l.configured = changed
	return changed
}

func (h *host) keepConfigured(l *link) {
	for {
		select {
		case <-h.sendSettings(l):
		case <-l.session.Done():
			return
		}
	}
}
