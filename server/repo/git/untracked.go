package git

import (
	"bytes"
	"context"
	"encoding/binary"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// maxStrays is about where git's matching of them starts to cost more than its own search.
const maxStrays = 100

// QuickUntracked lists what `ls-files --others --exclude-standard` would, for under half the work: it finds the
// names that the index lacks, and asks git about those alone. noFile is a path at which there is nothing.
// It gives up on any index or folder that is out of the ordinary, so if ok, git is also hiding no file.
func (w Worktree) QuickUntracked(ctx context.Context, noFile string) (names []string, ok bool) {
	// Elsewhere, git and the file system may spell one name in two ways.
	if runtime.GOOS != "linux" {
		return nil, false
	}
	index, _ := os.ReadFile(filepath.Join(w.GitDir, "index"))
	paths, ok := plainIndexPaths(unsafe.String(unsafe.SliceData(index), len(index)))
	s := straySearch{top: w.Top, buffer: make([]byte, 32<<10), isFolder: map[string]bool{}}
	if !ok || !s.search("", paths) || !FitArguments(s.strays) {
		return nil, false
	}
	if len(s.strays) == 0 {
		return nil, true
	}
	// The index has nothing at or below these, so git need not load it.
	r := w.WithIndex(noFile)
	r.env = r.env.With("GIT_LITERAL_PATHSPECS", "1")
	names, err := r.Fields(ctx, append([]string{"ls-files", "-z", "--others", "--exclude-standard", "--"}, s.strays...)...)
	return names, err == nil
}

// straySearch finds what the tracked folders have and the index does not, whether or not it is ignored.
type straySearch struct {
	top    string
	strays []string

	buffer []byte
	// isFolder has the tracked names in the folder that is being read.
	isFolder map[string]bool
}

// search is given the index's paths that start with folder, which is empty or ends in a slash.
func (s *straySearch) search(folder string, paths []string) (ok bool) {
	runtime.Gosched() // the server has one thread, which also carries keys
	below := map[string][]string{}
	clear(s.isFolder)
	for len(paths) > 0 {
		name, rest, isFolder := strings.Cut(paths[0][len(folder):], "/")
		s.isFolder[name] = isFolder
		end := 1
		if rest != "" { // neither a file nor a submodule
			for prefix := folder + name + "/"; end < len(paths) && strings.HasPrefix(paths[end], prefix); {
				end++
			}
			below[name] = paths[:end]
		}
		paths = paths[end:]
	}
	var present []string
	ok = s.read(folder, func(name []byte, kind byte) bool {
		isFolder, isTracked := s.isFolder[string(name)]
		if !isTracked {
			return s.addStray(folder, string(name))
		}
		if isFolder && below[string(name)] != nil {
			present = append(present, string(name))
		}
		return kind != unix.DT_UNKNOWN && isFolder == (kind == unix.DT_DIR)
	})
	return ok && !slices.ContainsFunc(present, func(name string) bool { return !s.search(folder+name+"/", below[name]) })
}

// addStray refuses a name that git would treat in another way without its index.
func (s *straySearch) addStray(folder, name string) (ok bool) {
	switch name {
	case ".", "..":
		return true
	case ".git":
		return folder == ""
	}
	for tracked := range s.isFolder {
		if strings.EqualFold(tracked, name) {
			return false
		}
	}
	s.strays = append(s.strays, folder+name)
	return len(s.strays) <= maxStrays
}

// read visits a folder's entries while all is well. os.ReadDir would take twice as long, in making a value of each.
func (s *straySearch) read(folder string, visit func(name []byte, kind byte) (ok bool)) (ok bool) {
	fd, err := unix.Open(s.top+"/"+folder, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	for {
		n, err := unix.ReadDirent(fd, s.buffer)
		if n <= 0 {
			return err == nil
		}
		for entries := s.buffer[:n]; len(entries) > 0; {
			var layout unix.Dirent
			size := binary.NativeEndian.Uint16(entries[unsafe.Offsetof(layout.Reclen):])
			name, _, _ := bytes.Cut(entries[unsafe.Offsetof(layout.Name):size], []byte{0})
			if !visit(name, entries[unsafe.Offsetof(layout.Type)]) {
				return false
			}
			entries = entries[size:]
		}
	}
}
