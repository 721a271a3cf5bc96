package repo

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

const rounds = 21

// largeRepository has 20,000 files of 1 KB, 40 to a folder, all older than its index.
func largeRepository(b *testing.B) folder {
	r := machineIn(b, b.TempDir()).repository("app", nil)
	for n := range 20_000 {
		r.write(files{sourceFile(n): strings.Repeat(fmt.Sprintf("line of file %11d\n", n), 40)})
	}
	r.commit(nil)
	r.git("repack", "-adq")
	r.settle()
	return r
}

func sourceFile(n int) string { return fmt.Sprintf("part%d/package%d/file%d.go", n/1000, n/40, n) }

// settle backdates the files, since git rereads any that are as new as the index.
func (f folder) settle() {
	for n := range 20_000 {
		f.check(os.Chtimes(f.path(sourceFile(n)), f.clock, f.clock))
	}
	f.git("update-index", "--refresh")
}

// changeTen gives ten files a content that the repository has never stored.
func (f folder) changeTen() {
	for n := range 10 {
		f.write(files{sourceFile(n * 1999): strings.Repeat(fmt.Sprintln(n, time.Now().UnixNano()), 40)})
	}
}

// race runs the two in turns, and reports their medians and miao's as a ratio to git's.
func race(b *testing.B, f folder, miao, peer func()) {
	var times, cpu [2][]time.Duration
	for range rounds * b.N {
		for i, run := range []func(){miao, peer} {
			f.changeTen()
			used, start := cpuTime(), time.Now()
			run()
			times[i], cpu[i] = append(times[i], time.Since(start)), append(cpu[i], cpuTime()-used)
		}
	}
	median := func(all []time.Duration) float64 {
		return slices.Sorted(slices.Values(all))[len(all)/2].Seconds() * 1000
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(times[0]), "miao-ms")
	b.ReportMetric(median(times[1]), "git-ms")
	b.ReportMetric(median(times[0])/median(times[1]), "ratio")
	b.ReportMetric(median(cpu[0])/median(cpu[1]), "cpu-ratio")
}

// cpuTime is that of this process and its children, which other load on the machine disturbs less.
func cpuTime() (total time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		_ = syscall.Getrusage(who, &usage)
		total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return total
}

// BenchmarkReview has 10 of 20,000 files changed. The peer of a checkpoint is
// `git add -A` on a copy of the index, and that of a diff is `git diff`.
func BenchmarkReview(b *testing.B) {
	r := largeRepository(b)
	m := r.launch(1)[0]
	m.settle()
	base := r.checkpoint()
	b.Run("diff-checkpoint", func(b *testing.B) {
		race(b, r, func() { r.same(len(r.diffSince(base).Files), 10) }, func() { r.git("diff") })
	})
	b.Run("diff-member", func(b *testing.B) {
		race(b, m.folder, func() { r.same(len(m.diff().Files), 10) }, func() { m.git("diff") })
	})
	// With the repository full, each checkpoint also evicts one.
	for range maxCheckpoints {
		r.changeTen()
		r.checkpoint()
	}
	b.Run("checkpoint", func(b *testing.B) {
		race(b, r, func() { r.checkpoint() }, func() {
			index, err := os.ReadFile(r.path(".git/index"))
			r.check(err)
			r.check(os.WriteFile(r.path(".git/copy"), index, 0o600))
			add := r.command("add", "-A")
			add.Env = append(add.Env, "GIT_INDEX_FILE="+r.path(".git/copy"))
			r.check(add.Run())
		})
	})
}
