package repo

import (
	"bytes"
	"compress/zlib"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"miao/server/repo/git"
)

// unambiguousPrefix is as much of a sha as lists show. A shorter one may match a packed checkpoint too.
const unambiguousPrefix = 10

// looseBaseline reads a checkpoint from git's files, which saves a diff a tenth of its time.
// It finds none whose ref or commit git has packed.
func looseBaseline(w git.Worktree, prefix string) (_ baseline, ok bool) {
	folder := filepath.Join(w.CommonDir, checkpointRefs, worktreeKey(w.GitDir, w.CommonDir))
	refs, _ := os.ReadDir(folder)
	var matches []string
	for _, ref := range refs {
		content, _ := os.ReadFile(filepath.Join(folder, ref.Name()))
		number, _ := strconv.Atoi(ref.Name())
		if sha := strings.TrimSpace(string(content)); number > 0 && strings.HasPrefix(sha, prefix) {
			matches = append(matches, sha)
		}
	}
	if len(matches) != 1 || len(prefix) < unambiguousPrefix {
		return baseline{}, false
	}
	sha := matches[0]
	stored, _ := os.ReadFile(filepath.Join(w.CommonDir, "objects", sha[:2], sha[2:]))
	inflated, err := zlib.NewReader(bytes.NewReader(stored))
	if err != nil {
		return baseline{}, false
	}
	commit, err := io.ReadAll(inflated)
	_, message, _ := strings.Cut(string(commit), "\n\n")
	return baseline{sha, parseDescription(message).LeftOut, true}, err == nil
}
