package agent

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"miao/internal/proc"
	"miao/internal/wire"
)

// Launch is what an agent is about to be started with.
type Launch struct {
	Args []string
	Env  proc.Env
	// Folder is miao's for as long as the session lasts, and Kept for good.
	Folder, Kept string
}

// write puts a file in the session's folder, and returns its path.
func (l *Launch) write(name string, content []byte) (string, error) {
	path := filepath.Join(l.Folder, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	return path, os.WriteFile(path, content, 0o600)
}

// Hook sets up the agent's hooks for a launch. If that fails, the agent can still run without.
func (a *Adapter) Hook(l *Launch) error {
	err := a.installFiles(l.Env, l.Kept)
	if err == nil && a.Overlay != nil {
		err = a.enterOverlay(l)
	}
	if err == nil && a.Inject != nil {
		err = a.Inject(l)
	}
	return err
}

// Opening is how a conversation starts. It is not part of what a session remembers as its flags.
type Opening struct {
	// How is empty for a new conversation.
	How          wire.Continuation `json:"how,omitempty"`
	Conversation string            `json:"conversation,omitempty"`
	// Worktree is the name of one for the agent to make.
	Worktree string `json:"worktree,omitempty"`
}

// Arguments returns all that follows the program's name.
func (a *Adapter) Arguments(flags []string, opening Opening, prompt string) []string {
	var first, last []string
	switch {
	case opening.How == wire.Fork:
		first = a.Fork
	case opening.How != "" && a.resumeCommand != nil:
		first = a.resumeCommand[1:]
	case opening.How != "":
		first = a.Resume
	}
	if opening.Worktree != "" {
		first = []string{a.WorktreeFlag, opening.Worktree} // the user's arguments may have a -- among them
	}
	if prompt != "" {
		last = fill(a.Prompt, "{prompt}", prompt)
	}
	return slices.Concat(fill(first, "{id}", opening.Conversation), flags, last)
}

// Programs lists what may start the agent, best first.
func (a *Adapter) Programs(opening Opening) []string {
	if opening.How == wire.Resume && a.resumeCommand != nil {
		return a.resumeCommand[:1]
	}
	return a.Commands
}

// ResumesWithoutID reports whether the agent finds its last conversation by itself.
func (a *Adapter) ResumesWithoutID() bool {
	resume := cmp.Or(strings.Join(a.resumeCommand, " "), strings.Join(a.Resume, " "))
	return resume != "" && !strings.Contains(resume, "{id}")
}

// CopyArguments fills Copy in.
func (a *Adapter) CopyArguments(conversation string) []string {
	return fill(a.Copy, "{id}", conversation)
}

func fill(template []string, blank, value string) (args []string) {
	for _, arg := range template {
		args = append(args, strings.ReplaceAll(arg, blank, value))
	}
	return args
}

// Flags describe an agent's command line, each as a list of words. Any other flag takes one value.
type Flags struct {
	// Once choose or make a conversation, a worktree or a first prompt.
	Once string
	// Switches take no value, and Lists take several.
	Switches, Lists string
	// Moves name the directory to work in.
	Moves string
}

// Lasting returns the arguments that still apply when the conversation is continued.
// hasMoved says that the launch starts in the conversation's directory.
func (a *Adapter) Lasting(args []string, hasMoved bool) (kept []string) {
	if a.Flags == (Flags{}) { // nothing is known of them
		return args
	}
	values, keep, spent := 0, true, a.Flags.Once
	if hasMoved {
		spent += " " + a.Flags.Moves
	}
	for _, arg := range args {
		name, _, joined := strings.Cut(arg, "=")
		among := func(words string) bool { return slices.Contains(strings.Fields(words), name) }
		switch {
		case arg == "--":
			return kept
		case !strings.HasPrefix(arg, "-"):
			values, keep = values-1, keep && values > 0 // else it is a prompt, or a subcommand
		case joined || among(a.Flags.Switches):
			values, keep = 0, !among(spent)
		case among(a.Flags.Lists):
			values, keep = len(args), true
		default:
			values, keep = 1, !among(spent)
		}
		if keep {
			kept = append(kept, arg)
		}
	}
	return kept
}
