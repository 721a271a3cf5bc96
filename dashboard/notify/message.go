package notify

import (
	"cmp"
	"slices"
	"strings"

	"miao/dashboard/words"
	"miao/internal/plain"
	"miao/internal/proc"
	"miao/internal/wire"
)

const maxName, maxBody = 100, 600

// message is what a notification says, as one line each.
type message struct {
	title, body string
	// answerable means that it may offer Approve and Deny.
	answerable bool
}

var phrases = map[wire.Status]string{
	wire.StatusApproval: "needs approval", wire.StatusDecision: "has a question", wire.StatusReview: "waits for a review",
	wire.StatusError: "has failed", wire.StatusLost: "is lost", wire.StatusDone: "is done",
}

func compose(row wire.Row) message {
	row = row.Plain()
	phrase, request := cmp.Or(phrases[row.Status], "needs you"), words.Request(row)
	// An agent's title often has a spinner in it, which would revise the notification at every turn.
	name := plain.Clip(cmp.Or(row.Name, row.Agent+" "+row.ID), maxName)
	return message{
		title: strings.TrimSpace(name) + " on " + plain.Line(row.Host) + " " + phrase,
		body:  plain.Clip(cmp.Or(request, row.LastPrompt, row.Dir, phrase), maxBody),
		// Nobody should approve what they were shown only the start of.
		answerable: row.Status == wire.StatusApproval && row.Request.ID != "" && row.Can(wire.SkillApprove) && len(request) <= maxBody,
	}
}

// Sequence is what to write to the terminal that env describes, for its own
// notification or else its bell. It cannot be withdrawn.
func Sequence(env proc.Env, row wire.Row) string {
	m, term := compose(row), env.Get("TERM")
	switch {
	case env.Get("TMUX") != "", env.Get("ZELLIJ") != "":
	case slices.Contains([]string{"iTerm.app", "ghostty", "WezTerm"}, env.Get("TERM_PROGRAM")),
		slices.Contains([]string{"xterm-kitty", "xterm-ghostty", "foot", "wezterm"}, term):
		// Text that began with a number would be one of OSC 9's commands.
		return "\x1b]9;miao: " + m.title + ": " + m.body + "\x1b\\"
	}
	return "\a"
}
