package agent

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"miao/internal/plain"
	"miao/internal/wire"
	"miao/server/status"
)

var claude = &Adapter{
	ID:      "claude",
	Program: "claude",
	Install: "npm install -g @anthropic-ai/claude-code",
	SessionVars: []string{
		"CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_SESSION_ID",
		"CLAUDE_CODE_MESSAGING_SOCKET", "CLAUDE_CODE_MESSAGING_TOKEN", "CLAUDE_PID",
	},
	Prepare:         prepareClaude,
	ParseHook:       parseClaudeHook,
	ParseTranscript: parseClaudeTranscript,
	Dialog:          regexp.MustCompile(`(?i)enter to (confirm|continue|select)|esc to (cancel|exit|reject)|❯ +\d\. |paste code here`),
	SubmitDelay:     150 * time.Millisecond,
}

var claudeHooks = map[string]status.Kind{
	"SessionStart":       status.Ready,
	"UserPromptSubmit":   status.TurnBegan,
	"PreToolUse":         status.ToolBegan,
	"PermissionRequest":  status.Asked,
	"PostToolUse":        status.ToolEnded,
	"PostToolUseFailure": status.ToolEnded,
	"PostToolBatch":      status.ToolsEnded,
	"Stop":               status.TurnEnded,
	"StopFailure":        status.TurnFailed,
	"SubagentStart":      status.SubagentBegan,
	"SubagentStop":       status.SubagentEnded,
	"PreCompact":         status.CompactionBegan,
	"PostCompact":        status.CompactionEnded,
}

// prepareClaude injects the hooks as a plugin, because only the last --settings
// counts and that flag is the user's.
func prepareClaude(dir string, args []string, prompt string) ([]string, error) {
	type object = map[string]any
	run := object{"type": "command", "command": hookCommand("claude"), "timeout": 10}
	hooks := object{}
	for event := range maps.Keys(claudeHooks) {
		hooks[event] = []object{{"hooks": []object{run}}}
	}
	plugin := filepath.Join(dir, "plugin")
	for name, content := range map[string]object{
		".claude-plugin/plugin.json": {"name": "miao"},
		"hooks/hooks.json":           {"hooks": hooks},
	} {
		path := filepath.Join(plugin, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return nil, err
		}
		if err := os.WriteFile(path, wire.JSON(content), 0o600); err != nil {
			return nil, err
		}
	}
	return withPrompt(append([]string{"--plugin-dir", plugin}, args...), prompt), nil
}

func parseClaudeHook(payload []byte) (Event, error) {
	event, err := parseHook(payload, claudeHooks)
	event.Signal.Question = event.Signal.Tool == "AskUserQuestion"
	if strings.HasPrefix(event.Facts.LastPrompt, "<task-notification>") { // which the user did not type
		event.Facts.LastPrompt = ""
	}
	return event, err
}

func parseClaudeTranscript(line []byte, facts *Facts) {
	if !bytes.Contains(line, []byte(`"usage"`)) && !bytes.Contains(line, []byte(`-title"`)) &&
		!bytes.Contains(line, []byte(`"compact_boundary"`)) {
		return
	}
	var entry struct {
		Type, AITitle, CustomTitle     string
		IsSidechain, IsAPIErrorMessage bool
		CompactMetadata                struct{ PostTokens int }
		Message                        struct {
			Model string
			Usage struct {
				Input   int `json:"input_tokens"`
				Written int `json:"cache_creation_input_tokens"`
				Read    int `json:"cache_read_input_tokens"`
			}
		}
	}
	_ = json.Unmarshal(line, &entry) // the fields that did decode are still right
	found := Facts{
		AutoTitle:     plain.Clip(entry.AITitle, maxText),
		ChosenTitle:   plain.Clip(entry.CustomTitle, maxText),
		ContextTokens: entry.CompactMetadata.PostTokens,
	}
	if message := entry.Message; entry.Type == "assistant" && !entry.IsSidechain && !entry.IsAPIErrorMessage && message.Model != "<synthetic>" {
		found.Model = message.Model
		found.ContextTokens = message.Usage.Input + message.Usage.Written + message.Usage.Read
	}
	*facts = facts.Merge(found)
}
