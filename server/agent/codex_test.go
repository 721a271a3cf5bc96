package agent

import "testing"

func TestCodexsRecordedHooksGiveTheStatus(t *testing.T) {
	for name, want := range map[string]string{
		"prompt":             "starting working done",
		"permission-approve": "working approval working done",
		"permission-deny":    "working approval idle",
		"patch":              "working approval idle",
		"hook-deny":          "working approval done",
		"interrupt-stream":   "working idle",
		"question":           "working decision working done",
		"question-async":     "working done",
		"two-calls":          "working approval working done",
		"tool-failure":       "working done",
		"compact":            "compacting starting idle working done",
		"subagent":           "starting working approval working done",
	} {
		if got, _ := replay(t, codex, name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestCodexsContextIsItsLastRequest(t *testing.T) {
	if facts := new(Transcript).Advance("testdata/codex/rollout.jsonl", codex.ParseTranscript); facts.ContextTokens != 12020 {
		t.Errorf("got %+v", facts)
	}
}

func TestCodexsTitle(t *testing.T) {
	for title, want := range map[string]string{
		"proj": "", "⠋ proj": "", "[ ! ] Action Required | proj": "", "": "",
		"Fix it | proj": "Fix it", "⠙ a | b | proj": "a | b", "[ . ] Action Required | Fix it | proj": "Fix it",
	} {
		if got := codex.ParseTitle(title); got != want {
			t.Errorf("%q: got %q", title, got)
		}
	}
}
