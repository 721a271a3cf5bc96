package repo

import (
	"context"
	"slices"

	"miao/internal/wire"
	"miao/server/repo/git"
)

var diffLimits = git.Limits{Files: wire.MaxDiffFiles, FilePatch: wire.MaxFilePatch, Patch: wire.MaxDiffPatch}

// Diff shows a member's worktree against its fleet's baseline, or a worktree
// against one of its checkpoints: committed, uncommitted and untracked work alike.
func (h *Host) Diff(ctx context.Context, of wire.DiffOf) (wire.Diff, error) {
	if (of.MemberRef == wire.MemberRef{}) == (of.CheckpointRef == wire.CheckpointRef{}) {
		return wire.Diff{}, wire.Errorf(wire.CodeInvalid, "name either a fleet and a member, or a repository and a sha")
	}
	if of.MemberRef != (wire.MemberRef{}) {
		fleet, err := h.loadFleet(of.Fleet)
		if err != nil {
			return wire.Diff{}, err
		}
		w, err := h.openMember(ctx, fleet, of.Member)
		if err != nil {
			return wire.Diff{}, err
		}
		return retry(func() (wire.Diff, error) { return diffWorktree(ctx, w, baseline{commit: fleet.Base}) })
	}
	w, err := h.open(ctx, of.Repo)
	if err != nil {
		return wire.Diff{}, err
	}
	own, err := readCheckpoints(ctx, w)
	if err != nil {
		return wire.Diff{}, err
	}
	base, err := findCheckpoint(w, own, of.SHA)
	if err != nil {
		return wire.Diff{}, err
	}
	return retry(func() (wire.Diff, error) { return diffWorktree(ctx, w, baseline{base.SHA, base.LeftOut, true}) })
}

type baseline struct {
	commit string
	// leftOut are the paths that commit knows nothing of.
	leftOut []string
	// followsIgnored compares a file that has since become ignored. Otherwise it
	// is shown as deleted, which is what a merge would do.
	followsIgnored bool
}

// diffWorktree works in an index of only the paths that may differ, because
// writing a large index costs as much as the diff.
func diffWorktree(ctx context.Context, w git.Worktree, base baseline) (wire.Diff, error) {
	tmp, err := newScratch(w.GitDir)
	if err != nil {
		return wire.Diff{}, err
	}
	defer tmp.remove()
	found, err := scanWorktree(ctx, w, tmp, base.commit)
	if err != nil {
		return wire.Diff{}, err
	}
	f := withinLimits
	f.skip = newPathSet(base.leftOut).covers
	var before, staged []git.Record
	for _, change := range found.changes {
		if f.skip(change.Path) {
			continue
		}
		if change.Old.Exists() {
			before = append(before, git.Record{Entry: change.Old, Path: change.Path})
		}
		if change.New.IsKnown() {
			staged = append(staged, git.Record{Entry: change.New, Path: change.Path})
		}
		if change.Status == 'D' && base.followsIgnored {
			found.untracked = append(found.untracked, change.Path)
		}
	}
	u, err := found.update(w, f)
	if err != nil {
		return wire.Diff{}, err
	}
	records, dropped := slices.Concat(before, staged), newPathSet(u.drop)
	paths := slices.Clone(u.read)
	for _, record := range records {
		paths = append(paths, record.Path)
	}
	small := w.WithIndex(tmp.path("small")).WithConfig("core.sparseCheckout=false")
	old, only := base.commit, sorted(paths)
	// Naming the paths saves making a tree of them, but a name also covers whatever was left out below it.
	if len(only) == 0 || len(base.leftOut) > 0 || !git.FitArguments(only) {
		only = nil
		old, err = writeTree(ctx, small.WithIndex(tmp.path("before")), before)
	}
	if err == nil {
		err = small.Add(ctx, slices.DeleteFunc(records, func(r git.Record) bool { return dropped[r.Path] }), u.read)
	}
	if err != nil {
		return wire.Diff{}, err
	}
	diff, err := small.DiffIndex(ctx, diffLimits, old, only)
	diff.LeftOut = sorted(base.leftOut, u.leftOut)
	return diff, err
}

// writeTree takes a runner whose index is empty.
func writeTree(ctx context.Context, runner git.Runner, records []git.Record) (string, error) {
	if err := runner.Add(ctx, records, nil); err != nil {
		return "", err
	}
	// A partial clone need not fetch what may never be shown.
	return runner.Line(ctx, "write-tree", "--missing-ok")
}

// Compare shows two members' work, and how they differ. The three diffs share one limit on size.
func (h *Host) Compare(ctx context.Context, pair wire.Compare) (wire.Comparison, error) {
	fleet, err := h.loadFleet(pair.Fleet)
	if err != nil {
		return wire.Comparison{}, err
	}
	if pair.Left == pair.Right {
		return wire.Comparison{}, wire.Errorf(wire.CodeInvalid, "choose two different members to compare")
	}
	var w git.Worktree
	var shots [2]snapshot
	for i, n := range []int{pair.Left, pair.Right} {
		if w, err = h.openMember(ctx, fleet, n); err == nil {
			shots[i], err = takeSnapshot(ctx, w, withinLimits)
		}
		if err != nil {
			return wire.Comparison{}, err
		}
	}
	limits := diffLimits
	limits.Patch /= 3
	between := func(from, to snapshot) (diff wire.Diff) {
		if err == nil {
			diff, err = w.DiffTrees(ctx, limits, from.tree, to.tree)
			diff.LeftOut = sorted(from.leftOut, to.leftOut)
		}
		return diff
	}
	base := snapshot{tree: fleet.Base}
	comparison := wire.Comparison{Left: between(base, shots[0]), Right: between(base, shots[1]), Between: between(shots[0], shots[1])}
	return comparison, err
}
