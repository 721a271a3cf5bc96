// Package status folds what is known about an agent into one status. It is
// pure: no clock, no files, no agent's own vocabulary.
package status

import (
	"encoding/base64"
	"strings"
)

// Kind says what a Signal reports.
type Kind string

// Signals from an agent's hooks.
const (
	Ready           Kind = "ready"
	TurnBegan       Kind = "turn-began"
	ToolBegan       Kind = "tool-began"
	ToolEnded       Kind = "tool-ended"
	ToolsEnded      Kind = "tools-ended"
	Asked           Kind = "asked"
	TurnEnded       Kind = "turn-ended"
	TurnInterrupted Kind = "turn-interrupted"
	TurnFailed      Kind = "turn-failed"
	SubagentBegan   Kind = "subagent-began"
	SubagentEnded   Kind = "subagent-ended"
	CompactionBegan Kind = "compaction-began"
	CompactionEnded Kind = "compaction-ended"
)

// Signals from the holder's own observations.
const (
	// Reported is an OSC 7501 report.
	Reported Kind = "reported"
	// Active and Quiet describe the output of a program that says nothing of itself.
	Active Kind = "active"
	Quiet  Kind = "quiet"
	// DialogShown says that the screen looks like a question.
	DialogShown Kind = "dialog-shown"
	// Seen says that the user opened, focused or typed in the session.
	Seen Kind = "seen"
)

// Signal is one piece of evidence.
type Signal struct {
	Kind Kind `json:"kind"`
	// Source is the subagent or background job that it is about; empty is the agent itself.
	Source  string `json:"source,omitempty"`
	Tool    string `json:"tool,omitempty"`
	Summary string `json:"summary,omitempty"`
	// Question marks a wait for an answer, rather than for leave to use a tool.
	Question bool `json:"question,omitempty"`
	// Subagents and Tasks count the work that goes on after a turn has ended.
	Subagents int `json:"subagents,omitempty"`
	Tasks     int `json:"tasks,omitempty"`
	// Unlisted says that the agent does not count them, so its subagents' own hooks must.
	Unlisted bool `json:"unlisted,omitempty"`
	// State is that of a report.
	State string `json:"state,omitempty"`
}

// The states of an OSC 7501 report.
const (
	reportIdle    = "idle"
	reportWorking = "working"
	reportBlocked = "blocked"
	reportDone    = "done"
	reportError   = "error"
	reportClear   = "clear"
)

// Withdrawn is the report to assume when the program that was reporting has died.
var Withdrawn = Signal{Kind: Reported, State: reportClear}

// maxReport is far above any real report, and bounds what one can make a holder keep.
const maxReport = 16 << 10

// ParseReport reads the payload of an OSC 7501 report, KEY=VALUE pairs joined by colons.
func ParseReport(payload string) (Signal, bool) {
	signal := Signal{Kind: Reported, Question: true}
	for pair := range strings.SplitSeq(strings.Clone(payload[:min(len(payload), maxReport)]), ":") {
		switch key, value, _ := strings.Cut(pair, "="); key {
		case "state":
			signal.State = value
		case "id":
			signal.Source = value
		case "kind":
			signal.Question = value != "permission"
		case "msg":
			text, _ := base64.RawStdEncoding.DecodeString(strings.TrimRight(value, "="))
			signal.Summary = string(text)
		}
	}
	switch signal.State {
	case reportIdle, reportWorking, reportBlocked, reportDone, reportError, reportClear:
		return signal, true
	}
	return Signal{}, false
}
