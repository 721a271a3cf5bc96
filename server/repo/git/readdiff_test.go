package git

import (
	"flag"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"miao/internal/wire"
)

func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	goleak.VerifyTestMain(m)
}

var anyLimits = rapid.Custom(func(t *rapid.T) Limits {
	return Limits{rapid.IntRange(1, 6).Draw(t, "files"), rapid.IntRange(0, 3*maxHeader).Draw(t, "one"), rapid.IntRange(0, 7*maxHeader).Draw(t, "all")}
})

// anyDiff returns what git would print for some changes, and those changes.
func anyDiff(t *rapid.T) (string, []wire.FileDiff) {
	path := rapid.StringMatching(`[:a é\t\n"]{1,6}`)
	// The last line looks like a header where the reader's buffer ends.
	line := rapid.SampledFrom([]string{"", "text\r", "diff --git a/x b/x", "\x00", strings.Repeat("x", maxHeader-1) + "diff --git a/x b/x"})
	changes := map[string]wire.FileChange{"A": wire.FileAdded, "D": wire.FileDeleted, "M": wire.FileModified, "T": wire.FileModified, "R090": wire.FileRenamed}
	var raw, counts, patches string
	var files []wire.FileDiff
	statuses := rapid.SliceOfN(rapid.SampledFrom([]string{"A", "D", "M", "T", "R090"}), 1, 6).Draw(t, "statuses")
	for i, status := range statuses {
		touched := fmt.Sprint("touched ", i, "\x00")
		if count := rapid.SampledFrom([]string{"none", "", "0\t0\t", "-\t-\t"}).Draw(t, "touched"); count != "none" {
			if raw += ":100644 100644 aa 00 M\x00" + touched; count != "" {
				counts += count + touched
			}
		}
		file := wire.FileDiff{Path: fmt.Sprint(i, path.Draw(t, "path")), Change: changes[status]}
		paths, numbers := file.Path+"\x00", ""
		if file.Change == wire.FileRenamed {
			file.OldPath = path.Draw(t, "old path")
			paths, numbers = file.OldPath+"\x00"+paths, "\x00"
		}
		if file.Patch = headerOf(file); status == "T" {
			file.Patch += file.Patch
		}
		if file.Binary = rapid.Bool().Draw(t, "binary"); file.Binary {
			numbers = "-\t-\t" + numbers
		} else {
			for _, text := range rapid.SliceOfN(line, 0, 4).Draw(t, "lines") {
				file.Patch += "+" + text + "\n"
				file.Added++
			}
			file.Removed = i
			numbers = fmt.Sprintf("%d\t%d\t%s", file.Added, file.Removed, numbers)
		}
		// The last is one that git has read, so that it cannot go without a patch.
		id := "bb"
		if i < len(statuses)-1 && rapid.Bool().Draw(t, "on disk") {
			id = "00"
		}
		raw += ":100644 100644 aa " + id + " " + status + "\x00" + paths
		counts, patches, files = counts+numbers+paths, patches+file.Patch, append(files, file)
	}
	return raw + counts + "\x00" + patches, files
}

func read(output string, limits Limits) (wire.Diff, error) {
	return readDiff(strings.NewReader(output), limits)
}

func TestDiffsReadBackWithinTheirLimits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		output, files := anyDiff(t)
		limits := anyLimits.Draw(t, "limits")
		want, room := wire.Diff{MoreFiles: max(0, len(files)-limits.Files)}, limits.Patch
		for _, file := range files {
			want.Added, want.Removed = want.Added+file.Added, want.Removed+file.Removed
			if len(file.Patch) > min(room, limits.FilePatch) {
				file.Patch, file.TooLarge = "", true
			}
			if room -= len(file.Patch); len(want.Files) < limits.Files {
				want.Files = append(want.Files, file)
			}
		}
		if got, err := read(output, limits); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v, %v\nwant %+v", got, err, want)
		}
	})
}

func TestOutputThatEndsBeforeTheLastPatchIsAnError(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		output, files := anyDiff(t)
		end := rapid.IntRange(1, len(output)-len(files[len(files)-1].Patch)).Draw(t, "end")
		if got, err := read(output[:end], Limits{10, 1 << 20, 1 << 22}); err == nil {
			t.Fatalf("%q was read as %+v", output[:end], got)
		}
	})
}
