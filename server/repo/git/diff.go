package git

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"miao/internal/wire"
)

// Limits bound a diff: its number of files, and the bytes of one patch and of all.
type Limits struct{ Files, FilePatch, Patch int }

var diffFlags = []string{
	"-r", "-z", "--raw", "--numstat", "--patch", "--full-index", "--unified=3", "--find-renames", "-l1000",
	"--indent-heuristic", "--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty",
}

// DiffTrees shows what turns one tree or commit into another.
func (r Runner) DiffTrees(ctx context.Context, limits Limits, from, to string) (wire.Diff, error) {
	return r.diff(ctx, limits, "diff-tree", from, to, "--")
}

// DiffIndex shows what turns a tree or commit into the index: at and below the paths, or everywhere if there are none.
func (r Runner) DiffIndex(ctx context.Context, limits Limits, from string, paths []string) (wire.Diff, error) {
	r.env = r.env.With("GIT_LITERAL_PATHSPECS", "1")
	return r.diff(ctx, limits, "diff-index", append([]string{"--cached", from, "--"}, paths...)...)
}

// diff holds no more of git's output than the limits allow.
func (r Runner) diff(ctx context.Context, limits Limits, command string, args ...string) (wire.Diff, error) {
	// Git calls a larger file binary, rather than load it.
	r = r.WithConfig("core.bigFileThreshold=64m")
	output, sink := io.Pipe()
	ended := make(chan error)
	go func() {
		err := r.stream(ctx, sink, slices.Concat([]string{command}, diffFlags, args))
		sink.CloseWithError(err)
		ended <- err
	}()
	diff, err := readDiff(bufio.NewReader(output), limits)
	output.Close()
	return diff, cmp.Or(err, <-ended)
}

// readDiff reads a raw record for each file, then counts for each, an empty field, and the patches.
func readDiff(in *bufio.Reader, limits Limits) (wire.Diff, error) {
	diff := wire.Diff{Files: []wire.FileDiff{}}
	for {
		next, err := in.Peek(1)
		if errors.Is(err, io.EOF) && len(diff.Files) == 0 {
			return diff, nil
		} else if err != nil {
			return diff, err
		}
		if next[0] != ':' {
			break
		}
		file, err := readFile(in)
		if err != nil {
			return diff, err
		}
		if len(diff.Files) < limits.Files {
			diff.Files = append(diff.Files, file)
		} else {
			diff.MoreFiles++
		}
	}
	for i := range len(diff.Files) + diff.MoreFiles {
		file := &wire.FileDiff{}
		if i < len(diff.Files) {
			file = &diff.Files[i]
		}
		if err := readCounts(in, file); err != nil {
			return diff, err
		}
		diff.Added += file.Added
		diff.Removed += file.Removed
	}
	if field, err := readField(in); err != nil || field != "" {
		return diff, cmp.Or(err, unexpected(field))
	}
	return diff, readPatches(in, diff.Files, limits)
}

func readField(in *bufio.Reader) (string, error) {
	field, err := in.ReadString(0)
	return strings.TrimSuffix(field, "\x00"), err
}

func readFile(in *bufio.Reader) (wire.FileDiff, error) {
	file := wire.FileDiff{Change: wire.FileModified}
	field, err := readField(in)
	if err != nil {
		return file, err
	}
	change, err := parseChange(field)
	switch change.Status {
	case 'A':
		file.Change = wire.FileAdded
	case 'D':
		file.Change = wire.FileDeleted
	case 'R':
		file.Change = wire.FileRenamed
		file.OldPath, err = readField(in)
	}
	if err == nil {
		file.Path, err = readField(in)
	}
	return file, err
}

func readCounts(in *bufio.Reader, file *wire.FileDiff) error {
	field, err := readField(in)
	words := strings.SplitN(field, "\t", 3)
	if err != nil || len(words) != 3 {
		return cmp.Or(err, unexpected(field))
	}
	// Both counts of a binary file are "-".
	file.Binary = words[0] == "-"
	file.Added, _ = strconv.Atoi(words[0])
	file.Removed, _ = strconv.Atoi(words[1])
	// A rename's two paths follow as fields of their own.
	for i := 0; words[2] == "" && i < 2 && err == nil; i++ {
		_, err = readField(in)
	}
	return err
}

// readPatches gives each file its patch. No line of content starts like a
// header, and a file that changed type has the same header twice.
func readPatches(in *bufio.Reader, files []wire.FileDiff, limits Limits) error {
	var patch []byte
	var header string
	current, size := -1, 0
	room := func() int { return min(limits.FilePatch, limits.Patch) }
	finish := func() {
		if current >= 0 && current < len(files) {
			if files[current].TooLarge = size > room(); !files[current].TooLarge {
				files[current].Patch = string(patch)
				limits.Patch -= size
			}
		}
		current, size, patch = current+1, 0, patch[:0]
	}
	for atStart := true; ; {
		piece, err := in.ReadSlice('\n')
		if atStart && bytes.HasPrefix(piece, []byte("diff --git ")) && string(piece) != header {
			header = string(piece)
			finish()
		}
		if size += len(piece); size <= room() {
			patch = append(patch, piece...)
		}
		switch atStart = err == nil; {
		case errors.Is(err, io.EOF):
			if finish(); current < len(files) {
				return unexpected("the end, with no patch for " + files[current].Path)
			}
			return nil
		case err != nil && !errors.Is(err, bufio.ErrBufferFull):
			return err
		}
	}
}
