package repo

import (
	"context"
	"os"
	"slices"

	"miao/internal/wire"
	"miao/server/repo/git"
)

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
	found.changes = slices.DeleteFunc(found.changes, func(c git.Change) bool { return f.skip(c.Path) })
	var before []git.Record
	var paths []string
	for _, change := range found.changes {
		if paths = append(paths, change.Path); change.Old.Exists() {
			before = append(before, git.Record{Entry: change.Old, Path: change.Path})
		}
		if change.Status == 'D' && base.followsIgnored {
			found.untracked = append(found.untracked, change.Path)
		}
	}
	u, err := found.update(w, f)
	if err != nil {
		return wire.Diff{}, err
	}
	w.Runner = w.WithConfig("core.sparseCheckout=false")
	old, only := base.commit, sorted(paths, u.read)
	// Naming the paths saves making a tree of them, but a name also covers whatever was left out below it.
	if len(only) == 0 || len(base.leftOut) > 0 || !git.FitArguments(only) {
		only = nil
		old, err = writeTree(ctx, w, tmp.path("before"), git.Index{Like: base.commit, Stored: before})
	}
	if err == nil {
		err = u.indexOf(found.changes, base.commit).Write(tmp.path("after"))
	}
	if err != nil {
		return wire.Diff{}, err
	}
	w.Runner = w.WithIndex(tmp.path("after"))
	diff, err := diffReading(ctx, w, u.read, old, only)
	diff.LeftOut = sorted(base.leftOut, u.leftOut)
	return diff, err
}

// diffReading shows what turns old into the index, in which the files are out of date. Reading them in
// place saves a process, but git then filters each one several times and may hold them all at once.
func diffReading(ctx context.Context, w git.Worktree, files []string, old string, only []string) (wire.Diff, error) {
	if before := stamps(w, files); fitInPlace(before) {
		// If an agent wrote to one meanwhile, the counts and the patch may be of different texts.
		if diff, err := w.DiffFiles(ctx, diffLimits, old, only); err == nil && slices.Equal(stamps(w, files), before) {
			return diff, nil
		}
	}
	// Without ignoreStat, git would still go back to the files.
	if err := w.WithConfig("core.ignoreStat=true").Add(ctx, nil, files); err != nil {
		return wire.Diff{}, err
	}
	return w.DiffIndex(ctx, diffLimits, old, only)
}

func fitInPlace(files []stamp) bool {
	const maxFiles, maxBytes = 32, 1 << 20
	var total int64
	for _, file := range files {
		// In place, git does not filter an empty file.
		if file.size == 0 {
			return false
		}
		total += file.size
	}
	return len(files) <= maxFiles && total <= maxBytes
}

// stamp changes when a file does. It is zero for one that is missing.
type stamp struct{ size, modified int64 }

func stamps(w git.Worktree, names []string) []stamp {
	all := make([]stamp, len(names))
	for i, name := range names {
		if info, err := os.Lstat(w.Path(name)); err == nil {
			all[i] = stamp{info.Size(), info.ModTime().UnixNano()}
		}
	}
	return all
}

// indexOf is the worktree at the paths of the update and of its changes since commit.
func (u update) indexOf(changes []git.Change, commit string) git.Index {
	index := git.Index{Like: commit}
	dropped, read := newPathSet(u.drop), newPathSet(u.read)
	// A file that is read takes the place of a folder of its name, and the other way round.
	inTheWay := read.withParents()
	known := map[string]git.Entry{}
	for _, change := range changes {
		entry := change.Old
		if change.New.IsKnown() {
			entry = change.New
		}
		switch {
		case read[change.Path] && change.New.Exists():
			known[change.Path] = git.Entry{Mode: change.New.Mode, ID: entry.ID}
		case read[change.Path]:
			known[change.Path] = entry
		case entry.Exists() && !dropped[change.Path] && !inTheWay[change.Path] && !read.covers(change.Path):
			index.Stored = append(index.Stored, git.Record{Entry: entry, Path: change.Path})
		}
	}
	for _, name := range u.read {
		index.OnDisk = append(index.OnDisk, git.Record{Entry: known[name], Path: name})
	}
	return index
}

func writeTree(ctx context.Context, w git.Worktree, path string, index git.Index) (string, error) {
	if err := index.Write(path); err != nil {
		return "", err
	}
	// A partial clone need not fetch what may never be shown.
	return w.WithIndex(path).Line(ctx, "write-tree", "--missing-ok")
}
