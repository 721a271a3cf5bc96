package status

import (
	"slices"
	"time"

	"miao/internal/wire"
)

const (
	// settle is how long a hint says idle before it is believed. A hook that knows
	// how the turn ended, or a dialog, comes within that time.
	settle = 700 * time.Millisecond
	// hintLag is how long a hint may go on showing a turn that a hook has ended.
	hintLag = 2 * time.Second
	// fileLag is how long a status file may go on showing a dialog that has closed. It
	// must be less than the 2 s after which a holder looks at a quiet agent again.
	fileLag = time.Second
	// escapeLag is how long an agent may take to stop once it is interrupted.
	escapeLag = 3 * time.Second
	// dialogLag is how long after a request an agent may take to report its dialog.
	dialogLag = time.Second
	// startLimit ends the start-up of an agent whose prompt is never recognised.
	startLimit = time.Minute
)

// Deadline says when what is only inferred stops holding, given how long a lease
// lasts. The caller then folds Expired. It is zero if nothing can expire.
func (s State) Deadline(lease time.Duration) time.Time {
	heard := s.latest[hook].At
	switch verdict := s.Verdict(); {
	case s.seemsDecided():
		return latest(s.waits[len(s.waits)-1].request.At, s.latest[Reported].At).Add(dialogLag)
	case len(s.waits) > 0:
	case verdict.DecidedBy == Signalled:
		if verdict.Status.Busy() {
			return s.told.At.Add(lease)
		}
	case s.subagentsHaveEnded(): // the agent usually takes up their results
		return heard.Add(hintLag)
	case s.hasStopped():
		return latest(s.lead().At, heard, s.latest[Replied].At).Add(settle)
	case !verdict.Status.Busy() || s.decidedBy == OutputSays:
	case verdict.Status == wire.StatusStarting:
		return s.latest[launched].At.Add(startLimit)
	case s.afterTurn.Kind != "" && !s.compacting:
		if len(s.jobs) == 0 {
			return latest(heard, s.afterTurn.At).Add(lease)
		}
	case !s.reporting:
		return latest(heard, s.lead().At, s.latest[OutputSays].At).Add(lease)
	}
	return time.Time{}
}

func (s State) subagentsHaveEnded() bool {
	return s.afterTurn.Work.Subagents > 0 && s.latest[hook].Kind == SubagentEnded && len(s.subagents) == 0
}

// hasStopped reports whether a hint contradicts a turn that is held to be running.
func (s State) hasStopped() bool {
	lead := s.lead()
	if s.reporting || s.phase != wire.StatusWorking || lead.State != wire.StatusIdle || !slices.Contains(s.trusted, lead.Kind) {
		return false
	}
	// Text is too easily misread to overrule a hook, unless the user's key agrees.
	return lead.Kind != ScreenSays || isHint(s.decidedBy) || s.wasEscaped()
}

func (s State) wasEscaped() bool {
	at := s.latest[Escaped].At
	return at.After(s.lead().At.Add(-escapeLag)) && at.After(s.workingSince)
}

func (s *State) expire() {
	by := Expired
	switch {
	case s.seemsDecided():
		s.setAside()
		return
	case len(s.waits) > 0:
		return
	case s.told.Kind != "":
		s.told = Signal{}
		return
	case s.subagentsHaveEnded():
		s.afterTurn.Work.Subagents = 0
		return
	case s.hasStopped():
		by = s.lead().Kind
	default:
		s.afterTurn, s.subagents = Signal{}, nil
	}
	s.endTurn()
	switch {
	case s.reporting:
	case s.phase == wire.StatusStarting, s.phase == wire.StatusWorking && s.wasEscaped():
		s.enter(wire.StatusIdle, by)
	case s.phase == wire.StatusWorking:
		s.enter(wire.StatusDone, by)
	}
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }
