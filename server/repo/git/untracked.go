package git

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unsafe"
)

// maxNewFolders is about where git's matching of them, which is quadratic, costs more than its own search.
const maxNewFolders = 100

// QuickUntracked lists what `ls-files --others --exclude-standard` would. It finds the names that the index
// lacks and asks git about those alone, which is less work while they are few. noFile is a path at which there is nothing.
// It gives up on any index or folder that is out of the ordinary, so if ok, git is also hiding no file.
func (w Worktree) QuickUntracked(ctx context.Context, noFile string) (names []string, ok bool) {
	// Elsewhere, git and the file system may spell one name in two ways.
	if runtime.GOOS != "linux" {
		return nil, false
	}
	index, _ := os.ReadFile(filepath.Join(w.GitDir, "index"))
	paths, ok := plainIndexPaths(unsafe.String(unsafe.SliceData(index), len(index)))
	if !ok {
		return nil, false
	}
	strays, ok := findStrays(w.Top, paths)
	if !ok {
		return nil, false
	}
	// The index has nothing at or below a stray, so git need not load it.
	r := w.WithIndex(noFile)
	names, folders, err := r.notIgnored(ctx, strays)
	if err != nil || len(folders) > maxNewFolders || !FitArguments(folders) {
		return nil, false
	}
	if len(folders) > 0 {
		r.env = r.env.With("GIT_LITERAL_PATHSPECS", "1")
		inside, err := r.Fields(ctx, append([]string{"ls-files", "-z", "--others", "--exclude-standard", "--"}, folders...)...)
		if err != nil {
			return nil, false
		}
		names = append(names, inside...)
	}
	slices.Sort(names)
	return names, true
}

func (r Runner) notIgnored(ctx context.Context, strays []stray) (files, folders []string, _ error) {
	if len(strays) == 0 {
		return nil, nil, nil
	}
	paths := make([]string, len(strays))
	for i, s := range strays {
		paths[i] = "./" + s.path // a leading colon would be magic
	}
	r.env = r.env.With("GIT_FLUSH", "0")
	// Without --verbose, an older git also names what a negated pattern matches.
	fields, err := r.WithPaths(paths).Fields(ctx, "check-ignore", "--no-index", "--stdin", "-z", "--verbose", "--non-matching")
	const perPath, patternAt = 4, 2
	if err != nil && !SaidNo(err) {
		return nil, nil, err
	} else if len(fields) != perPath*len(strays) {
		return nil, nil, unexpected(strings.Join(fields, " "))
	}
	for i, s := range strays {
		switch pattern := fields[i*perPath+patternAt]; {
		case pattern != "" && !strings.HasPrefix(pattern, "!"):
		case s.isFolder:
			folders = append(folders, s.path)
		default:
			files = append(files, s.path)
		}
	}
	return files, folders, nil
}
