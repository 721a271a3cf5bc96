package status

import (
	"slices"
	"time"

	"miao/internal/wire"
)

// maxTracked bounds each list that an agent can grow.
const maxTracked = 64

// State is all the evidence that still matters. Begin with Initial.
type State struct {
	phase             wire.Status // starting, idle, working, done or error
	decidedBy         Kind
	now, workingSince time.Time
	dialogClosed      time.Time // when the last wait that was more than a guess ended
	// While the agent sends reports, they alone move the phase: hooks miss interruptions.
	reporting bool
	hooked    bool

	compacting bool
	calls      []Signal // the agent's own tool calls that are running
	subagents  []string
	jobs       []string // background work that is reporting
	afterTurn  Signal   // the end of a turn that nothing has followed yet
	lastEnd    Signal   // the end of the last turn that left jobs behind
	waits      []wait
	aside      []wait // requests that have brought no dialog: see seemsDecided
	told       Signal // by `miao signal`

	// latest has the last signal from each of the sources.
	latest map[Kind]Signal
	// trusted are the hints that have ever said working, so that their idle means something.
	trusted []Kind

	// Each new reason to need the user takes the next number.
	lastID, phaseID, reviewID, toldID int
}

// Initial is the state of a program that started at a time. Its waits are numbered from after lastID.
func Initial(isAgent bool, at time.Time, lastID int) State {
	s := State{phase: wire.StatusIdle, decidedBy: launched, lastID: lastID, latest: map[Kind]Signal{launched: {Kind: launched, At: at}}}
	if isAgent {
		s.phase = wire.StatusStarting
	}
	return s
}

// Next is Initial for the next program in the same session.
func (s State) Next(isAgent bool, at time.Time) State { return Initial(isAgent, at, s.lastID) }

// Reporting reports whether the program is sending OSC 7501.
func (s State) Reporting() bool { return s.reporting }

// Starting reports whether the agent's prompt has yet to come up.
func (s State) Starting() bool { return s.phase == wire.StatusStarting }

// BetweenTurns reports whether the agent is at its prompt, whatever goes on in the background.
func (s State) BetweenTurns() bool { return s.phase != wire.StatusWorking || s.afterTurn.Kind != "" }

// Hooked reports whether a hook has told of a turn.
func (s State) Hooked() bool { return s.hooked }

// Fold returns the state after one more signal.
func (s State) Fold(signal Signal) State {
	s.waits, s.aside, s.calls = slices.Clone(s.waits), slices.Clone(s.aside), slices.Clone(s.calls)
	s.subagents, s.jobs, s.trusted = slices.Clone(s.subagents), slices.Clone(s.jobs), slices.Clone(s.trusted)
	before := s.latest[signal.Kind]
	if isHint(signal.Kind) && before.State == signal.State && before.Summary == signal.Summary && before.Work == signal.Work {
		return s
	}
	if s.isLeftOver(signal) {
		return s // and not remembered, so that it counts if the next look still finds it
	}
	wasAsked := s.isAsked()
	s.now = signal.At
	s.remember(signal)
	switch signal.Kind {
	case Seen, Typed, Escaped:
		s.attend(signal.Kind)
	case Signalled:
		s.told, s.toldID = signal, s.nextID()
	case Reported:
		s.report(signal)
	case FileSays, TitleSays, ProgressSays, ScreenSays:
		s.hint(signal, before)
	case Notified:
		s.notify(signal)
	case OutputSays:
		s.guess(signal)
	case JobsFound:
		s.findJobs(signal)
	case Replied:
		s.reply(signal.Call)
	case Expired:
		s.expire()
	case Ready:
		// At start-up this comes before the prompt, and before dialogs that no hook tells of.
		if s.hooked && !s.reporting && !s.compacting && signal.Source == "" {
			s.endTurn()
			s.enter(wire.StatusIdle, Ready)
		}
	default:
		s.hooked = true
		s.hook(signal)
	}
	if wasAsked && !s.isAsked() {
		s.dialogClosed = s.now
	}
	return s
}

func (s *State) nextID() int {
	s.lastID++
	return s.lastID
}

func (s *State) enter(phase wire.Status, by Kind) {
	if s.decidedBy = by; s.phase != phase {
		s.phase, s.phaseID = phase, s.nextID()
		if phase == wire.StatusWorking {
			s.workingSince = s.now
		}
		if by != OutputSays && by != Seen {
			s.told = Signal{}
		}
	}
}

