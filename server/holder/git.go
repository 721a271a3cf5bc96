package holder

import (
	"os"
	"path/filepath"
	"strings"
)

// gitBranch returns the branch checked out at dir, or a short commit id. It
// reads HEAD itself, because it runs after every burst of output.
func gitBranch(dir string) string {
	for ; ; dir = filepath.Dir(dir) {
		gitDir := filepath.Join(dir, ".git")
		// In a worktree or submodule, .git is a file that names the real folder.
		if target, ok := strings.CutPrefix(firstLine(gitDir), "gitdir: "); ok {
			if gitDir = target; !filepath.IsAbs(target) {
				gitDir = filepath.Join(dir, target)
			}
		}
		head := firstLine(filepath.Join(gitDir, "HEAD"))
		branch, onBranch := strings.CutPrefix(head, "ref: refs/heads/")
		switch {
		case branch == ".invalid": // a reftable repository keeps HEAD elsewhere
			return ""
		case onBranch:
			return text(branch, maxLabel)
		case head != "":
			return text(head[:min(len(head), 7)], maxLabel)
		case dir == filepath.Dir(dir):
			return ""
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
