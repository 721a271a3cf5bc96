package repo

import (
	"context"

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
	w, err := h.openRegistered(ctx, of.Repo)
	if err != nil {
		return wire.Diff{}, err
	}
	base, err := checkpointBaseline(ctx, w, of.SHA)
	if err != nil {
		return wire.Diff{}, err
	}
	return retry(func() (wire.Diff, error) { return diffWorktree(ctx, w, base) })
}

func checkpointBaseline(ctx context.Context, w git.Worktree, sha string) (baseline, error) {
	if base, ok := looseBaseline(w, sha); ok {
		return base, nil
	}
	own, err := readCheckpoints(ctx, w)
	if err != nil {
		return baseline{}, err
	}
	found, err := findCheckpoint(w, own, sha)
	return baseline{found.SHA, found.LeftOut, true}, err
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
			// Git reads from the worktree what it has there, so an agent can upset this too.
			diff, err = retry(func() (wire.Diff, error) { return w.DiffTrees(ctx, limits, from.tree, to.tree) })
			diff.LeftOut = sorted(from.leftOut, to.leftOut)
		}
		return diff
	}
	base := snapshot{tree: fleet.Base}
	comparison := wire.Comparison{Left: between(base, shots[0]), Right: between(base, shots[1]), Between: between(shots[0], shots[1])}
	return comparison, err
}
