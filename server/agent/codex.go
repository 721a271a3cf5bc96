package agent

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"miao/internal/wire"
	"miao/server/status"
)

var codex = &Adapter{
	ID:              "codex",
	Program:         "codex",
	Install:         "npm install -g @openai/codex",
	SessionVars:     []string{"CODEX_THREAD_ID", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED"},
	Prepare:         prepareCodex,
	ParseHook:       parseCodexHook,
	ParseTranscript: parseCodexRollout,
	ParseTitle:      parseCodexTitle,
	Dialog:          regexp.MustCompile(`(?i)enter to (confirm|continue|select)|› +\d\. |sign in with`),
	SubmitDelay:     300 * time.Millisecond,
}

var codexHooks = map[string]status.Kind{
	"SessionStart":      status.Ready,
	"UserPromptSubmit":  status.TurnBegan,
	"PreToolUse":        status.ToolBegan,
	"PermissionRequest": status.Asked,
	"PostToolUse":       status.ToolEnded,
	"Stop":              status.TurnEnded,
	"Interrupt":         status.TurnInterrupted,
	"SubagentStart":     status.SubagentBegan,
	"SubagentStop":      status.SubagentEnded,
	"PreCompact":        status.CompactionBegan,
	"PostCompact":       status.CompactionEnded,
}

var wordStart = regexp.MustCompile(`\B[A-Z]`)

// prepareCodex passes the hooks as settings, with the hashes by which Codex trusts
// them. Such settings also keep it from joining a shared daemon, whose hooks would
// have another session's environment.
func prepareCodex(_ string, args []string, prompt string) ([]string, error) {
	const timeout = 3 // the most that Interrupt may have
	command := wire.JSON(hookCommand("codex"))
	var settings, trust []string
	for _, event := range slices.Sorted(maps.Keys(codexHooks)) {
		name := strings.ToLower(wordStart.ReplaceAllString(event, "_$0"))
		hash := sha256.Sum256(fmt.Appendf(nil, `{"event_name":"%s","hooks":[{"async":false,"command":%s,"timeout":%d,"type":"command"}]}`, name, command, timeout))
		settings = append(settings, "-c", fmt.Sprintf(`hooks.%s=[{hooks=[{type="command",command=%s,timeout=%d}]}]`, event, command, timeout))
		trust = append(trust, fmt.Sprintf(`"/<session-flags>/config.toml:%s:0:0"={trusted_hash="sha256:%x"}`, name, hash))
	}
	// One table, since a dotted key would be split at the dot in config.toml.
	return withPrompt(slices.Concat(settings, []string{"-c", "hooks.state={" + strings.Join(trust, ",") + "}"}, args), prompt), nil
}

func parseCodexHook(payload []byte) (Event, error) {
	event, err := parseHook(payload, codexHooks)
	switch signal := &event.Signal; {
	case signal.Kind == status.ToolBegan && signal.Tool == "request_user_input": // no other hook tells of a question
		signal.Kind, signal.Question = status.Asked, true
	case signal.Kind == status.TurnEnded:
		signal.Unlisted = true
	}
	return event, err
}

func parseCodexRollout(line []byte, facts *Facts) {
	if !bytes.Contains(line, []byte(`"token_count"`)) {
		return
	}
	var entry struct {
		Payload struct {
			Info struct {
				Last struct {
					Total int `json:"total_tokens"`
				} `json:"last_token_usage"`
			}
		}
	}
	_ = json.Unmarshal(line, &entry) // a line that is not understood changes nothing
	*facts = facts.Merge(Facts{ContextTokens: entry.Payload.Info.Last.Total})
}

// codexTitle is "NAME | DIR", perhaps after a spinner or a call for attention.
var codexTitle = regexp.MustCompile(`^(?:\[ . \] Action Required \| |\p{Braille} )?(?:(.+) \| )?.*$`)

func parseCodexTitle(title string) string {
	if parts := codexTitle.FindStringSubmatch(title); parts != nil {
		return parts[1]
	}
	return ""
}
