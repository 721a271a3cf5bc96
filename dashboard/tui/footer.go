package tui

import (
	"strings"
	"time"

	"miao/internal/plain"
)

const (
	messageLife = 5 * time.Second
	// maxMessageLines is enough for an error that names its host, step and fix.
	maxMessageLines = 4
)

// hint is a key and what it does.
type hint struct{ key, action string }

// footer is the keys that apply now, under the latest message.
type footer struct {
	message string
	isError bool
	until   time.Time // zero if the message stays until a key is pressed
}

func (f *footer) say(message string) {
	*f = footer{message: message, until: time.Now().Add(messageLife)}
}

// hold is for work in progress, whose outcome replaces it.
func (f *footer) hold(message string) { *f = footer{message: message} }

func (f *footer) fail(message string) { *f = footer{message: message, isError: true} }

func (f *footer) clear() { *f = footer{} }

func (f *footer) expire(now time.Time) {
	if !f.until.IsZero() && now.After(f.until) {
		f.clear()
	}
}

func (f *footer) view(m *model) string {
	hints := m.keys.hints(m)
	if m.front() != nil {
		hints = m.front().hints(m)
	}
	var parts []string
	for _, h := range hints {
		parts = append(parts, m.theme.heading.Render(h.key)+" "+m.theme.faint.Render(h.action))
	}
	var lines []string
	if style := m.theme.plain; f.message != "" {
		if f.isError {
			style = m.theme.failure
		}
		lines = wrap(plain.Line(f.message), style, m.width)
	}
	return strings.Join(append(lines[:min(len(lines), maxMessageLines)], joinWhileFits(parts, m.width)), "\n")
}