func (s *State) attend(kind Kind) {
	if s.phase == wire.StatusDone {
		s.enter(wire.StatusIdle, Seen)
	}
	if s.told.State == wire.StatusDone || kind != Seen && s.told.State.NeedsYou() {
		s.told = Signal{}
	}
	if kind != Seen {
		s.touch()
	}
}

func (s *State) report(signal Signal) {
	s.endWaits(wait.isGuess)
	if signal.State.Asking() {
		s.reporting = s.reporting || signal.Source == ""
		s.block(signal)
		return
	}
	s.endWaits(func(w wait) bool { return w.shown && w.shownBy == signal.Source })
	if signal.Source != "" {
		s.reportJob(signal)
		return
	}
	s.reporting = signal.State != cleared
	if signal.State == wire.StatusWorking {
		s.enter(wire.StatusWorking, Reported)
		return
	}
	s.endTurn()
	switch signal.State {
	case wire.StatusDone:
		// A repeated report is not news to a user who has seen the first.
		if s.decidedBy != Seen {
			s.enter(wire.StatusDone, Reported)
		}
	case wire.StatusError:
		s.enter(wire.StatusError, Reported)
	case cleared:
		s.waits, s.aside, s.jobs, s.subagents, s.afterTurn = nil, nil, nil, nil, Signal{}
		s.enter(wire.StatusIdle, Reported)
	default:
		if s.phase == wire.StatusWorking { // it was interrupted
			s.afterTurn, s.subagents = Signal{}, nil
			if len(s.jobs) > 0 { // no hook lists them now
				s.afterTurn = s.lastEnd
				s.afterTurn.Work.Subagents = 0
			}
		}
		// An ended turn still needs the user, however the agent now describes it.
		if !s.phase.NeedsYou() {
			s.enter(wire.StatusIdle, Reported)
		}
	}
}

func (s *State) reportJob(signal Signal) {
	if signal.State == wire.StatusWorking {
		s.jobs = with(s.jobs, signal.Source)
	} else if s.jobs = without(s.jobs, signal.Source); len(s.jobs) == 0 {
		s.afterTurn, s.lastEnd = Signal{}, Signal{}
	}
}

func (s *State) hook(signal Signal) {
	isOwn := signal.Source == ""
	move := func(phase wire.Status) {
		if isOwn && (!s.reporting || s.phase == wire.StatusStarting) {
			s.enter(phase, signal.Kind)
		}
	}
	switch signal.Kind {
	case TurnBegan:
		s.endTurn()
		s.afterTurn = Signal{}
		move(wire.StatusWorking)
	case ToolBegan:
		if isOwn {
			s.calls, s.afterTurn = append(s.calls[max(len(s.calls)-maxTracked, 0):], signal), Signal{}
			s.compacting = false
		}
		move(wire.StatusWorking)
	case Asked:
		s.ask(signal)
	case Answered:
		s.endWaits(func(w wait) bool { return !w.shown && w.asked && isSameCall(w.request, signal) })
	case ToolEnded:
		s.endWaits(func(w wait) bool { return !w.shown && w.asked && isSameCall(w.request, signal) })
		s.calls = slices.DeleteFunc(s.calls, func(call Signal) bool { return isSameCall(call, signal) })
	case ToolsEnded:
		if s.endWaitsOf(signal.Source); isOwn {
			s.calls = nil
		}
	case TurnEnded:
		s.endTurn()
		s.afterTurn, s.lastEnd, s.reviewID = signal, signal, s.nextID()
		if signal.Listed && signal.Work.Subagents == 0 {
			s.subagents = nil
		}
		// Some agents tell of the end of a turn that has just failed or been interrupted.
		if s.decidedBy != TurnFailed && s.decidedBy != TurnInterrupted {
			move(wire.StatusDone)
		}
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
		s.endWaits(func(w wait) bool { return !isOwn && !w.shown && w.request.Source == signal.Source })
	case CompactionBegan, CompactionEnded:
		s.compacting = signal.Kind == CompactionBegan
	}
}

func (s *State) findJobs(signal Signal) {
	if s.afterTurn.Kind == "" && s.hooked {
		return // a turn has begun meanwhile
	}
	signal.Work.Subagents, signal.Listed = s.afterTurn.Work.Subagents, s.afterTurn.Listed
	if s.afterTurn.Kind == "" {
		s.reviewID = s.nextID()
	}
	s.afterTurn = signal
}

func (s *State) endTurn() {
	s.calls, s.compacting = nil, false
	s.endWaitsOf("")
}

func with[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) || len(list) >= maxTracked {
		return list
	}
	return append(list, item)
}

func without(list []string, id string) []string {
	return slices.DeleteFunc(list, func(other string) bool { return other == id })
}
