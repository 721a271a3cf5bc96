package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestOnlyAWholePlainIndexIsRead(t *testing.T) {
	file := filepath.Join(t.TempDir(), "index")
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SliceOfNDistinct(rapid.StringMatching(`[a-c/é]{1,20}`), 1, 8, rapid.ID).Draw(t, "paths")
		slices.Sort(names)
		var want []string
		var records []Record
		for _, name := range names {
			mode := rapid.SampledFrom([]string{"100644", "120000", "160000"}).Draw(t, "mode")
			if records = append(records, Record{Entry{Mode: mode}, name}); mode == "160000" {
				name += "/"
			}
			want = append(want, name)
		}
		digits := rapid.StringMatching(`[0-9a-f]{64}`).Draw(t, "id")
		written := func(idLength, hidden int, extension string) string {
			for i := range records {
				records[i].ID = digits[:idLength]
			}
			if err := (Index{Like: digits[:idLength], Stored: records[:hidden], OnDisk: records[hidden:]}).Write(file); err != nil {
				t.Fatal(err)
			}
			data, _ := os.ReadFile(file)
			return string(data[:len(data)-idLength/2]) + extension + strings.Repeat("\xee", idLength/2)
		}
		plain := written(40, 0, "")
		for _, index := range []string{plain, written(40, 0, "TREE\x00\x00\x00\x03abcUNTR\x00\x00\x00\x00")} {
			if got, ok := plainIndexPaths(index); !ok || !slices.Equal(got, want) {
				t.Fatalf("got %q, %v; want %q", got, ok, want)
			}
		}
		for kind, index := range map[string]string{
			"with SHA-256":           written(64, 0, ""),
			"with a hidden file":     written(40, 1, ""),
			"that is split":          written(40, 0, "TREE\x00\x00\x00\x01alink\x00\x00\x00\x00"),
			"with a short extension": written(40, 0, "TREE\x00\x00\x00\x09abc"),
			"that was cut short":     plain[:rapid.IntRange(0, len(plain)-1).Draw(t, "cut")],
			"with too high a count":  indexSignature + "\xff\xff\xff\xff" + plain[indexHeader:],
		} {
			if got, ok := plainIndexPaths(index); ok {
				t.Fatalf("read %q from an index %s", got, kind)
			}
		}
	})
}
