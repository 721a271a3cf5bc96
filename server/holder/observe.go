package holder

import (
	"cmp"
	"context"
	"runtime/debug"
	"slices"
	"time"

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

// observe keeps up the parts of the row that no event carries. Only output, a
// hook or a background job wakes it, so an idle holder runs no timer.
func (h *holder) observe(ctx context.Context) {
	var transcript agent.Transcript
	// A program that prints nothing is looked at too.
	for quiet := time.After(lookAfter); ; {
		select {
		case <-ctx.Done():
			return
		case <-h.jobs.check(h.row):
		case <-quiet:
			h.look(&transcript, true)
			shrink()
		case <-h.row.stirred:
			select {
			case <-ctx.Done():
			case <-time.After(lookAfter):
			}
			h.look(&transcript, false)
			quiet = time.After(quietAfter)
		}
	}
}

// shrink never causes the first collection, whose bookkeeping takes more memory than so small a heap has garbage.
func shrink() {
	var stats debug.GCStats
	if debug.ReadGCStats(&stats); stats.NumGC > 0 {
		debug.FreeOSMemory()
	}
}

func (h *holder) look(transcript *agent.Transcript, quiet bool) {
	h.followFront(quiet)
	k := h.row.knowledge()
	dir, hasJob := h.spec.Dir, h.spec.Agent == ""
	if h.spec.Agent == wire.Shell {
		front := h.session.Foreground()
		dir, hasJob = cmp.Or(proc.Dir(h.session.PID()), dir), front != 0 && front != h.session.PID()
	}
	isEcho := time.Since(k.lastTyped) < 2*lookAfter
	output := status.Signal{Kind: status.OutputSays}
	switch {
	case k.agent.Adapter != nil && k.agent.KnowsWork():
	case quiet || !hasJob && k.agent.Adapter == nil:
		output.State = wire.StatusIdle
	case !isEcho:
		output.State = wire.StatusWorking
	}
	if k.agent.Adapter != nil {
		h.lookAtAgent(k, transcript, quiet)
		dir = h.row.knowledge().dir(dir)
	}
	place := placeOf(dir, h.spec.Home)
	h.row.update(func(r *wire.Row) {
		if k := &h.row.known; k.agent.Adapter == nil {
			if k.facts.AutoTitle = k.title; r.HasJob && !hasJob && k.evidence.Reporting() {
				h.row.learnLocked(signals(status.Withdrawn))
			}
		}
		place(r)
		r.HasJob = hasJob
		h.row.learnLocked(signals(output))
	})
}

func (h *holder) lookAtAgent(k knowledge, transcript *agent.Transcript, quiet bool) {
	var polled agent.Event
	if k.agent.Poll != nil {
		k.agent.Known, k.agent.PID = k.facts, cmp.Or(k.agent.PID, h.session.PID())
		polled = k.agent.Poll(k.agent)
	}
	if id := polled.Facts.Conversation; k.hooksWork && id != "" && id != k.facts.Conversation {
		polled.Facts = agent.Facts{} // a file lags behind the hooks
	}
	read := transcript.Advance(k.facts.Merge(polled.Facts).Transcript, k.agent.ParseTranscript)
	shown := k.agent.Look(h.screenText, k.title, quiet, k.evidence)
	if k.evidence.Starting() && h.isLoading(k, quiet) {
		shown.Signals = slices.DeleteFunc(shown.Signals, func(s status.Signal) bool { return !s.State.Asking() })
	}
	h.row.update(func(*wire.Row) {
		now := h.row.known
		if now.agent.Adapter != k.agent.Adapter {
			return
		}
		if now.facts.Conversation != k.facts.Conversation {
			polled.Facts, read = agent.Facts{}, agent.Facts{}
			*transcript = agent.Transcript{}
		}
		for _, event := range []agent.Event{polled, {Facts: read}, shown} {
			h.row.learnLocked(event)
		}
	})
}

// isLoading reports whether an agent shows a prompt that does not yet belong to the conversation that it continues.
func (h *holder) isLoading(k knowledge, quiet bool) bool {
	return k.agent.ResumesLate && h.spec.Opening.How != "" && (!k.hooksWork || !quiet) ||
		h.spec.Opening.Conversation != "" && k.agent.Greets(h.screenText())
}

func (h *holder) screenText() agent.Text {
	screen, _ := h.session.Screen(wire.Peek{})
	return agent.ScreenText(screen.Lines)
}
