package repo

import (
	"context"
	"strings"

	"miao/internal/wire"
	"miao/server/repo/git"
)

// combine returns w's HEAD with the member's work since base, and how that differs
// from HEAD. It adds objects to the repository, and changes nothing else.
func combine(ctx context.Context, w, member git.Worktree, tmp scratch, base string) (merged snapshot, _ []git.Change, _ error) {
	head, err := settledHead(ctx, w)
	if err != nil {
		return merged, nil, err
	}
	// Half-way through a rebase, a member's files are not its work.
	memberHead, err := settledHead(ctx, member)
	if err != nil {
		return merged, nil, err
	}
	if merged, err = takeSnapshot(ctx, member, filter{}); err != nil {
		return merged, nil, err
	}
	if head != base {
		if merged.tree, err = mergeTrees(ctx, w, tmp, newestBase(ctx, w, base, head, memberHead), head, merged.tree); err != nil {
			return merged, nil, err
		}
	}
	changes, err := w.Changes(ctx, "diff-tree", head, merged.tree)
	if err != nil {
		return merged, nil, err
	}
	return merged, changes, checkSubmodules(ctx, member, changes)
}

// newestBase lets a member settle a conflict by merging or rebasing on the newer commits.
func newestBase(ctx context.Context, w git.Worktree, base, head, memberHead string) string {
	shared, err := w.Line(ctx, "merge-base", head, memberHead)
	if err != nil || shared == base || w.Do(ctx, "merge-base", "--is-ancestor", base, shared) != nil {
		return base
	}
	return shared
}

// mergeTrees returns head with the changes from base to work. It merges in an
// empty scratch worktree, because merge-tree can do this only since git 2.40.
func mergeTrees(ctx context.Context, w git.Worktree, tmp scratch, base, head, work string) (string, error) {
	dir, err := tmp.folder("merge")
	if err != nil {
		return "", err
	}
	runner := w.Over(dir).WithIndex(tmp.path("merge.index")).WithConfig(
		"merge.renames=true", "merge.renameLimit=7000", "merge.directoryRenames=false", "merge.renormalize=false", "merge.default=text")
	theirs, err := runner.WithInput("miao merge\n").Line(ctx, "commit-tree", "--no-gpg-sign", "-p", base, work)
	if err == nil {
		err = runner.Do(ctx, "read-tree", head)
	}
	if err != nil {
		return "", err
	}
	report, err := runner.Line(ctx, "merge-recursive", base, "--", head, theirs)
	if err == nil {
		return runner.Line(ctx, "write-tree")
	} else if !git.SaidNo(err) {
		return "", err
	}
	conflicts, err := runner.Fields(ctx, "ls-files", "-z", "--unmerged")
	if err != nil {
		return "", err
	}
	for i, entry := range conflicts {
		_, name, _ := strings.Cut(entry, "\t")
		// Git moves a file aside, under such a name, if the other side has a folder there.
		conflicts[i] = strings.TrimSuffix(strings.TrimSuffix(name, "~"+head), "~"+theirs)
	}
	if len(conflicts) > 0 {
		report = nameAll(conflicts)
	}
	return "", wire.Errorf(wire.CodeDenied, "nothing was merged: the work conflicts with newer commits in %s: %s", w.Top, report)
}

// checkSubmodules refuses to point a submodule at a commit that Clean would delete with the member's clone of it.
func checkSubmodules(ctx context.Context, member git.Worktree, changes []git.Change) error {
	for _, change := range changes {
		if !change.New.IsSubmodule() {
			continue
		}
		if submodule, ok := member.Submodule(change.Path); ok {
			// This fails only if the clone lacks the commit, and so has nothing to lose.
			if unpushed, _ := submodule.Line(ctx, "rev-list", "-1", change.New.ID, "--not", "--remotes"); unpushed != "" {
				return wire.Errorf(wire.CodeDenied, "nothing was merged: %s has commits that are on none of its remote branches; push them first", member.Path(change.Path))
			}
		}
	}
	return nil
}
