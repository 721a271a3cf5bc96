package status

import (
	"slices"

	"miao/internal/wire"
)

// maxTracked bounds each list that an agent can grow.
const maxTracked = 64

// State is all the evidence that still matters. Begin with Initial.
type State struct {
	phase wire.Status // starting, idle, working, done or error
	// While the agent sends reports, they alone move the phase: hooks miss interruptions.
	reporting bool
	hooked    bool
	decidedBy Kind

	compacting bool
	tool       string
	subagents  []string
	jobs       []string // background work that is reporting
	afterTurn  Signal   // the TurnEnded that nothing has followed yet
	waits      []wait

	// Each new reason to need the user takes the next number.
	lastID, phaseID int
}

// Initial is the state of a program that has just been started.
func Initial(isAgent bool) State {
	if isAgent {
		return State{phase: wire.StatusStarting}
	}
	return State{phase: wire.StatusIdle}
}

// Heard reports whether the program speaks for itself, by hooks or reports.
func (s State) Heard() bool { return s.reporting || s.hooked }

// Fold returns the state after one more signal.
func (s State) Fold(signal Signal) State {
	s.waits, s.subagents, s.jobs = slices.Clone(s.waits), slices.Clone(s.subagents), slices.Clone(s.jobs)
	switch signal.Kind {
	case Seen:
		s.endWaits(func(w wait) bool { return w.guessed })
		if s.phase == wire.StatusDone {
			s.enter(wire.StatusIdle, Seen)
		}
	case Active, Quiet, DialogShown:
		if !s.Heard() {
			s.guess(signal.Kind)
		}
	case Reported:
		s.endWaits(func(w wait) bool { return w.guessed })
		s.report(signal)
	case Ready:
		// At start-up this comes before the prompt, and before dialogs that no hook tells of.
		if s.hooked && !s.reporting && !s.compacting && signal.Source == "" {
			s.enter(wire.StatusIdle, Ready)
		}
	default:
		s.endWaits(func(w wait) bool { return w.guessed })
		s.hooked = true
		s.hook(signal)
	}
	return s
}

func (s *State) enter(phase wire.Status, by Kind) {
	if s.phase != phase {
		s.lastID++
		s.phase, s.phaseID, s.decidedBy = phase, s.lastID, by
	}
}

func (s *State) guess(kind Kind) {
	switch kind {
	case Active:
		s.enter(wire.StatusWorking, kind)
	case Quiet:
		s.waits = nil
		s.enter(wire.StatusIdle, kind)
	case DialogShown:
		if len(s.waits) == 0 {
			s.raise(wait{guessed: true, question: true, by: kind})
		}
	}
}

func (s *State) report(signal Signal) {
	if signal.State == reportBlocked {
		s.reporting = s.reporting || signal.Source == ""
		s.block(signal)
		return
	}
	s.endWaits(func(w wait) bool { return w.shown && w.shownBy == signal.Source })
	if signal.Source != "" {
		s.reportJob(signal)
		return
	}
	s.reporting = signal.State != reportClear
	if signal.State == reportWorking {
		s.enter(wire.StatusWorking, Reported)
		return
	}
	s.endTurn()
	switch signal.State {
	case reportDone:
		// A repeated report is not news to a user who has seen the first.
		if s.decidedBy != Seen {
			s.enter(wire.StatusDone, Reported)
		}
	case reportError:
		s.enter(wire.StatusError, Reported)
	case reportClear:
		s.waits, s.jobs = nil, nil
		fallthrough
	default:
		s.afterTurn, s.subagents = Signal{}, nil
		// An ended turn still needs the user, however the agent now describes it.
		if !s.phase.NeedsYou() || signal.State == reportClear {
			s.enter(wire.StatusIdle, Reported)
		}
	}
}

func (s *State) reportJob(signal Signal) {
	if signal.State == reportWorking {
		s.jobs = with(s.jobs, signal.Source)
	} else if s.jobs = without(s.jobs, signal.Source); len(s.jobs) == 0 {
		s.afterTurn = Signal{}
	}
}

func (s *State) hook(signal Signal) {
	move := func(phase wire.Status) {
		if signal.Source == "" && (!s.reporting || s.phase == wire.StatusStarting) {
			s.enter(phase, signal.Kind)
		}
	}
	switch signal.Kind {
	case TurnBegan:
		s.endTurn()
		s.afterTurn = Signal{}
		move(wire.StatusWorking)
	case ToolBegan:
		if signal.Source == "" {
			s.tool, s.afterTurn = signal.Tool, Signal{}
		}
		move(wire.StatusWorking)
	case Asked:
		s.ask(signal)
	case ToolEnded, ToolsEnded:
		s.endToolWaits(signal)
		if signal.Source == "" {
			s.tool = ""
		}
	case TurnEnded:
		s.endTurn()
		s.afterTurn = signal
		move(wire.StatusDone)
	case TurnInterrupted:
		s.endTurn()
		move(wire.StatusIdle)
	case TurnFailed:
		s.endTurn()
		move(wire.StatusError)
	case SubagentBegan:
		s.subagents = with(s.subagents, signal.Source)
	case SubagentEnded:
		s.subagents = without(s.subagents, signal.Source)
		s.endWaitsOf(signal.Source)
	case CompactionBegan, CompactionEnded:
		s.compacting = signal.Kind == CompactionBegan
	}
}

func (s *State) endTurn() {
	s.tool, s.compacting = "", false
	s.endWaitsOf("")
}

func with(list []string, id string) []string {
	if slices.Contains(list, id) || len(list) >= maxTracked {
		return list
	}
	return append(list, id)
}

func without(list []string, id string) []string {
	return slices.DeleteFunc(list, func(other string) bool { return other == id })
}
