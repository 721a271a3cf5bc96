//go:build linux

package bench

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"miao/internal/proc"
	"miao/internal/rig"
)

func BenchmarkFlood(b *testing.B) {
	for _, megabytes := range []int{5, 50} {
		b.Run(fmt.Sprintf("%dMB", megabytes), func(b *testing.B) {
			l := rig.NewLaptop(b)
			rig.WriteFile(b, l.Path("log"), logLines(megabytes*1e6))
			miao, tmux := inBoth(b, l, `stty -echo; while read -r n; do cat log; echo "END-$n"; done`)
			times := map[*pane][]time.Duration{}
			for round := range 5 {
				for _, p := range []*pane{miao, tmux} {
					var read int
					times[p] = append(times[p], timed(func() {
						p.Type(fmt.Sprintf("%d\r", round))
						read = p.until(fmt.Sprintf("END-%d", round))
					}))
					if p == miao && read < megabytes*1e6 {
						b.Fatalf("only %d bytes reached the window", read)
					}
				}
			}
			compare(b, times[miao], "tmux", times[tmux])
		})
	}
}

// echo times one key, until the program has written it back.
func echo(p *pane, n int) time.Duration {
	key := string(rune('α' + n%17)) // in no escape sequence
	rig.Pause(2 * time.Millisecond) // so that every process has gone back to sleep
	return timed(func() {
		p.Type(key)
		p.until(key)
	})
}

const echoing = "stty raw -echo; exec cat"

func BenchmarkEcho(b *testing.B) {
	miao, tmux := inBoth(b, rig.NewLaptop(b), echoing)
	var ours, theirs []time.Duration
	for n := range 1000 {
		ours, theirs = append(ours, echo(miao, n)), append(theirs, echo(tmux, n))
	}
	compare(b, ours, "tmux", theirs)
	b.ReportMetric(ms(percentile(ours, 99)), "miao-p99-ms")
	b.ReportMetric(ms(percentile(theirs, 99)), "tmux-p99-ms")
}

// BenchmarkReattach runs from exec until the window has all that it will show. For tmux that is one screen.
func BenchmarkReattach(b *testing.B) {
	for _, lines := range []int{10_000, 100_000} {
		b.Run(fmt.Sprintf("%d-lines", lines), func(b *testing.B) {
			l := rig.NewLaptop(b)
			l.Configure(fmt.Sprintf("[launcher]\nscrollback_lines = %d\n", lines))
			script := fmt.Sprintf("seq -f 'line %%g of the history' %d; echo END; exec cat", lines)
			id, tmux := l.Script("local", script), l.Tmux(cols, rows, "sh", "-c", script)
			l.AwaitScreen(id, "END")
			tmux.Await("END")
			var ours, theirs []time.Duration
			for range 11 {
				var miao, client *pane
				ours = append(ours, timed(func() {
					miao = newPane(b, l.Command(l.Miao, "attach", id))
					miao.until(fmt.Sprintf("line %d of", lines-2*rows))
				}))
				theirs = append(theirs, timed(func() {
					client = newPane(b, tmux.Command("attach"))
					client.until("END")
				}))
				miao.Signal(syscall.SIGKILL)
				client.Signal(syscall.SIGKILL)
			}
			compare(b, ours, "tmux", theirs)
		})
	}
}

func cpuTime(pid int) (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, thread := range threads {
		running, _, _ := strings.Cut(rig.ReadFile(thread), " ")
		nanoseconds, _ := strconv.Atoi(running)
		total += time.Duration(nanoseconds)
	}
	return total
}

func megabytes(b *testing.B, pid int) float64 { return float64(rig.PrivateMemory(b, pid)) / 1e6 }

// BenchmarkIdle looks at a session with a full history of 10,000 lines.
func BenchmarkIdle(b *testing.B) {
	const settle, watch = 5 * time.Second, 10 * time.Second
	l := rig.NewLaptop(b)
	rig.WriteFile(b, l.Path("log"), logLines(1e6))
	id, tmux := l.Script("local", "cat log; exec cat"), l.Tmux(cols, rows, "sh", "-c", "cat log; exec cat")
	holder := l.Processes(proc.HolderRole(id))[0]
	server, _ := strconv.Atoi(tmux.Do("display", "-p", "#{pid}"))
	rig.Pause(settle)
	before := cpuTime(holder)
	rig.Pause(watch)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ms(cpuTime(holder)-before)/watch.Seconds(), "holder-cpu-ms/s")
	b.ReportMetric(megabytes(b, holder), "holder-MB")
	b.ReportMetric(megabytes(b, server), "tmux-MB")
}

// BenchmarkMemory is the most that a holder has while 1 GB passes a frozen window.
func BenchmarkMemory(b *testing.B) {
	for _, kind := range [][2]string{
		{"log", logLines(10e6)},
		{"coloured", strings.Repeat(strings.Repeat("\x1b[38;2;1;2;3m字\x1b[48;5;99;4mx\x1b[m", 40)+"\n", 8000)},
		{"endless-line", strings.Repeat("x", 10e6)},
		{"endless-string", "\x1b]0;" + strings.Repeat("x", 10e6)},
		{"random", string(rig.Screenshot(b, 2000, 1700))},
	} {
		b.Run(kind[0], func(b *testing.B) {
			l := rig.NewLaptop(b)
			rig.WriteFile(b, l.Path("output"), kind[1])
			id := l.Script("local", fmt.Sprintf("stty -echo; echo READY; read -r _; stty raw; for _ in $(seq %d); do cat output; done; touch printed; exec sleep 600", 1e9/len(kind[1])+1))
			window := newPane(b, l.Command(l.Miao, "attach", id))
			window.until("READY")
			window.Signal(syscall.SIGSTOP)
			l.Do("send", id, "go")
			holder, peak := l.Processes(proc.HolderRole(id))[0], 0.0
			for printed := false; !printed; rig.Pause(50 * time.Millisecond) {
				found, _ := filepath.Glob(l.Path("printed"))
				peak, printed = max(peak, megabytes(b, holder)), len(found) > 0
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(peak, "holder-peak-MB")
		})
	}
}
