package agent

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"miao/internal/plain"
	"miao/internal/proc"
	"miao/internal/wire"
)

const (
	maxTitle = 200
	// idInPath is how much of a conversation's id every agent puts in its file's path.
	idInPath = 8
)

// Installed is an agent as one user has it. Path is empty if its program was not found.
type Installed struct {
	*Adapter
	Path string
	Env  proc.Env
}

type stored struct {
	agent    *Adapter
	path     string
	modified time.Time
}

// Conversations lists what the agents have stored, newest first. Only the files of those it returns are read.
func Conversations(agents []Installed, search wire.Search) (found []wire.Conversation) {
	var files []stored
	for _, a := range agents {
		files = append(files, a.files(search.Prefix[:min(len(search.Prefix), idInPath)])...)
		if a.List != nil && a.Path != "" {
			found = append(found, a.List(a)...)
		}
	}
	found = slices.DeleteFunc(found, func(c wire.Conversation) bool { return !strings.HasPrefix(c.ID, search.Prefix) })
	slices.SortFunc(files, func(a, b stored) int { return b.modified.Compare(a.modified) })
	seen := map[string]bool{}
	for _, file := range files {
		if len(seen) >= search.Limit {
			break
		}
		facts := file.agent.Describe(file.path)
		title := cmp.Or(facts.ChosenTitle, facts.AutoTitle, facts.FirstPrompt)
		if id := facts.Conversation; title != "" && id != "" && strings.HasPrefix(id, search.Prefix) && !seen[id] {
			seen[id] = true
			found = append(found, wire.Conversation{ID: id, Agent: file.agent.ID, Dir: facts.Dir, Title: title, Updated: file.modified.UTC()})
		}
	}
	for i := range found {
		found[i].Title = plain.Clip(found[i].Title, maxTitle)
	}
	return wire.Newest(found, search.Limit)
}

func (a Installed) files(idStart string) (files []stored) {
	if a.History == "" {
		return nil
	}
	for _, path := range glob(a.Home(a.Env), a.History) {
		if !strings.Contains(path, idStart) {
			continue
		}
		if info, err := os.Stat(path); err == nil {
			files = append(files, stored{a.Adapter, path, info.ModTime()})
		}
	}
	return files
}

// glob takes root as it is, whatever characters it has.
func glob(root, pattern string) []string {
	names, _ := fs.Glob(os.DirFS(root), pattern)
	for i, name := range names {
		names[i] = filepath.Join(root, name)
	}
	return names
}

func firstMatch(root, pattern string) string { return append(glob(root, pattern), "")[0] }
