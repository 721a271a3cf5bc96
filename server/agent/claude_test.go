package agent

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"miao/server/status"
)

func recorded(t *testing.T, a *Adapter, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", a.ID, name+".jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// replay returns each status that the hooks alone lead through, and the facts at the end.
func replay(t *testing.T, a *Adapter, names ...string) (string, Facts) {
	t.Helper()
	state := status.Initial(true)
	var seen []string
	var facts Facts
	for _, name := range names {
		for payload := range strings.Lines(recorded(t, a, name)) {
			event, err := a.ParseHook([]byte(payload))
			if err != nil {
				t.Fatal(err)
			}
			if facts = facts.Merge(event.Facts); event.Signal.Kind != "" {
				state = state.Fold(event.Signal)
			}
			seen = append(seen, string(state.Verdict().Status))
		}
	}
	return strings.Join(slices.Compact(seen), " "), facts
}

func TestRecordedHooksGiveTheStatus(t *testing.T) {
	for name, want := range map[string]string{
		"prompt":             "starting working done",
		"permission-approve": "starting working approval working done",
		"permission-deny":    "starting working approval",
		"hook-deny":          "starting working approval working done",
		"two-calls":          "starting working approval working approval working done",
		"question":           "starting working decision working done",
		"plan-approve":       "starting working approval working done",
		"tool-failure":       "starting working done",
		"api-error":          "starting working error",
		"background-shell":   "starting working task working done",
		"subagent":           "starting working approval working done",
	} {
		if got, _ := replay(t, claude, "startup", name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestCompactionLeavesTheStatusAsItWas(t *testing.T) {
	if got, _ := replay(t, claude, "prompt", "compact"); got != "working done compacting done" {
		t.Errorf("got %q", got)
	}
}

func TestLastPromptIsTheUsers(t *testing.T) {
	if _, facts := replay(t, claude, "background-shell"); facts.LastPrompt == "" || strings.Contains(facts.LastPrompt, "task-notification") {
		t.Errorf("the last prompt is %q", facts.LastPrompt)
	}
	_, before := replay(t, claude, "prompt")
	if _, after := replay(t, claude, "prompt", "clear"); after.LastPrompt != "" || after.Conversation == before.Conversation {
		t.Errorf("after /clear: %+v", after)
	}
}

func TestHookWithAChangedFieldStillRaisesItsWait(t *testing.T) {
	event, err := claude.ParseHook([]byte(`{"model":{"id":"x"},"hook_event_name":"PermissionRequest","tool_name":"Bash","tool_input":[1]}`))
	if err != nil || event.Signal.Kind != status.Asked || event.Signal.Tool != "Bash" {
		t.Errorf("got %+v, %v", event, err)
	}
}

func TestTranscriptIsFollowedAcrossAnyCut(t *testing.T) {
	content := `{"type":"user","image":"` + strings.Repeat("A", 2*maxTranscriptLine) + "\"}\n" + recorded(t, claude, "transcript")
	for _, step := range []int{len(content), 40_000, 997} {
		path := filepath.Join(t.TempDir(), "transcript")
		var transcript Transcript
		var facts Facts
		for end := 0; end < len(content); {
			end = min(end+step, len(content))
			if err := os.WriteFile(path, []byte(content[:end]), 0o600); err != nil {
				t.Fatal(err)
			}
			facts = facts.Merge(transcript.Advance(path, claude.ParseTranscript))
		}
		if facts.ContextTokens != 12100 || facts.ChosenTitle != "my title" || facts.AutoTitle != "Mock title" || !strings.HasPrefix(facts.Model, "claude-") {
			t.Errorf("in steps of %d: %+v", step, facts)
		}
	}
}

func TestTakesImages(t *testing.T) {
	for _, test := range []struct {
		agent, front string
		want         bool
	}{
		{"claude", "claude", true},
		{"claude", "claude sh vim.basic", false},
		{Shell, "bash", false},
		{Shell, "python3", false},
		{Shell, "claude", true},
		{"", "some-agent", true},
		{"", "zsh", false},
	} {
		if got := TakesImages(test.agent, strings.Fields(test.front)); got != test.want {
			t.Errorf("%+v: got %v", test, got)
		}
	}
}
