package agent

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"miao/internal/plain"
	"miao/internal/proc"
	"miao/internal/wire"
	"miao/server/status"
)

// maxText is how much of a prompt, title or command an event carries.
const maxText = 2 << 10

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
	run := object{"type": "command", "command": `"$` + proc.ServerVar + `" hook claude || true`, "timeout": 10}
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
	args = append([]string{"--plugin-dir", plugin}, args...)
	if prompt != "" {
		args = append(args, "--", prompt)
	}
	return args, nil
}

type claudeHook struct {
	Event         string          `json:"hook_event_name"`
	Session       string          `json:"session_id"`
	Transcript    string          `json:"transcript_path"`
	Title         string          `json:"session_title"`
	Model         string          `json:"model"`
	ContextTokens int             `json:"context_tokens"`
	Prompt        string          `json:"prompt"`
	Subagent      string          `json:"agent_id"`
	Tool          string          `json:"tool_name"`
	ToolInput     json.RawMessage `json:"tool_input"`
	Background    []struct {
		Type, Status string
	} `json:"background_tasks"`
}

func parseClaudeHook(payload []byte) (Event, error) {
	var hook claudeHook
	// A field whose type has changed must not cost the event: it may be a wait.
	if err := json.Unmarshal(payload, &hook); hook.Event == "" {
		return Event{}, err
	}
	event := Event{
		Signal: status.Signal{
			Kind: claudeHooks[hook.Event], Source: hook.Subagent, Tool: hook.Tool,
			Summary:  plain.Clip(summarizeClaudeTool(hook.ToolInput), maxText),
			Question: hook.Tool == "AskUserQuestion",
		},
	}
	for _, task := range hook.Background {
		if task.Status == "running" && task.Type == "subagent" {
			event.Signal.Subagents++
		} else if task.Status == "running" {
			event.Signal.Tasks++
		}
	}
	if hook.Subagent != "" {
		return event, nil // its model is not the conversation's
	}
	event.Facts = Facts{
		Conversation: hook.Session, Transcript: hook.Transcript, Model: hook.Model,
		ContextTokens: hook.ContextTokens, ChosenTitle: plain.Clip(hook.Title, maxText),
	}
	if !strings.HasPrefix(hook.Prompt, "<task-notification>") {
		event.Facts.LastPrompt = plain.Clip(hook.Prompt, maxText)
	}
	return event, nil
}

func summarizeClaudeTool(raw json.RawMessage) string {
	var input struct {
		Command, URL, Query, Pattern, Plan, Description string
		FilePath                                        string `json:"file_path"`
		Questions                                       []struct{ Question string }
	}
	_ = json.Unmarshal(raw, &input) // an MCP tool's input can have any shape
	if len(input.Questions) > 0 {
		return input.Questions[0].Question
	}
	whole := strings.TrimPrefix(string(raw), "{}")
	return cmp.Or(input.Command, input.FilePath, input.URL, input.Query, input.Pattern, input.Plan, input.Description, whole)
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
