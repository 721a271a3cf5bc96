package status

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"miao/internal/wire"
)

func report(payload string) Signal {
	signal, _ := ParseOSC(7501, payload)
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

var (
	typed, escaped = Signal{Kind: Typed}, Signal{Kind: Escaped}
	dialog         = Signal{Kind: ScreenSays, State: wire.StatusDecision, Summary: "sure?"}
	prompt         = Signal{Kind: ScreenSays, State: wire.StatusIdle}
	spinner        = Signal{Kind: ScreenSays, State: wire.StatusWorking}
	titleBusy      = Signal{Kind: TitleSays, State: wire.StatusWorking}
	titleIdle      = Signal{Kind: TitleSays, State: wire.StatusIdle}
	titleAsks      = Signal{Kind: TitleSays, State: wire.StatusApproval}
	fileAsks       = Signal{Kind: FileSays, State: wire.StatusDecision}
	// These two stand for time that passes.
	second, hour = Signal{Call: "1s"}, Signal{Call: "1h"}
)

func osc(number int, payload string) Signal {
	signal, _ := ParseOSC(number, payload)
	return signal
}

func endedWith(work Work) Signal { return Signal{Kind: TurnEnded, Work: work, Listed: true} }

func told(status wire.Status) Signal { return Signal{Kind: Signalled, State: status} }

const lease = 15 * time.Minute

func fold(signals ...Signal) State {
	now := time.Unix(1e9, 0)
	state := Initial(true, now, 0)
	for _, signal := range signals {
		passes, _ := time.ParseDuration(signal.Call)
		if now = now.Add(passes + time.Millisecond); signal.Kind != "" {
			signal.At = now
			state = state.Fold(signal)
		}
		for tries := 0; !state.Deadline(lease).IsZero() && state.Deadline(lease).Before(now); tries++ {
			if state = state.Fold(Signal{Kind: Expired, At: now}); tries > 3 {
				panic(fmt.Sprintf("a deadline never passes after %+v", signals))
			}
		}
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
		"typing does not end a real wait":          {[]Signal{working, asked, blocked, typed}, wire.StatusApproval},
		"an earlier working report does not":       {[]Signal{asked, working}, wire.StatusApproval},
		"another tool's result does not":           {[]Signal{asked, {Kind: ToolEnded, Tool: "Read"}}, wire.StatusApproval},
		"a subagent's wait outlasts the turn":      {[]Signal{{Kind: Asked, Source: "sub"}, ended}, wire.StatusApproval},
		"approval by key fires only a report":      {[]Signal{working, asked, blocked, working}, wire.StatusWorking},
		"so does Esc":                              {[]Signal{working, asked, blocked, idle}, wire.StatusIdle},
		"done stands until it is seen":             {[]Signal{working, done, ended, idle}, wire.StatusDone},
		"and does not come back":                   {[]Signal{working, done, seen, done, ended}, wire.StatusIdle},
		"the next turn is done again":              {[]Signal{working, done, seen, working, done}, wire.StatusDone},
		"a dialog on the screen is a decision":     {[]Signal{dialog}, wire.StatusDecision},
		"which typing ends":                        {[]Signal{dialog, typed}, wire.StatusStarting},
		"output counts only until the agent talks": {[]Signal{began, ended, seen, {Kind: OutputSays, State: wire.StatusWorking}}, wire.StatusIdle},
		"the first hook is too early for a prompt": {[]Signal{ready}, wire.StatusStarting},
		"and a dialog may follow it":               {[]Signal{ready, dialog}, wire.StatusDecision},
		"a later one starts a new conversation":    {[]Signal{began, ready}, wire.StatusIdle},
		"a dead reporter's wait goes with it":      {[]Signal{blocked, Withdrawn}, wire.StatusIdle},

		"a dialog after the turn is not reported":  {[]Signal{working, done, ended, dialog, seen}, wire.StatusDecision},
		"it ends when the screen has lost it":      {[]Signal{working, done, dialog, {Kind: ScreenSays}}, wire.StatusDone},
		"a status file tells of one too":           {[]Signal{idle, fileAsks, typed, hour}, wire.StatusDecision},
		"and of its end":                           {[]Signal{idle, fileAsks, {Kind: FileSays, State: wire.StatusIdle}}, wire.StatusIdle},
		"it lags behind a dialog that has closed":  {[]Signal{working, blocked, escaped, idle, fileAsks}, wire.StatusIdle},
		"also one that only hooks told of":         {[]Signal{began, asked, toolDone, fileAsks}, wire.StatusWorking},
		"but not for long":                         {[]Signal{working, blocked, escaped, idle, fileAsks, second, fileAsks}, wire.StatusDecision},
		"but in a turn it only lags behind":        {[]Signal{working, blocked, working, fileAsks}, wire.StatusWorking},
		"a request with no dialog was decided":     {[]Signal{working, titleBusy, asked, second}, wire.StatusWorking},
		"unless its dialog is reported after all":  {[]Signal{working, titleBusy, asked, second, blocked, hour}, wire.StatusApproval},
		"or the title tells of that":               {[]Signal{working, titleBusy, asked, second, titleAsks, hour}, wire.StatusApproval},
		"a report alone does not say it was":       {[]Signal{working, asked, hour}, wire.StatusApproval},
		"nor does a title alone":                   {[]Signal{began, titleBusy, asked, hour}, wire.StatusApproval},
		"nor both while another's dialog is up":    {[]Signal{working, titleBusy, asked, blocked, asked, hour}, wire.StatusApproval},
		"a wait never expires":                     {[]Signal{began, asked, hour}, wire.StatusApproval},
		"a server outlasts an interrupted turn":    {[]Signal{working, report("state=working:id=b"), endedWith(Work{Servers: 1}), began, idle}, wire.StatusServer},
		"but not its own end":                      {[]Signal{working, report("state=working:id=b"), endedWith(Work{Servers: 1}), began, idle, report("state=clear:id=b")}, wire.StatusIdle},
		"nor does a report":                        {[]Signal{working, hour}, wire.StatusWorking},
		"a turn that only a hook began does":       {[]Signal{began, hour}, wire.StatusDone},
		"and so does inferred background work":     {[]Signal{began, endedWith(Work{Tasks: 1}), hour}, wire.StatusDone},
		"but not work that reports":                {[]Signal{working, report("state=working:id=job"), endedWith(Work{Tasks: 1}), hour}, wire.StatusTask},
		"a subagent keeps the row working":         {[]Signal{began, {Kind: SubagentBegan, Source: "sub"}, ended, done}, wire.StatusWorking},
		"a task outranks a review":                 {[]Signal{began, endedWith(Work{Tasks: 1, Reviews: 1})}, wire.StatusTask},
		"and a review a server":                    {[]Signal{working, endedWith(Work{Servers: 1, Reviews: 1})}, wire.StatusReview},
		"a server is left":                         {[]Signal{began, endedWith(Work{Servers: 1}), hour}, wire.StatusServer},
		"the end of a job ends the turn":           {[]Signal{began, endedWith(Work{Tasks: 1}), {Kind: JobsFound}}, wire.StatusDone},
		"a title ends a turn that no hook does":    {[]Signal{began, titleBusy, escaped, titleIdle, second}, wire.StatusIdle},
		"a title that never said working does not": {[]Signal{began, titleIdle, second}, wire.StatusWorking},
		"nor does the screen without Esc":          {[]Signal{began, spinner, prompt, second}, wire.StatusWorking},
		"a title alone gives a whole turn":         {[]Signal{prompt, titleBusy, titleIdle, second}, wire.StatusDone},
		"a title that blinks ends no wait":         {[]Signal{began, asked, dialog, titleAsks, titleBusy}, wire.StatusApproval},
		"one that follows a key does":              {[]Signal{began, asked, dialog, titleAsks, typed, titleBusy}, wire.StatusWorking},
		"progress is a hint":                       {[]Signal{prompt, osc(9, "4;3")}, wire.StatusWorking},
		"a notification may be a wait":             {[]Signal{prompt, osc(777, "notify;x;needs permission")}, wire.StatusApproval},
		"or else it is done":                       {[]Signal{prompt, osc(9, "finished")}, wire.StatusDone},
		"a signal stands":                          {[]Signal{prompt, told(wire.StatusApproval), hour}, wire.StatusApproval},
		"until the user types":                     {[]Signal{prompt, told(wire.StatusApproval), typed}, wire.StatusIdle},
		"a busy one has a lease":                   {[]Signal{prompt, told(wire.StatusWorking), hour}, wire.StatusIdle},
		"and none hides a wait":                    {[]Signal{asked, told(wire.StatusIdle)}, wire.StatusApproval},
	} {
		if got := fold(test.signals...).Verdict().Status; got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestOneWaitHasOneID(t *testing.T) {
	for _, order := range [][]Signal{{asked, blocked}, {blocked, asked}, {blocked, asked, blocked}} {
		first, whole := fold(order[0]).Verdict(), fold(order...).Verdict()
		if want := (wire.Question{ID: first.WaitID, Tool: "Bash", Summary: "touch x"}); !reflect.DeepEqual(whole.Request, want) || want.ID == "" {
			t.Errorf("got %+v, want %+v", whole.Request, want)
		}
	}
	if first, second := fold(asked).Verdict(), fold(asked, toolDone, asked).Verdict(); first.WaitID == second.WaitID {
		t.Errorf("two waits share the id %s", first.WaitID)
	}
}

func TestTheRowHasTheRequestWhoseDialogIsUp(t *testing.T) {
	other := Signal{Kind: Asked, Source: "sub", Tool: "Bash", Summary: "rm y"}
	naming := func(request Signal) Signal {
		return Signal{Kind: Reported, State: wire.StatusApproval, Summary: "approve Bash: " + request.Summary}
	}
	for name, test := range map[string]struct {
		signals []Signal
		want    string
		unsure  bool
	}{
		"the only one":                {[]Signal{asked, blocked}, "touch x", false},
		"the one that is named":       {[]Signal{asked, other, naming(other)}, "rm y", true},
		"and then the next":           {[]Signal{asked, other, naming(other), naming(asked)}, "touch x", true},
		"not one that was decided":    {[]Signal{titleBusy, asked, second, other, blocked}, "rm y", true},
		"one that was slow to decide": {[]Signal{titleBusy, asked, second, blocked}, "touch x", true},
		"the screen's, with no other": {[]Signal{report("state=blocked"), dialog}, "sure?", false},
		"also the second time":        {[]Signal{report("state=blocked"), dialog, working, report("state=blocked"), dialog}, "sure?", false},
	} {
		if got := fold(append([]Signal{working}, test.signals...)...).Verdict(); got.Request.Summary != test.want || got.Unsure != test.unsure {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	first := fold(report("state=blocked"), dialog)
	if next := first.Fold(Signal{Kind: ScreenSays, State: wire.StatusDecision, Summary: "and this?"}); next.Verdict().WaitID == first.Verdict().WaitID {
		t.Error("two dialogs under one report share an id")
	}
}

func TestAnyHistoryLeavesAWaitVisibleAndFoldPure(t *testing.T) {
	pool := []Signal{
		ready, began, ended, seen, asked, toolDone, working, blocked, idle, done, Withdrawn, report("state=error"),
		report("state=working:id=job"), report("state=clear:id=job"), {Kind: CompactionBegan}, endedWith(Work{Tasks: 1}),
		{Kind: SubagentBegan, Source: "sub"}, {Kind: Asked, Source: "sub"}, {Kind: SubagentEnded, Source: "sub"}, {Kind: OutputSays, State: wire.StatusIdle},
		typed, escaped, dialog, prompt, spinner, titleBusy, titleIdle, titleAsks, fileAsks, second, hour, told(wire.StatusWorking), osc(9, "hi"),
		{Kind: TurnFailed}, {Kind: JobsFound}, {Kind: OutputSays, State: wire.StatusWorking}, endedWith(Work{Subagents: 1}),
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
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
		if late := fold(append(history, hour, hour)...); late.Verdict().Status.Busy() && !late.reporting && len(late.jobs) == 0 && late.decidedBy != OutputSays {
			t.Fatalf("after %+v, the row sticks at %+v", history, late.Verdict())
		}
		if !reflect.DeepEqual(state, fold(history...)) {
			t.Fatalf("Fold changed the state of %+v", history)
		}
	}
}

func TestParseReport(t *testing.T) {
	if want := (Signal{Kind: Reported, State: wire.StatusApproval, Summary: "approve"}); !reflect.DeepEqual(blocked, want) {
		t.Errorf("got %+v, want %+v", blocked, want)
	}
	for _, payload := range []string{"", "?", "state=", "state=newer", ":::=:=="} {
		if signal, ok := ParseOSC(7501, payload); ok {
			t.Errorf("%q gave %+v", payload, signal)
		}
	}
}
