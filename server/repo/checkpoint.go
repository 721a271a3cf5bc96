package repo

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"miao/internal/wire"
	"miao/server/repo/git"
)

const (
	checkpointInterval = time.Minute
	// minPrefix is the shortest sha that git itself accepts.
	minPrefix = 4
)

// A checkpoint is a commit with no parent, at checkpointRefs/WORKTREE/NUMBER.
// The refs are shared ones, because gc overlooks another worktree's own.
const (
	checkpointRefs = "refs/miao/checkpoints/"
	mainWorktree   = "main"
)

type checkpoint struct {
	wire.Checkpoint
	tree, ref string
	// number is its place among its worktree's checkpoints.
	number int
}

// Checkpoint snapshots the worktree that dir is in. It returns false if the last
// checkpoint is under a minute old or nothing has changed since. Outside a
// repository, or with no git, the error has wire.CodeNotFound.
func (h *Host) Checkpoint(ctx context.Context, dir string) (wire.Checkpoint, bool, error) {
	w, err := h.open(ctx, dir)
	if err != nil {
		return wire.Checkpoint{}, false, err
	}
	unlock, err := h.lock(ctx, worktreeLock, w.GitDir)
	if err != nil {
		return wire.Checkpoint{}, false, err
	}
	defer unlock()
	own, err := readCheckpoints(ctx, w)
	if err == nil {
		err = h.register(w)
	}
	if err != nil {
		return wire.Checkpoint{}, false, err
	}
	var last checkpoint
	if len(own) > 0 {
		last = own[0]
	}
	// A clock that was set back must not stop checkpoints.
	if age := h.now().Sub(last.Time); age >= 0 && age < checkpointInterval {
		return wire.Checkpoint{}, false, nil
	}
	shot, err := takeSnapshot(ctx, w, withinLimits)
	if err != nil || shot.tree == last.tree && slices.Equal(shot.leftOut, last.LeftOut) {
		return wire.Checkpoint{}, false, err
	}
	taken, err := h.commitCheckpoint(ctx, w, shot, own, "")
	return taken, err == nil, err
}

// commitCheckpoint stores a snapshot after the worktree's others. The ref spare is not evicted for it.
func (h *Host) commitCheckpoint(ctx context.Context, w git.Worktree, shot snapshot, others []checkpoint, spare string) (wire.Checkpoint, error) {
	taken := wire.Checkpoint{Repo: w.Top, Time: h.now().UTC(), LeftOut: shot.leftOut}
	var err error
	if taken.SHA, err = w.WithInput(describe(taken)).Line(ctx, "commit-tree", "--no-gpg-sign", shot.tree); err != nil {
		return taken, err
	}
	number := 1
	if len(others) > 0 {
		number += others[0].number
	}
	ref := fmt.Sprintf("%s%s/%d", checkpointRefs, worktreeKey(w.GitDir, w.CommonDir), number)
	if err := w.Do(ctx, "update-ref", ref, taken.SHA, ""); err != nil {
		return taken, err
	}
	// Deleting needs a lock that gc may hold. The next checkpoint then catches up.
	_ = h.evict(ctx, w.Runner, w.CommonDir, ref, spare)
	return taken, nil
}

// worktreeKey stays the same when a repository or a worktree is moved.
func worktreeKey(gitDir, commonDir string) string {
	if gitDir == commonDir {
		return mainWorktree
	}
	return keyOf(filepath.Base(gitDir))
}

// readCheckpoints returns the worktree's checkpoints, newest first.
func readCheckpoints(ctx context.Context, w git.Worktree) ([]checkpoint, error) {
	all, err := readRefs(ctx, w.Runner)
	own := all[worktreeKey(w.GitDir, w.CommonDir)]
	for i := range own {
		own[i].Repo = w.Top
	}
	return own, err
}

// readRefs returns the checkpoints of each worktree's key, newest first.
func readRefs(ctx context.Context, runner git.Runner) (map[string][]checkpoint, error) {
	records, err := runner.Fields(ctx, "for-each-ref", "--format=%(refname) %(objectname) %(tree) %(contents)%00", checkpointRefs)
	all := map[string][]checkpoint{}
	for _, record := range records {
		words := strings.SplitN(strings.TrimPrefix(record, "\n"), " ", 4)
		if len(words) != 4 {
			continue
		}
		c := checkpoint{Checkpoint: parseDescription(words[3]), ref: words[0], tree: words[2]}
		c.SHA = words[1]
		worktree, number, _ := strings.Cut(strings.TrimPrefix(c.ref, checkpointRefs), "/")
		// A ref of another shape is a newer miao's, and is left alone.
		if c.number, _ = strconv.Atoi(number); c.number > 0 {
			all[worktree] = append(all[worktree], c)
		}
	}
	for _, own := range all {
		slices.SortFunc(own, func(a, b checkpoint) int { return b.number - a.number })
	}
	return all, err
}

// findCheckpoint picks from a worktree's checkpoints by a prefix of the sha.
func findCheckpoint(w git.Worktree, checkpoints []checkpoint, sha string) (checkpoint, error) {
	prefix := strings.ToLower(sha)
	if len(prefix) < minPrefix || strings.Trim(prefix, "0123456789abcdef") != "" {
		return checkpoint{}, wire.Errorf(wire.CodeInvalid, "%q is not a sha; give at least %d of its hex digits", sha, minPrefix)
	}
	matches := slices.DeleteFunc(slices.Clone(checkpoints), func(c checkpoint) bool { return !strings.HasPrefix(c.SHA, prefix) })
	switch {
	case len(matches) == 0:
		return checkpoint{}, wire.Errorf(wire.CodeNotFound, "%s has no checkpoint %s; see `miao review list`", w.Top, sha)
	case slices.ContainsFunc(matches, func(c checkpoint) bool { return c.SHA != matches[0].SHA }):
		return checkpoint{}, wire.Errorf(wire.CodeInvalid, "several checkpoints of %s start with %s; give more digits", w.Top, sha)
	}
	return matches[0], nil
}

// describe writes a checkpoint's commit message. Names are quoted, as they may be any bytes.
func describe(c wire.Checkpoint) string {
	var message strings.Builder
	fmt.Fprintf(&message, "miao checkpoint\n\nTime: %s\n", c.Time.Format(time.RFC3339Nano))
	for _, name := range c.LeftOut {
		fmt.Fprintf(&message, "Left-Out: %+q\n", name)
	}
	return message.String()
}

func parseDescription(message string) (c wire.Checkpoint) {
	for line := range strings.SplitSeq(message, "\n") {
		switch key, value, _ := strings.Cut(line, ": "); key {
		case "Time":
			c.Time, _ = time.Parse(time.RFC3339Nano, value)
		case "Left-Out":
			if name, err := strconv.Unquote(value); err == nil {
				c.LeftOut = append(c.LeftOut, name)
			}
		}
	}
	return c
}
