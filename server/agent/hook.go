package agent

import (
	"cmp"
	"encoding/json"
	"strings"

	"miao/internal/plain"
	"miao/internal/proc"
	"miao/server/status"
)

// maxText is how much of a prompt, title or command an event carries.
const maxText = 2 << 10

// hookCommand is a shell line that never fails, even if miao is gone.
func hookCommand(id string) string { return `"$` + proc.ServerVar + `" hook ` + id + ` || true` }

func withPrompt(args []string, prompt string) []string {
	if prompt == "" {
		return args
	}
	return append(args, "--", prompt)
}

// hookPayload is what Claude Code gives its hooks. Codex uses the same fields.
type hookPayload struct {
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

func parseHook(payload []byte, kinds map[string]status.Kind) (Event, error) {
	var hook hookPayload
	// A field whose type has changed must not cost the event: it may be a wait.
	if err := json.Unmarshal(payload, &hook); hook.Event == "" {
		return Event{}, err
	}
	event := Event{
		Signal: status.Signal{
			Kind: kinds[hook.Event], Source: hook.Subagent, Tool: hook.Tool,
			Summary: plain.Clip(summarizeTool(hook.ToolInput), maxText),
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
		ContextTokens: hook.ContextTokens, ChosenTitle: plain.Clip(hook.Title, maxText), LastPrompt: plain.Clip(hook.Prompt, maxText),
	}
	return event, nil
}

func summarizeTool(raw json.RawMessage) string {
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
