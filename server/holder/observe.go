package holder

import (
	"cmp"
	"context"
	"runtime/debug"
	"strings"
	"time"

	"miao/internal/paths"
	"miao/internal/proc"
	"miao/internal/wire"
	"miao/server/agent"
	"miao/server/status"
)

const (
	// lookAfter lets a burst of output end before it is looked at.
	lookAfter = 200 * time.Millisecond
	// quietAfter is how long a program is silent before it counts as at rest.
	quietAfter = 2 * time.Second
)

// observe keeps up the parts of the row that no event carries. Only output or a
// hook wakes it, so an idle holder runs no timer.
func (h *holder) observe(ctx context.Context) {
	var transcript agent.Transcript
	var quiet <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-quiet:
			h.look(&transcript, false)
			debug.FreeOSMemory()
		case <-h.row.stirred:
			select {
			case <-ctx.Done():
			case <-time.After(lookAfter):
			}
			h.look(&transcript, true)
			quiet = time.After(quietAfter)
		}
	}
}

func (h *holder) look(transcript *agent.Transcript, printing bool) {
	dir, hasJob := h.spec.Dir, h.spec.Agent == ""
	if h.spec.Agent == agent.Shell {
		front := h.session.Foreground()
		dir, hasJob = cmp.Or(proc.Dir(h.session.PID()), dir), front != 0 && front != h.session.PID()
	}
	branch := gitBranch(dir)
	before, _ := h.row.current()
	h.row.update(func(r *wire.Row) {
		r.Dir, r.Branch, r.HasJob = text(paths.Abbreviate(dir, h.spec.Home), maxText), branch, hasJob
	})
	if h.adapter != nil {
		h.lookAtAgent(transcript, printing)
		return
	}
	if before.HasJob && !hasJob {
		h.row.learn(agent.Event{Signal: status.Withdrawn})
	}
	title := h.session.Title()
	h.row.update(func(*wire.Row) { h.row.facts.AutoTitle = title })
	_, _, lastSeen := h.row.knowledge()
	if !printing || !hasJob {
		h.row.signal(status.Quiet)
	} else if isEcho := time.Since(lastSeen) < 2*lookAfter; !isEcho {
		h.row.signal(status.Active)
	}
}

func (h *holder) lookAtAgent(transcript *agent.Transcript, printing bool) {
	evidence, known, _ := h.row.knowledge()
	found := transcript.Advance(known.Transcript, h.adapter.ParseTranscript)
	if h.adapter.ParseTitle != nil {
		found.AutoTitle = h.adapter.ParseTitle(h.session.Title())
	}
	h.row.update(func(*wire.Row) {
		if h.row.facts.Transcript == known.Transcript {
			h.row.facts = h.row.facts.Merge(found)
		}
	})
	if evidence.Heard() {
		return
	}
	screen, _ := h.session.Screen(wire.Peek{})
	switch text := strings.Join(screen.Lines, "\n"); {
	case h.adapter.Dialog.MatchString(text):
		h.row.signal(status.DialogShown)
	case !printing && strings.TrimSpace(text) != "":
		h.row.signal(status.Quiet)
	}
}
