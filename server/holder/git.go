package holder

import (
	"os"
	"path/filepath"
	"strings"
)

// gitPlace returns the branch checked out at dir, or a short commit id, and the top of the
// linked worktree that dir is in, if any. It reads the files itself, because it runs after every burst of output.
func gitPlace(dir string) (branch, worktree string, found bool) {
	for ; ; dir = filepath.Dir(dir) {
		gitDir := filepath.Join(dir, ".git")
		// In a worktree or submodule, .git is a file that names the real folder.
		if target, ok := strings.CutPrefix(firstLine(gitDir), "gitdir: "); ok {
			if gitDir = target; !filepath.IsAbs(target) {
				gitDir = filepath.Join(dir, target)
			}
			if filepath.Base(filepath.Dir(gitDir)) == "worktrees" {
				worktree = dir
			}
		}
		head := firstLine(filepath.Join(gitDir, "HEAD"))
		branch, onBranch := strings.CutPrefix(head, "ref: refs/heads/")
		switch {
		case branch == ".invalid": // a reftable repository keeps HEAD elsewhere
			return "", worktree, true
		case onBranch:
			return branch, worktree, true
		case head != "":
			return head[:min(len(head), 7)], worktree, true
		case dir == filepath.Dir(dir):
			return "", "", false
		}
	}
}

func firstLine(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 4<<10 {
		return ""
	}
	data, _ := os.ReadFile(path)
	line, _, _ := strings.Cut(string(data), "\n")
	return strings.TrimSpace(line)
}
