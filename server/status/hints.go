package status

import (
	"slices"

	"miao/internal/wire"
)

// hints are signals that describe a state rather than an event, strongest first.
var hints = []Kind{FileSays, TitleSays, ProgressSays, ScreenSays}

func isHint(kind Kind) bool { return slices.Contains(hints, kind) }

// lead returns the strongest hint that has anything to say.
func (s State) lead() Signal {
	for _, kind := range hints {
		if s.latest[kind].State != "" && (kind == ScreenSays || slices.Contains(s.trusted, kind)) {
			return s.latest[kind]
		}
	}
	return Signal{}
}

// agentSaysAsking reports whether a hint stronger than the screen tells of a dialog.
func (s State) agentSaysAsking() bool {
	return s.latest[FileSays].State.Asking() || s.latest[TitleSays].State.Asking()
}

// isLeftOver reports whether a status file may still be telling of the dialog that has just closed.
func (s State) isLeftOver(signal Signal) bool {
	return signal.Kind == FileSays && signal.State.Asking() && !s.isAsked() && signal.At.Sub(s.dialogClosed) < fileLag
}

// hint takes a change in one hint. That it says idle counts only once it has lasted: see Deadline.
func (s *State) hint(now, before Signal) {
	if now.State == wire.StatusWorking {
		s.trusted = with(s.trusted, now.Kind)
	}
	if !s.hooked && now.Work != before.Work {
		s.findJobs(now)
	}
	if now.Kind == ScreenSays && now.State.Asking() && s.NeedsScreen() {
		s.describe(now.Summary)
	}
	if s.reporting {
		s.hintBesideReports(now, before)
		return
	}
	switch {
	case now.State.Asking():
		s.witness(now, before)
		return
	case now.Kind == ScreenSays && before.State.Asking() && !s.agentSaysAsking():
		s.endWaits(func(w wait) bool { return w.isGuess() || w.touched })
	case now.Kind != ScreenSays && before.State.Asking():
		// A title may blink, so the screen gets its say.
		s.endWaits(func(w wait) bool { return !w.shown && (w.touched || !s.latest[ScreenSays].State.Asking()) })
	case now.Kind != ScreenSays && now.State == wire.StatusWorking:
		s.endWaits(func(w wait) bool { return w.touched })
	}
	lead := s.lead()
	switch {
	case s.phase == wire.StatusStarting && now.Kind == ScreenSays && lead.State == wire.StatusWorking:
		s.enter(wire.StatusWorking, lead.Kind)
	case s.phase == wire.StatusStarting && now.Kind == ScreenSays:
		s.enter(wire.StatusIdle, ScreenSays)
	case s.phase == wire.StatusStarting, s.phase == wire.StatusWorking, now.State != wire.StatusWorking, lead.Kind != now.Kind:
	case !s.hooked || now.At.Sub(s.latest[hook].At) > hintLag:
		s.afterTurn = Signal{}
		s.enter(wire.StatusWorking, now.Kind)
	}
}

// hintBesideReports covers the dialogs between turns, which agents do not report. A title only repeats a report, late.
func (s *State) hintBesideReports(now, before Signal) {
	switch {
	case now.State.Asking():
		if s.recall(func(wait) bool { return true }); s.BetweenTurns() && now.Kind != TitleSays {
			s.witness(now, before)
		}
	case before.State.Asking():
		s.endWaits(func(w wait) bool { return w.isGuess() && w.by == now.Kind })
	}
}

func (s *State) notify(signal Signal) {
	switch {
	case s.reporting || s.hooked:
	case signal.State.Asking() && len(s.waits) == 0:
		s.raise(wait{by: Notified, status: signal.State, message: signal.Summary})
	case !signal.State.Asking():
		s.enter(wire.StatusDone, Notified)
	}
}

// guess judges by output a program that gives nothing better. Output with no State only renews a lease.
func (s *State) guess(signal Signal) {
	if signal.State != "" && !s.reporting && !s.hooked && len(s.trusted) == 0 && !s.phase.NeedsYou() && s.phase != wire.StatusStarting {
		s.enter(signal.State, OutputSays)
	}
}
