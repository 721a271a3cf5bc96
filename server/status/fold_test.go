package status

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"miao/internal/wire"
)

func report(payload string) Signal {
	signal, _ := ParseReport(payload)
	return signal
}

var (
	ready    = Signal{Kind: Ready}
	began    = Signal{Kind: TurnBegan}
	ended    = Signal{Kind: TurnEnded}
	seen     = Signal{Kind: Seen}
	asked    = Signal{Kind: Asked, Tool: "Bash", Summary: "touch x"}
	toolDone = Signal{Kind: ToolEnded, Tool: "Bash", Summary: "touch x"}
	working  = report("state=working:app=claude-code")
	blocked  = report("state=blocked:kind=permission:msg=YXBwcm92ZQ==")
	idle     = report("state=idle")
	done     = report("state=done")
)

func fold(signals ...Signal) State {
	state := Initial(true)
	for _, signal := range signals {
		state = state.Fold(signal)
	}
	return state
}

func TestFold(t *testing.T) {
	for name, test := range map[string]struct {
		signals []Signal
		want    wire.Status
	}{
		"a report alone raises a wait":             {[]Signal{blocked}, wire.StatusApproval},
		"a dialog of no known kind is a decision":  {[]Signal{report("state=blocked")}, wire.StatusDecision},
		"a hook alone raises a wait":               {[]Signal{working, asked}, wire.StatusApproval},
		"typing does not end a real wait":          {[]Signal{working, asked, blocked, seen}, wire.StatusApproval},
		"an earlier working report does not":       {[]Signal{asked, working}, wire.StatusApproval},
		"another tool's result does not":           {[]Signal{asked, {Kind: ToolEnded, Tool: "Read"}}, wire.StatusApproval},
		"a subagent's wait outlasts the turn":      {[]Signal{{Kind: Asked, Source: "sub"}, ended}, wire.StatusApproval},
		"approval by key fires only a report":      {[]Signal{working, asked, blocked, working}, wire.StatusWorking},
		"so does Esc":                              {[]Signal{working, asked, blocked, idle}, wire.StatusIdle},
		"done stands until it is seen":             {[]Signal{working, done, ended, idle}, wire.StatusDone},
		"and does not come back":                   {[]Signal{working, done, seen, done, ended}, wire.StatusIdle},
		"the next turn is done again":              {[]Signal{working, done, seen, working, done}, wire.StatusDone},
		"a dialog on the screen is a decision":     {[]Signal{{Kind: DialogShown}}, wire.StatusDecision},
		"which typing ends":                        {[]Signal{{Kind: DialogShown}, seen}, wire.StatusStarting},
		"output counts only until the agent talks": {[]Signal{began, ended, seen, {Kind: Active}}, wire.StatusIdle},
		"the first hook is too early for a prompt": {[]Signal{ready}, wire.StatusStarting},
		"and a dialog may follow it":               {[]Signal{ready, {Kind: DialogShown}}, wire.StatusDecision},
		"a later one starts a new conversation":    {[]Signal{began, ready}, wire.StatusIdle},
		"a dead reporter's wait goes with it":      {[]Signal{blocked, Withdrawn}, wire.StatusIdle},
	} {
		if got := fold(test.signals...).Verdict().Status; got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestOneWaitHasOneID(t *testing.T) {
	for _, order := range [][]Signal{{asked, blocked}, {blocked, asked}, {blocked, asked, blocked}} {
		first, whole := fold(order[0]).Verdict(), fold(order...).Verdict()
		if want := (wire.Question{ID: first.WaitID, Tool: "Bash", Summary: "touch x"}); whole.Request != want || want.ID == "" {
			t.Errorf("got %+v, want %+v", whole.Request, want)
		}
	}
	if first, second := fold(asked).Verdict(), fold(asked, toolDone, asked).Verdict(); first.WaitID == second.WaitID {
		t.Errorf("two waits share the id %s", first.WaitID)
	}
}

func TestAnyHistoryLeavesAWaitVisibleAndFoldPure(t *testing.T) {
	pool := []Signal{
		ready, began, ended, seen, asked, toolDone, working, blocked, idle, done, Withdrawn, report("state=error"),
		report("state=working:id=job"), report("state=clear:id=job"), {Kind: CompactionBegan}, {Kind: TurnEnded, Tasks: 1},
		{Kind: SubagentBegan, Source: "sub"}, {Kind: Asked, Source: "sub"}, {Kind: SubagentEnded, Source: "sub"}, {Kind: Quiet},
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var history []Signal
		for range random.IntN(20) {
			history = append(history, pool[random.IntN(len(pool))])
		}
		state := fold(history...)
		for _, wait := range []Signal{asked, blocked} {
			if verdict := state.Fold(wait).Verdict(); !verdict.Status.Asking() || verdict.WaitID == "" {
				t.Fatalf("after %+v, a wait gave %+v", history, verdict)
			}
		}
		if !reflect.DeepEqual(state, fold(history...)) {
			t.Fatalf("Fold changed the state of %+v", history)
		}
	}
}

func TestParseReport(t *testing.T) {
	if want := (Signal{Kind: Reported, State: "blocked", Summary: "approve"}); blocked != want {
		t.Errorf("got %+v, want %+v", blocked, want)
	}
	for _, payload := range []string{"", "?", "state=", "state=newer", ":::=:=="} {
		if signal, ok := ParseReport(payload); ok {
			t.Errorf("%q gave %+v", payload, signal)
		}
	}
}
