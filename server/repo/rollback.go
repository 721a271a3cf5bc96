package repo

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"miao/internal/wire"
	"miao/server/repo/git"
)

// Rollback makes a worktree's files what they were at a checkpoint, and leaves
// HEAD, the index and ignored files alone. It first takes a checkpoint, and
// touches nothing that is missing from that one.
func (h *Host) Rollback(ctx context.Context, to wire.CheckpointRef) (wire.Rollback, error) {
	var none wire.Rollback
	w, err := h.open(ctx, to.Repo)
	if err != nil {
		return none, err
	}
	unlock, err := h.lock(ctx, worktreeLock, w.GitDir)
	if err != nil {
		return none, err
	}
	defer unlock()
	own, err := readCheckpoints(ctx, w)
	if err != nil {
		return none, err
	}
	target, err := findCheckpoint(w, own, to.SHA)
	if err == nil {
		err = h.register(w)
	}
	if err != nil {
		return none, err
	}
	present, err := takeSnapshot(ctx, w, filter{maxSize: wire.MaxReviewFile})
	if err != nil {
		return none, err
	}
	undo, err := h.commitCheckpoint(ctx, w, present, own, target.ref)
	if err != nil {
		return none, err
	}
	tmp, err := newScratch(w.GitDir)
	if err != nil {
		return none, err
	}
	defer tmp.remove()
	plan, kept, err := planRollback(ctx, w, tmp, present, target)
	if err != nil {
		return none, err
	}
	entry := AuditEntry{Kind: wire.KindReviewRollback, Repo: w.Top, SHA: target.SHA, Undo: undo.SHA, Files: sorted(plan.write, plan.remove)}
	if err := h.audited(entry, plan.perform); err != nil {
		return none, fmt.Errorf("the rollback stopped, and checkpoint %s has the files as they were: %w", undo.SHA, err)
	}
	return wire.Rollback{Undo: undo, Restored: sorted(plan.write), Removed: sorted(plan.remove), Kept: kept}, nil
}

// planRollback prepares the rewrite, and names what it will leave alone.
func planRollback(ctx context.Context, w git.Worktree, tmp scratch, present snapshot, target checkpoint) (*rewrite, []string, error) {
	changes, err := w.Changes(ctx, "diff-tree", present.tree, target.tree)
	if err != nil {
		return nil, nil, err
	}
	kept, err := ignoredAt(ctx, w, tmp, target.tree, changes)
	if err != nil {
		return nil, nil, err
	}
	kept = slices.Concat(kept, present.leftOut, target.LeftOut)
	for _, change := range changes {
		if change.Old.IsSubmodule() || change.New.IsSubmodule() {
			kept = append(kept, change.Path)
		}
	}
	keep := newPathSet(kept)
	plan := planRewrite(w, slices.DeleteFunc(changes, func(change git.Change) bool { return keep.covers(change.Path) }))
	return plan, sorted(kept, plan.blocked), plan.prepare(ctx, tmp, target.tree)
}

// ignoredAt returns the files that tree lacks and its own rules ignore. They
// may have been there all along, like a .env that an agent took out of .gitignore.
func ignoredAt(ctx context.Context, w git.Worktree, tmp scratch, tree string, changes []git.Change) ([]string, error) {
	var lacking []string
	for _, change := range changes {
		if !change.New.Exists() {
			// The dot keeps a leading colon from being read as pathspec magic.
			lacking = append(lacking, "./"+change.Path)
		}
	}
	if len(lacking) == 0 {
		return nil, nil
	}
	dir, err := tmp.folder("rules")
	if err != nil {
		return nil, err
	}
	runner := w.Over(dir).WithIndex(tmp.path("rules.index"))
	if err := runner.Do(ctx, "read-tree", tree); err != nil {
		return nil, err
	}
	entries, err := runner.Fields(ctx, "ls-files", "-z")
	if err != nil {
		return nil, err
	}
	rules := slices.DeleteFunc(entries, func(name string) bool { return path.Base(name) != ".gitignore" })
	if err := runner.WithPaths(rules).Do(ctx, "checkout-index", "-z", "--stdin"); err != nil {
		return nil, err
	}
	ignored, err := runner.WithPaths(lacking).Fields(ctx, "check-ignore", "--no-index", "-z", "--stdin")
	if err != nil && !git.SaidNo(err) {
		return nil, err
	}
	for i, name := range ignored {
		ignored[i] = strings.TrimPrefix(name, "./")
	}
	return ignored, nil
}
