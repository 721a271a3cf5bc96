package tui

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"miao/dashboard/draw"
	"miao/internal/plain"
)

const (
	messageLife = 5 * time.Second
	// maxMessageLines is enough for an error that names its host, step and fix.
	maxMessageLines = 4
	maxMessages     = 200
)

// hint is a key and what it does.
type hint struct{ key, action string }

type message struct {
	text    string
	isError bool
	at      time.Time
}

// footer is the keys that apply now, under the latest message.
type footer struct {
	message
	until   time.Time // zero if the message stays until a key is pressed
	history []message
	// logFile is "" unless the user is debugging.
	logFile string
}

func (f *footer) record(text string, isError bool) message {
	said := message{plain.Line(text), isError, time.Now()}
	if text != "" {
		f.history = append(f.history[max(len(f.history)-maxMessages+1, 0):], said)
		f.debug(said.text)
	}
	return said
}

func (f *footer) debug(text string) {
	if f.logFile == "" {
		return
	}
	if file, err := os.OpenFile(f.logFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		_, _ = fmt.Fprintln(file, time.Now().Format(time.RFC3339Nano), text)
		file.Close()
	}
}

func (f *footer) say(text string) {
	f.message, f.until = f.record(text, false), time.Now().Add(messageLife)
}

// hold is for work in progress, whose outcome replaces it, and for what takes a while to read.
func (f *footer) hold(text string) { f.message, f.until = f.record(text, false), time.Time{} }

func (f *footer) fail(text string) { f.message, f.until = f.record(text, true), time.Time{} }

// mention is hold for what must not hide an error.
func (f *footer) mention(text string) {
	if f.isError {
		f.record(text, false)
	} else {
		f.hold(text)
	}
}

// failAll shows the first of the problems, and the key that shows the rest.
func (f *footer) failAll(problems []string, key string) {
	for _, problem := range slices.Backward(problems) {
		f.fail(problem)
	}
	if len(problems) > 1 {
		f.text += fmt.Sprintf(" (and %d more: %s)", len(problems)-1, key)
	}
}

func (f *footer) clear() { f.message, f.until = message{}, time.Time{} }

func (f *footer) expire(now time.Time) {
	if !f.until.IsZero() && now.After(f.until) {
		f.clear()
	}
}

func (t theme) message(said message) draw.Style {
	if said.isError {
		return t.failure
	}
	return draw.Plain
}

// height spares the usual footer being drawn for each layout.
func (f *footer) height(m *model) int {
	if f.text == "" && m.front() == nil && m.keys.prefix == "" {
		return 1
	}
	return len(f.view(m))
}

func (f *footer) view(m *model) (lines []string) {
	paint := func(hints ...hint) (parts []string) {
		for _, h := range hints {
			parts = append(parts, m.theme.heading.Paint(h.key)+" "+draw.Faint.Paint(h.action))
		}
		return parts
	}
	if f.text != "" {
		lines = draw.Wrap(f.text, m.theme.message(f.message), m.width)
		lines = lines[:min(len(lines), maxMessageLines)]
	}
	switch help := m.keys.label("help"); {
	case m.front() != nil:
		// A panel's keys are in no help, so they may take more lines.
		keys := flow(paint(m.front().hints(m)...), m.width)
		return append(lines, keys[:min(len(keys), max(m.height/10, 1))]...)
	case m.keys.prefix != "":
		menu := inColumns(paint(m.keys.following(m)...), m.width)
		return menu[:min(len(menu), max(m.height-1-leastPane, 1))]
	case help != "":
		last := "  " + paint(hint{help, "help"})[0] + " "
		room := m.width - draw.Width(last)
		return append(lines, draw.Fit(joinWhileFits(paint(m.keys.offered(m)...), room), room)+last)
	}
	return append(lines, joinWhileFits(paint(m.keys.offered(m)...), m.width))
}

// flow puts on each line as many parts as fit.
func flow(parts []string, width int) (lines []string) {
	for len(parts) > 0 {
		count := fitting(parts, width)
		lines, parts = append(lines, joinWhileFits(parts[:count], width)), parts[count:]
	}
	return lines
}

// inColumns fills each column before the next. It returns at least one line.
func inColumns(parts []string, width int) []string {
	widest := 1
	for _, part := range parts {
		widest = max(widest, draw.Width(part)+2)
	}
	across := max((width-1)/widest, 1)
	lines := make([]string, max((len(parts)+across-1)/across, 1))
	for i, part := range parts {
		lines[i%len(lines)] += draw.Fit(part, widest)
	}
	for i, line := range lines {
		lines[i] = draw.Cut(" "+strings.TrimRight(line, " "), width, "")
	}
	return lines
}
