package attach

import (
	"fmt"
	"maps"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"miao/internal/keys"
	"miao/internal/lazy"
	"miao/internal/wake"
	"miao/internal/wire"
)

var (
	nameReply  = lazy.Regexp(`^\x1bP>\|([ -~]*)\x1b\\$`)
	colorReply = lazy.Regexp(`^\x1b\](1[012]|4;\d{1,2});([!-~]+)(?:\a|\x1b\\)$`)
	cellReply  = lazy.Regexp(`^\x1b\[6;(\d+);(\d+)t$`)
	placeReply = lazy.Regexp(`^\x1b\[(\d+);\d+R$`)
)

// prober asks the terminal what it is, so that the holder can answer for it.
// Only the goroutine that owns the scanner may call a method that takes one.
type prober struct {
	screen   *screen
	answered wake.Bell

	rounds, places int // asked for and not yet answered
	askedAt        time.Time
	held           []byte

	mu       sync.Mutex
	terminal wire.Terminal
}

// Identity is what the environment says of the terminal.
func Identity() wire.Terminal {
	terminal := wire.Terminal{Env: map[string]string{}}
	for _, name := range wire.TerminalVars {
		if value := os.Getenv(name); value != "" {
			terminal.Env[name] = value
		}
	}
	return terminal
}

func newProber(s *screen) *prober {
	p := &prober{screen: s, answered: wake.New(), terminal: Identity()}
	p.terminal.Colors = map[string]string{}
	return p
}

func (p *prober) ask(scanner *keys.Scanner) {
	queries := []byte("\x1b[>0q\x1b[16t\x1b]10;?\x1b\\\x1b]11;?\x1b\\\x1b]12;?\x1b\\")
	for color := range 16 {
		queries = fmt.Appendf(queries, "\x1b]4;%d;?\x1b\\", color)
	}
	p.rounds++
	scanner.Asking, p.askedAt = true, time.Now()
	// Every terminal answers the last one, and answers in order.
	p.screen.query(append(queries, "\x1b[c"...))
}

// askHolding asks again, and keeps input back until the answers are in.
func (p *prober) askHolding(scanner *keys.Scanner, input []byte) {
	p.held = append(p.held[:0], input...)
	p.ask(scanner)
}

// locate asks where the cursor is, for screen.settle.
func (p *prober) locate(scanner *keys.Scanner) {
	p.places++
	scanner.Asking, p.askedAt = true, time.Now()
	p.screen.query([]byte("\x1b[6n"))
}

// hear reports whether the reply completes the profile.
func (p *prober) hear(scanner *keys.Scanner, reply []byte) (held []byte, complete bool) {
	defer func() { scanner.Asking = p.rounds+p.places > 0 }()
	text := string(reply)
	if m := placeReply().FindStringSubmatch(text); m != nil && p.places > 0 {
		if p.places--; p.places == 0 {
			row, _ := strconv.Atoi(m[1])
			p.screen.settle(row)
		}
		return nil, false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if m := nameReply().FindStringSubmatch(text); m != nil {
		p.terminal.Name = m[1]
	} else if m := colorReply().FindStringSubmatch(text); m != nil {
		p.terminal.Colors[m[1]] = m[2]
	} else if m := cellReply().FindStringSubmatch(text); m != nil {
		p.terminal.CellHeight, _ = strconv.Atoi(m[1])
		p.terminal.CellWidth, _ = strconv.Atoi(m[2])
	}
	if !strings.HasPrefix(text, "\x1b[?") || p.rounds == 0 {
		return nil, false
	}
	if p.rounds--; p.rounds > 0 {
		return nil, false
	}
	p.answered.Ring()
	held, p.held = p.held, nil
	return held, true
}

func (p *prober) age() time.Duration { return time.Since(p.askedAt) }

func (p *prober) await(patience time.Duration) {
	select {
	case <-p.answered:
	case <-time.After(patience):
	}
}

func (p *prober) profile() wire.Terminal {
	p.mu.Lock()
	defer p.mu.Unlock()
	terminal := p.terminal
	terminal.Colors = maps.Clone(terminal.Colors)
	return terminal
}
