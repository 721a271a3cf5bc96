package status

import (
	"cmp"
	"slices"

	"miao/internal/wire"
)

// wait is an open question to the user. A hook, a report and the screen may each
// tell of it, in any order, and it is one wait all the same.
type wait struct {
	id     int
	by     Kind
	status wire.Status

	asked   bool // a hook told of it
	request Signal

	shown            bool // a report says that its dialog is up
	shownBy, message string

	touched bool // the user has typed at it
	replied bool
}

func (w wait) isGuess() bool { return !w.asked && !w.shown }

// isSameCall goes by ids where both signals have one.
func isSameCall(a, b Signal) bool {
	if a.Call != "" && b.Call != "" {
		return a.Call == b.Call
	}
	return a.Source == b.Source && a.Tool == b.Tool && a.Summary == b.Summary
}

func (s *State) raise(w wait) {
	if len(s.waits) < maxTracked {
		w.id = s.nextID()
		s.waits = append(s.waits, w)
	}
}

// unclaimed returns the first wait that passes the test, or else a new one.
func (s *State) unclaimed(test func(wait) bool, fresh wait) *wait {
	if i := slices.IndexFunc(s.waits, test); i >= 0 {
		return &s.waits[i]
	}
	s.raise(fresh)
	return &s.waits[len(s.waits)-1]
}

func (s *State) ask(signal Signal) {
	if signal.Tool == "" || signal.Summary == "" {
		if signal.Question && slices.ContainsFunc(s.waits, func(w wait) bool { return w.asked && w.request.Question }) {
			return // a second word of the same question
		}
		signal = s.completed(signal)
	}
	w := s.unclaimed(func(w wait) bool { return !w.asked }, wait{})
	w.asked, w.by, w.request, w.status = true, Asked, signal, wire.StatusApproval
	if signal.Question {
		w.status = wire.StatusDecision
	}
}

// completed fills a request in from the tool call that it is about, if only one can be meant.
func (s *State) completed(request Signal) Signal {
	meant := slices.DeleteFunc(slices.Clone(s.calls), func(call Signal) bool {
		differs := func(a, b string) bool { return a != "" && b != "" && a != b }
		return differs(call.Call, request.Call) || differs(call.Tool, request.Tool) || differs(call.Summary, request.Summary)
	})
	if len(meant) == 1 && request.Source == "" {
		call := meant[0]
		request.Call, request.Tool = cmp.Or(request.Call, call.Call), call.Tool
		request.Summary, request.Detail = call.Summary, cmp.Or(request.Detail, call.Detail)
	}
	return request
}

func (s *State) block(signal Signal) {
	sameReporter := func(w wait) bool { return w.shown && w.shownBy == signal.Source }
	if slices.ContainsFunc(s.waits, func(w wait) bool { return sameReporter(w) && w.message == signal.Summary }) {
		return
	}
	s.endWaits(sameReporter) // its next dialog has replaced the last
	w := s.unclaimed(func(w wait) bool { return !w.shown }, wait{by: Reported, status: signal.State})
	w.shown, w.shownBy, w.message = true, signal.Source, signal.Summary
}

// witness takes a hint that a dialog is up.
func (s *State) witness(now, before Signal) {
	if now.Kind == ScreenSays && before.State.Asking() && len(s.waits) > 0 {
		// The text has changed, so this may be the next dialog.
		if w := s.waits[0]; w.isGuess() || w.touched && len(s.waits) > 1 {
			s.waits = s.waits[1:]
		}
	}
	w := s.unclaimed(func(wait) bool { return true }, wait{by: now.Kind, status: now.State})
	if now.Kind == ScreenSays && !w.shown {
		if w.message = now.Summary; !w.asked {
			w.status = now.State
		}
	}
}

// touch ends a wait that rests on text alone. The screen raises it anew if the dialog is still there.
func (s *State) touch() {
	if len(s.waits) == 0 {
		return
	}
	if s.waits[0].touched = true; s.waits[0].isGuess() && !s.agentSaysAsking() {
		s.waits = s.waits[1:]
		s.latest[ScreenSays] = Signal{}
	}
}

func (s *State) reply(id string) {
	if i := slices.IndexFunc(s.waits, func(w wait) bool { return waitID(w.id) == id }); i >= 0 {
		s.waits[i].touched, s.waits[i].replied = true, true
	}
}

func (s *State) endWaits(over func(wait) bool) { s.waits = slices.DeleteFunc(s.waits, over) }

// endWaitsOf leaves a shown wait alone: only its report knows when its dialog has gone.
func (s *State) endWaitsOf(source string) {
	s.endWaits(func(w wait) bool { return !w.shown && w.request.Source == source })
	if source == "" && len(s.waits) == 0 && s.latest[ScreenSays].State.Asking() {
		s.latest[ScreenSays] = Signal{} // so that a dialog that outlasts the turn is seen again
	}
}

// Waits lists the ids of the open waits, oldest first.
func (s State) Waits() (ids []string) {
	for _, w := range s.waits {
		ids = append(ids, waitID(w.id))
	}
	return ids
}

// Asks lists the ids of the open waits that a hook told of.
func (s State) Asks() (ids []string) {
	for _, w := range s.waits {
		if w.asked {
			ids = append(ids, waitID(w.id))
		}
	}
	return ids
}
