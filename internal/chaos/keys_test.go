//go:build linux

package chaos

import (
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"miao/internal/rig"
	"miao/internal/wire"
)

const (
	// firstKey starts the private code points. A key is one of them, so that it arrives whole or not at all.
	firstKey = 0xF0000
	// staleAfter leaves a busy laptop some time to hand a key to the network.
	staleAfter = wire.MaxInputDelay + 2*time.Second

	pasteKey, pasteStart, pasteEnd = "\x16", "\x1b[200~", "\x1b[201~"
)

// key is one that was typed, or pasted.
type key struct {
	from                   *window
	at                     time.Time
	pasted, stale, arrived bool
}

// input is what was typed at a program, and how much of its log has been checked.
type input struct {
	keys    []key // by number
	log     string
	checked int
	latest  map[*window]int // the number after the last that arrived from each
	images  int             // how many more may arrive
}

// newKey numbers a key.
func (win *window) newKey(pasted bool) string {
	in := &win.session.input
	in.keys = append(in.keys, key{from: win, at: time.Now(), pasted: pasted})
	return string(rune(firstKey + len(in.keys) - 1))
}

// press types a key, unless the terminal itself would echo it.
func (win *window) press() {
	if win.restOfPaste == "" && !win.HasExited() && !win.IsCooked() {
		win.Type(win.newKey(false))
	}
}

func (win *window) endPaste() {
	win.Type(win.restOfPaste)
	win.Answer()
	win.restOfPaste = ""
}

// markStale forbids the keys that have spent too long in an outage, which ends now.
func (s *session) markStale(outageBegan time.Time) {
	for n, k := range s.input.keys {
		s.input.keys[n].stale = k.stale || k.at.After(outageBegan) && time.Since(k.at) > staleAfter
	}
}

// awaitKey types until a key gets through.
func (win *window) awaitKey() {
	s := win.session
	before := len(s.input.keys)
	s.w.await(func() string {
		win.checkOpen()
		if s.checkKeys(); win.readOnly || s.input.latest[win] > before {
			return ""
		}
		win.press()
		return "no key reaches " + s.name + " from:\n" + win.Screen()
	})
}

// checkKeys reads what the program has logged since the last call. A paste that
// is never closed holds it up, and so fails awaitKey.
func (s *session) checkKeys() {
	log := rig.ReadFile(s.input.log)
	rest := log[s.input.checked:]
	for rest != "" && utf8.FullRuneInString(rest) && !strings.HasPrefix(pasteStart, rest) {
		if inside, isPaste := strings.CutPrefix(rest, pasteStart); isPaste {
			text, after, isClosed := strings.Cut(inside, pasteEnd)
			if !isClosed {
				break
			}
			s.checkPaste(text)
			rest = after
		} else {
			r, size := utf8.DecodeRuneInString(rest)
			s.checkKey(r, false)
			rest = rest[size:]
		}
	}
	s.input.checked = len(log) - len(rest)
}

func (s *session) checkPaste(text string) {
	if !strings.HasPrefix(text, "/") {
		for _, r := range text {
			s.checkKey(r, true)
		}
		return
	}
	s.countImage()
	if stored := rig.ReadFile(text); stored != string(s.w.image) {
		s.w.t.Fatalf("%s was pasted %s, whose %d bytes are not the image's %d", s.name, text, len(stored), len(s.w.image))
	}
	rig.Must(s.w.t, os.Remove(text))
}

func (s *session) countImage() {
	if s.input.images--; s.input.images < 0 {
		s.w.t.Fatalf("%s got a paste twice", s.name)
	}
}

func (s *session) checkKey(r rune, pasted bool) {
	in, n, t := &s.input, int(r-firstKey), s.w.t
	if string(r) == pasteKey { // the window could not read the clipboard
		s.countImage()
		return
	} else if n < 0 || n >= len(in.keys) {
		t.Fatalf("%s read %q, which nobody typed", s.name, r)
	}
	switch k := in.keys[n]; {
	case k.arrived:
		t.Fatalf("%s read key %d twice", s.name, n)
	case n < in.latest[k.from]:
		t.Fatalf("%s read key %d after key %d", s.name, n, in.latest[k.from]-1)
	case k.stale:
		t.Fatalf("%s read key %d, which is stale: it was typed %v ago", s.name, n, time.Since(k.at))
	case k.from.readOnly:
		t.Fatalf("%s read key %d from a read-only window", s.name, n)
	case k.pasted && !pasted:
		t.Fatalf("%s read key %d of a paste as if it were typed", s.name, n)
	}
	if in.latest == nil {
		in.latest = map[*window]int{}
	}
	in.keys[n].arrived, in.latest[in.keys[n].from] = true, n+1
}
