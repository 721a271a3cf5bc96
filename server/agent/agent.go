// Package agent holds what miao knows about each coding agent. Adding one means
// adding an Adapter to the list here; nothing else names an agent.
package agent

import (
	"regexp"
	"slices"
	"time"

	"miao/server/status"
)

// Shell is the id that stands for the user's shell, which needs no adapter.
const Shell = "shell"

// Adapter describes one agent.
type Adapter struct {
	ID string
	// Program is the executable to look for, and Install tells a user how to get it.
	Program, Install string
	// SessionVars tie a process to one of the agent's own sessions, so no new session may inherit them.
	SessionVars []string
	// Prepare writes the agent's hooks into dir, which miao owns, and returns
	// the arguments that follow the program's name.
	Prepare func(dir string, args []string, prompt string) ([]string, error)
	// ParseHook reads what the agent gave one of those hooks.
	ParseHook func(payload []byte) (Event, error)
	// ParseTranscript updates the facts from one line of the file that Facts.Transcript names.
	ParseTranscript func(line []byte, facts *Facts)
	// ParseTitle, if set, finds the conversation's title in the window's.
	ParseTitle func(title string) string
	// Dialog matches a screen that waits for the user before any hook has run.
	Dialog *regexp.Regexp
	// SubmitDelay is the pause after text that makes an Enter read as a key, not as part of a paste.
	SubmitDelay time.Duration
}

var adapters = []*Adapter{claude, codex}

// Find returns the adapter with the id, or nil.
func Find(id string) *Adapter {
	if i := slices.IndexFunc(adapters, func(a *Adapter) bool { return a.ID == id }); i >= 0 {
		return adapters[i]
	}
	return nil
}

// IDs lists what can be started by name.
func IDs() (ids []string) {
	for _, a := range adapters {
		ids = append(ids, a.ID)
	}
	return append(ids, Shell)
}

// SessionVars lists the session variables of every agent.
func SessionVars() (names []string) {
	for _, a := range adapters {
		names = append(names, a.SessionVars...)
	}
	return names
}

// Event is a hook's payload, reduced to what a holder needs. It is the
// parameter of wire.KindHook.
type Event struct {
	Signal status.Signal `json:"signal,omitzero"`
	Facts  Facts         `json:"facts,omitzero"`
}

// Facts describe a conversation. An empty field is unknown.
type Facts struct {
	Conversation  string `json:"conversation,omitempty"`
	Transcript    string `json:"transcript,omitempty"`
	Model         string `json:"model,omitempty"`
	ContextTokens int    `json:"context_tokens,omitempty"`
	LastPrompt    string `json:"last_prompt,omitempty"`
	// ChosenTitle is the user's, and wins over the agent's AutoTitle.
	ChosenTitle string `json:"chosen_title,omitempty"`
	AutoTitle   string `json:"auto_title,omitempty"`
}
