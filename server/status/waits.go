package status

import "slices"

// wait is an open question to the user. A hook and a report may each tell of
// it, in either order, and it is one wait all the same.
type wait struct {
	id       int
	by       Kind
	question bool
	guessed  bool // from the screen's text alone

	asked                 bool // a hook told of it
	source, tool, summary string

	shown            bool // a report says that its dialog is up
	shownBy, message string
}

func (s *State) raise(w wait) {
	if len(s.waits) < maxTracked {
		s.lastID++
		w.id = s.lastID
		s.waits = append(s.waits, w)
	}
}

func (s *State) ask(signal Signal) {
	i := slices.IndexFunc(s.waits, func(w wait) bool { return !w.asked })
	if i < 0 {
		s.raise(wait{by: Asked})
		i = len(s.waits) - 1
	}
	w := &s.waits[i]
	w.asked, w.question = true, signal.Question
	w.source, w.tool, w.summary = signal.Source, signal.Tool, signal.Summary
}

func (s *State) block(signal Signal) {
	sameReporter := func(w wait) bool { return w.shown && w.shownBy == signal.Source }
	if slices.ContainsFunc(s.waits, func(w wait) bool { return sameReporter(w) && w.message == signal.Summary }) {
		return
	}
	s.endWaits(sameReporter) // its next dialog has replaced the last
	i := slices.IndexFunc(s.waits, func(w wait) bool { return !w.shown })
	if i < 0 {
		s.raise(wait{by: Reported, question: signal.Question})
		i = len(s.waits) - 1
	}
	w := &s.waits[i]
	w.shown, w.shownBy, w.message = true, signal.Source, signal.Summary
}

func (s *State) endWaits(over func(wait) bool) { s.waits = slices.DeleteFunc(s.waits, over) }

// endWaitsOf leaves a shown wait alone: only its report knows when its dialog has gone.
func (s *State) endWaitsOf(source string) {
	s.endWaits(func(w wait) bool { return !w.shown && w.source == source })
}

func (s *State) endToolWaits(signal Signal) {
	if signal.Kind == ToolsEnded {
		s.endWaitsOf(signal.Source)
		return
	}
	s.endWaits(func(w wait) bool {
		return !w.shown && w.source == signal.Source && w.tool == signal.Tool && w.summary == signal.Summary
	})
}
