//go:build linux

// Package bench times miao beside its peers, in one run. Use `make bench`.
package bench

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"miao/internal/rig"
)

const cols, rows = 120, 40

func TestMain(m *testing.M) {
	if count := os.Getenv(mockVar); count != "" {
		serveMockLink(count)
		return
	}
	flag.Parse()
	if flag.Lookup("test.bench").Value.String() == "" {
		return // there are no tests, so nothing needs building
	}
	if rig.Bin() != "" {
		versions, _ := exec.Command("sh", "-c", "tmux -V; ssh -V; dtach --version | head -1; mosh-server --version | head -1").CombinedOutput()
		fmt.Printf("%s", versions)
	}
	os.Exit(rig.Main(m))
}

// pane is a terminal whose output is only searched, so that no emulator is timed.
type pane struct {
	*rig.Terminal
	b   *testing.B
	buf []byte
}

func newPane(b *testing.B, cmd *exec.Cmd) *pane {
	return &pane{rig.NewTerminal(b, cmd, cols, rows), b, make([]byte, 128<<10)}
}

// until reads up to each of the texts in turn, and returns how many bytes that took.
func (p *pane) until(texts ...string) (read int) {
	p.b.Helper()
	rig.Must(p.b, p.Master.SetReadDeadline(time.Now().Add(2*time.Minute)))
	var unseen []byte
	for _, text := range texts {
		for !bytes.Contains(unseen, []byte(text)) {
			kept := copy(p.buf, unseen[max(len(unseen)-len(text), 0):])
			n, err := p.Master.Read(p.buf[kept:])
			rig.Must(p.b, err)
			unseen, read = p.buf[:kept+n], read+n
		}
		_, unseen, _ = bytes.Cut(unseen, []byte(text))
	}
	return read
}

func (p *pane) discard() {
	var reading sync.WaitGroup
	rig.Must(p.b, p.Master.SetReadDeadline(time.Time{}))
	reading.Go(func() { _, _ = io.Copy(io.Discard, p.Master) })
	p.b.Cleanup(func() {
		p.Master.Close()
		reading.Wait()
	})
}

// mark is a text for round n that is in no escape sequence, and that a tool which sends only changes sends whole.
func mark(n int) string { return string(rune('α' + n%17)) }

// echo times one key, until the program has written it back.
func echo(p *pane, n int) time.Duration {
	rig.Pause(2 * time.Millisecond) // so that every process has gone back to sleep
	return timed(func() {
		p.Type(mark(n))
		p.until(mark(n))
	})
}

const echoing = "stty raw -echo; echo READY; exec cat"

const logLineSize = 81

func logLines(size int) string {
	var log strings.Builder
	for n := 0; log.Len() < size; n++ {
		fmt.Fprintf(&log, "2026-01-02T03:04:05.%06dZ INFO request %08d served /api/v1/items in %3d ms\n", n%1e6, n, n%997)
	}
	return log.String()
}

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}

func percentile(samples []time.Duration, percent int) time.Duration {
	return slices.Sorted(slices.Values(samples))[len(samples)*percent/100]
}

func ms(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// compare reports the medians, and miao's as a ratio to its peer's.
func compare(b *testing.B, miao []time.Duration, peer string, theirs []time.Duration) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ms(percentile(miao, 50)), "miao-ms")
	b.ReportMetric(ms(percentile(theirs, 50)), peer+"-ms")
	b.ReportMetric(ms(percentile(miao, 50))/ms(percentile(theirs, 50)), "ratio")
}
