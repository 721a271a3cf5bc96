package git

import (
	"context"
	"strings"
	"unicode"
)

// maxArguments is far below what any system allows, since git tries each against every path.
const maxArguments = 16 << 10

// FitArguments reports whether git can be given these as arguments. On a Mac it would respell any that are not ASCII.
func FitArguments(args []string) bool {
	all := strings.Join(args, " ")
	return len(all) <= maxArguments && !strings.ContainsFunc(all, func(r rune) bool { return r > unicode.MaxASCII })
}

// Record is a path's entry in an index.
type Record struct {
	Entry
	Path string
}

// IndexInfo writes records as `update-index -z --index-info` reads them.
func IndexInfo(records []Record) string {
	var info strings.Builder
	for _, r := range records {
		info.WriteString(r.Mode + " " + r.ID + "\t" + r.Path + "\x00")
	}
	return info.String()
}

// Add puts the records in the index, and then the worktree's files, which it stores in the repository.
func (r Runner) Add(ctx context.Context, records []Record, files []string) error {
	if len(records) > 0 {
		if err := r.WithInput(IndexInfo(records)).Do(ctx, "update-index", "-z", "--index-info"); err != nil {
			return err
		}
	}
	if len(files) == 0 {
		return nil
	}
	return r.WithPaths(files).Do(ctx, "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
}
