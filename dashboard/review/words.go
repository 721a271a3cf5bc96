package review

import (
	"fmt"
	"strings"

	"miao/dashboard/words"
	"miao/internal/wire"
)

// Short is as much of a sha as a person needs.
func Short(sha string) string { return fmt.Sprintf("%.10s", sha) }

// Summary counts a diff's files and lines.
func Summary(diff wire.Diff) string {
	if len(diff.Files) == 0 {
		return "no changes"
	}
	return fmt.Sprintf("%s +%d -%d", words.Plural(len(diff.Files)+diff.MoreFiles, "file"), diff.Added, diff.Removed)
}

// Counts says how much of a file changed.
func Counts(file wire.FileDiff) string {
	if file.Binary {
		return "binary"
	}
	return fmt.Sprintf("+%d -%d", file.Added, file.Removed)
}

// Gaps says what a diff's patches do not show.
func Gaps(diff wire.Diff) (gaps []string) {
	var large []string
	for _, file := range diff.Files {
		if file.TooLarge {
			large = append(large, file.Path)
		}
	}
	if diff.MoreFiles > 0 {
		gaps = append(gaps, fmt.Sprintf("%s past the limit of %d not shown", words.Plural(diff.MoreFiles, "file"), wire.MaxDiffFiles))
	}
	return append(append(gaps, named("too large to show", large)...), named("left out", diff.LeftOut)...)
}

func named(label string, names []string) []string {
	const most = 20
	switch {
	case len(names) == 0:
		return nil
	case len(names) > most:
		return []string{fmt.Sprintf("%s: %s and %d more", label, strings.Join(names[:most], ", "), len(names)-most)}
	}
	return []string{label + ": " + strings.Join(names, ", ")}
}

// Merged says what a merge did.
func Merged(merge wire.Merge) string {
	said := fmt.Sprintf("staged %s in %s; nothing is committed", words.Plural(len(merge.Files), "file"), merge.Repo)
	return strings.Join(append([]string{said}, named("left out", merge.LeftOut)...), "\n")
}

// RolledBack says what a rollback did, and how to undo it.
func RolledBack(done wire.Rollback) string {
	said := fmt.Sprintf("restored %s and removed %d; to undo this, roll back to %s", words.Plural(len(done.Restored), "file"), len(done.Removed), Short(done.Undo.SHA))
	return strings.Join(append([]string{said}, named("left alone", done.Kept)...), "\n")
}

// RollbackQuestions are the two things to ask before a rollback.
func RollbackQuestions(host, repo, sha string) [2]string {
	return [2]string{
		fmt.Sprintf("Roll the files of %s on %s back to checkpoint %s?", repo, host, Short(sha)),
		"This overwrites every edit since then, yours too, and removes new files. Are you sure?",
	}
}
