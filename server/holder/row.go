package holder

import (
	"cmp"
	"reflect"
	"sync"
	"time"

	"github.com/kballard/go-shellquote"

	"miao/internal/feed"
	"miao/internal/paths"
	"miao/internal/plain"
	"miao/internal/version"
	"miao/internal/wire"
	"miao/server/agent"
	"miao/server/status"
)

// With these, a row stays under wire.MaxRow even if JSON doubles every byte.
const (
	maxLabel = 256
	maxText  = 2 << 10
)

// row is the session's row, and the pool.Events that keep it true. It never
// calls the session, whose lock is taken before its own.
type row struct {
	feed feed.Feed
	// stirred tells the observer that there may be something new to see.
	stirred chan struct{}

	mu       sync.Mutex
	value    wire.Row
	changed  chan struct{} // closed and replaced by each change
	evidence status.State
	facts    agent.Facts
	lastSeen time.Time
}

func newRow(s spec, isAgent bool, features []string) *row {
	r := &row{stirred: make(chan struct{}, 1), changed: make(chan struct{}), evidence: status.Initial(isAgent)}
	r.facts.LastPrompt = s.Prompt
	r.update(func(v *wire.Row) {
		*v = wire.Row{
			ID: s.ID, Name: s.Name, Agent: s.Agent,
			Dir: text(paths.Abbreviate(s.Dir, s.Home), maxText), Branch: gitBranch(s.Dir),
			Holder: wire.Holder{Version: version.Current, Features: features},
		}
		if s.Agent == "" {
			v.HasJob = true
			v.Command = text(shellquote.Join(append([]string{s.Argv0}, s.Args...)...), maxText)
		}
	})
	return r
}

func text(s string, limit int) string { return plain.Clip(plain.Line(plain.Clip(s, limit)), limit) }

// current returns the row, and a channel that is closed when it next changes.
func (r *row) current() (wire.Row, <-chan struct{}) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.value, r.changed
}

// update applies a change under the lock, and publishes the row if it differs.
func (r *row) update(change func(*wire.Row)) wire.Changed {
	r.mu.Lock()
	defer r.mu.Unlock()
	next := r.value
	change(&next)
	r.deriveLocked(&next)
	if !reflect.DeepEqual(next, r.value) {
		if next.Status != r.value.Status || next.WaitID != r.value.WaitID {
			next.StatusSince = time.Now().UTC().Truncate(time.Millisecond)
		}
		next.Holder.Rev++
		r.value = next
		r.feed.Set(next.ID, wire.TypeRow, wire.JSON(next))
		close(r.changed)
		r.changed = make(chan struct{})
	}
	return wire.Changed{Rev: r.value.Holder.Rev}
}

func (r *row) deriveLocked(v *wire.Row) {
	verdict := r.evidence.Verdict()
	if v.ExitCode != nil {
		verdict, v.HasJob = status.Verdict{Status: wire.StatusExited}, false
	}
	v.Status, v.WaitID, v.Subagents = verdict.Status, verdict.WaitID, verdict.Subagents
	v.Tool = text(verdict.Tool, maxLabel)
	v.Request = wire.Question{
		ID: verdict.Request.ID, Tool: text(verdict.Request.Tool, maxLabel), Summary: text(verdict.Request.Summary, maxText),
	}
	f := r.facts
	v.ConversationID, v.Model, v.ContextTokens = text(f.Conversation, maxLabel), text(f.Model, maxLabel), f.ContextTokens
	v.Title, v.LastPrompt = text(cmp.Or(f.ChosenTitle, f.AutoTitle), maxLabel), text(f.LastPrompt, maxText)
}

func (r *row) learn(event agent.Event) wire.Changed {
	return r.update(func(*wire.Row) {
		r.facts = r.facts.Merge(event.Facts)
		if event.Signal.Kind != "" {
			r.evidence = r.evidence.Fold(event.Signal)
		}
	})
}

func (r *row) signal(kind status.Kind) { r.learn(agent.Event{Signal: status.Signal{Kind: kind}}) }

func (r *row) knowledge() (status.State, agent.Facts, time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.evidence, r.facts, r.lastSeen
}

func (r *row) Output() {
	select {
	case r.stirred <- struct{}{}:
	default:
	}
}

func (r *row) Reported(payload string) {
	if signal, ok := status.ParseReport(payload); ok {
		r.learn(agent.Event{Signal: signal})
	}
}

// Seen runs for every key, so it rebuilds the row only if that can matter.
func (r *row) Seen() {
	r.mu.Lock()
	r.lastSeen = time.Now()
	waiting := r.value.Status.NeedsYou()
	r.mu.Unlock()
	if waiting {
		r.signal(status.Seen)
	}
}

func (r *row) Windows(count int) { r.update(func(v *wire.Row) { v.Clients = count }) }

func (r *row) Exited(code int) { r.update(func(v *wire.Row) { v.ExitCode = &code }) }
