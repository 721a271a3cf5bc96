package status

import (
	"cmp"
	"fmt"

	"miao/internal/wire"
)

// Verdict is what a State means for the session's row.
type Verdict struct {
	Status wire.Status
	// DecidedBy is the kind of signal that the status rests on.
	DecidedBy Kind
	// WaitID is set while the user is needed, and differs for each new reason.
	WaitID    string
	Request   wire.Question
	Tool      string
	Subagents int
}

// Verdict weighs the evidence. A wait outranks everything.
func (s State) Verdict() Verdict {
	v := Verdict{Status: s.phase, DecidedBy: s.decidedBy, Tool: s.tool, Subagents: len(s.subagents)}
	switch {
	case len(s.waits) > 0:
		w := s.waits[0]
		v.Status, v.DecidedBy, v.WaitID = wire.StatusApproval, w.by, waitID(w.id)
		if w.question {
			v.Status = wire.StatusDecision
		}
		v.Request = wire.Question{ID: v.WaitID, Tool: w.tool, Summary: cmp.Or(w.summary, w.message)}
	case s.phase == wire.StatusError:
		v.WaitID = waitID(s.phaseID)
	case s.compacting:
		v.Status, v.DecidedBy = wire.StatusCompacting, CompactionBegan
	case s.afterTurn.Subagents > 0, s.afterTurn.Unlisted && len(s.subagents) > 0:
		v.Status, v.DecidedBy = wire.StatusWorking, TurnEnded
	case s.afterTurn.Tasks > 0:
		v.Status, v.DecidedBy = wire.StatusTask, TurnEnded
	case s.phase == wire.StatusDone:
		v.WaitID = waitID(s.phaseID)
	}
	return v
}

func waitID(n int) string { return fmt.Sprintf("r%d", n) }
