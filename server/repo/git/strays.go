package git

import (
	"bytes"
	"encoding/binary"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// stray is a name that a tracked folder has and the index does not. It may be ignored.
type stray struct {
	path     string
	isFolder bool
}

// findStrays is given the index's paths. It gives up where git would treat a name in another way without its index.
func findStrays(top string, paths []string) (_ []stray, ok bool) {
	s := straySearch{top: top, buffer: make([]byte, 32<<10), isFolder: map[string]bool{}}
	// Git's own search is quicker once there is a stray for every ten tracked files.
	s.maxStrays = 100 + len(paths)/10
	ok = s.search("", paths)
	return s.strays, ok
}

type straySearch struct {
	top       string
	strays    []stray
	maxStrays int

	buffer []byte
	// isFolder has the tracked names in the folder that is being read, and folded has them in lower case once it is needed.
	isFolder, folded map[string]bool
}

// search is given the index's paths that start with folder, which is empty or ends in a slash.
func (s *straySearch) search(folder string, paths []string) (ok bool) {
	runtime.Gosched() // the server has one thread, which also carries keys
	below, foldedFolders := map[string][]string{}, map[string]bool{}
	clear(s.isFolder)
	s.folded = nil
	for len(paths) > 0 {
		name, rest, isFolder := strings.Cut(paths[0][len(folder):], "/")
		if s.isFolder[name] = isFolder; isFolder {
			// Git may take two such folders for one, so that what looks stray in this one is tracked in the other.
			if foldedFolders[strings.ToLower(name)] {
				return false
			}
			foldedFolders[strings.ToLower(name)] = true
		}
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
			return s.addStray(folder, string(name), kind)
		}
		if isFolder && below[string(name)] != nil {
			present = append(present, string(name))
		}
		return isFolder == (kind == unix.DT_DIR)
	})
	return ok && !slices.ContainsFunc(present, func(name string) bool { return !s.search(folder+name+"/", below[name]) })
}

func (s *straySearch) addStray(folder, name string, kind byte) (ok bool) {
	switch name {
	case ".", "..":
		return true
	case ".git":
		return folder == ""
	}
	if s.folded == nil {
		s.folded = map[string]bool{".git": true}
		for tracked := range s.isFolder {
			s.folded[strings.ToLower(tracked)] = true
		}
	}
	if kind == unix.DT_REG || kind == unix.DT_LNK || kind == unix.DT_DIR {
		s.strays = append(s.strays, stray{folder + name, kind == unix.DT_DIR})
	}
	// Whether the case of a name matters is in git's config.
	return !s.folded[strings.ToLower(name)] && len(s.strays) <= s.maxStrays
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
			if kind := entries[unsafe.Offsetof(layout.Type)]; kind == unix.DT_UNKNOWN || !visit(name, kind) {
				return false
			}
			entries = entries[size:]
		}
	}
}
