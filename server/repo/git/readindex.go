package git

import (
	"crypto/sha1"
	"strings"
)

const (
	indexHeader = len(indexSignature) + 4
	flagsAt     = statBeforeMode + 4 + statAfterMode + sha1.Size
	pathAt      = flagsAt + 2
	gitlinkMode = 0o160000
)

// plainIndexPaths returns the paths in an index, with a slash after each submodule. It reads only the usual
// kind: version 2 with SHA-1, neither split nor sparse, with no conflict and no file that git is told to pass over.
func plainIndexPaths(index string) (paths []string, ok bool) {
	if !strings.HasPrefix(index, indexSignature) || len(index) < indexHeader+sha1.Size {
		return nil, false
	}
	count, rest := bigEndian(index[len(indexSignature):indexHeader]), index[indexHeader:len(index)-sha1.Size]
	paths = make([]string, 0, min(count, len(rest)/pathAt))
	for range count {
		if len(rest) < pathAt {
			return nil, false
		}
		path, _, _ := strings.Cut(rest[pathAt:], "\x00")
		size := (pathAt + len(path) + entryAlignment) / entryAlignment * entryAlignment
		// A plain entry's flags are nothing but the length of its path.
		if size > len(rest) || len(path) >= maxNameLength || bigEndian(rest[flagsAt:pathAt]) != len(path) {
			return nil, false
		}
		if bigEndian(rest[statBeforeMode:][:4]) == gitlinkMode {
			path += "/"
		}
		paths, rest = append(paths, path), rest[size:]
	}
	return paths, areOptional(rest)
}

// areOptional reports whether a reader may skip these extensions, as it may any whose name starts with a capital.
func areOptional(extensions string) bool {
	const name, header = 4, 8
	for len(extensions) >= header && 'A' <= extensions[0] && extensions[0] <= 'Z' {
		size := header + bigEndian(extensions[name:header])
		if size > len(extensions) {
			return false
		}
		extensions = extensions[size:]
	}
	return extensions == ""
}

func bigEndian(digits string) (n int) {
	for i := range len(digits) {
		n = n<<8 | int(digits[i])
	}
	return n
}
