package repo

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"miao/server/repo/git"
)

// maxCheckpoints is for a repository, with all its worktrees.
const maxCheckpoints = 20

// evict deletes the checkpoints of worktrees that are gone, and those past the
// limit other than the refs in spare. Worktrees give up their oldest, the one with
// the most first, so that a busy fleet does not push out a lone agent's few.
func (h *Host) evict(ctx context.Context, runner git.Runner, commonDir string, spare ...string) error {
	unlock, err := h.lock(ctx, evictionLock, commonDir)
	if err != nil {
		return err
	}
	defer unlock()
	all, err := readRefs(ctx, runner)
	if err != nil {
		return err
	}
	exists := map[string]bool{mainWorktree: true}
	for gitDir := range git.Linked(commonDir) {
		exists[worktreeKey(gitDir, commonDir)] = true
	}
	var doomed []string
	var candidates []checkpoint
	newerSiblings, excess := map[string]int{}, -maxCheckpoints
	for worktree, own := range all {
		for i, c := range own {
			if !exists[worktree] {
				doomed = append(doomed, c.ref)
			} else if excess++; !slices.Contains(spare, c.ref) {
				candidates, newerSiblings[c.ref] = append(candidates, c), i
			}
		}
	}
	slices.SortFunc(candidates, func(a, b checkpoint) int {
		return cmp.Or(newerSiblings[b.ref]-newerSiblings[a.ref], a.Time.Compare(b.Time))
	})
	for _, c := range candidates[:max(excess, 0)] {
		doomed = append(doomed, c.ref)
	}
	if len(doomed) == 0 {
		return nil
	}
	return runner.WithInput("delete "+strings.Join(doomed, "\ndelete ")+"\n").Do(ctx, "update-ref", "--stdin")
}
