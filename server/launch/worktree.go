package launch

import (
	"os"
	"path/filepath"
	"strings"

	"miao/internal/wire"
	"miao/server/agent"
)

// addWorktree moves the plan to REPO.worktrees/ID, on the branch miao/ID, unless the agent makes its own.
func (p *Plan) addWorktree(adapter *agent.Adapter) error {
	git := lookPath("git", p.Dir, p.Env)
	if git == "" {
		return wire.Errorf(wire.CodeNotFound, "a worktree needs git, which is not installed there")
	}
	found, err := p.Run(git, "rev-parse", "--path-format=absolute", "--git-common-dir", "--show-prefix", "HEAD")
	if err != nil {
		return wire.Errorf(wire.CodeInvalid, "a worktree needs a git repository with a commit, and %s is not in one: %v", p.Dir, err)
	}
	if adapter != nil && adapter.WorktreeFlag != "" && p.Opening.How == "" {
		p.Opening.Worktree = p.ID
		return nil
	}
	lines := strings.Split(found, "\n")
	tree, branch := filepath.Join(strings.TrimSuffix(lines[0], "/.git")+".worktrees", p.ID), "miao/"+p.ID
	if _, err := p.Run(git, "worktree", "add", "--quiet", "-b", branch, tree, "HEAD"); err != nil {
		return wire.Errorf(wire.CodeFailed, "make a worktree: %v", err)
	}
	origin := *p
	p.undo = func() {
		_, _ = origin.Run(git, "worktree", "remove", "--force", tree)
		_, _ = origin.Run(git, "branch", "-D", branch)
		_ = os.Remove(filepath.Dir(tree))
	}
	p.Dir = filepath.Join(tree, lines[1])
	return os.MkdirAll(p.Dir, 0o777) // git leaves out a folder that has no tracked file
}

// leaveRemovedWorktree lets a conversation go on after the agent has tidied its own worktree away, as it does on leaving.
func (p *Plan) leaveRemovedWorktree(adapter *agent.Adapter) {
	if adapter == nil || adapter.Worktrees == "" || p.Opening.How == "" {
		return
	}
	repo, _, isInside := strings.Cut(p.Dir, "/"+adapter.Worktrees+"/")
	if _, err := resolveDir(p.Dir, p.Home); isInside && wire.CodeOf(err) == wire.CodeNotFound {
		p.Dir, p.Note = repo, "its worktree has been removed, so it goes on in "+repo
	}
}
