//go:build linux

// Package bench times miao beside its peers, in one run. Use `make bench`.
package bench

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"miao/internal/rig"
)

const cols, rows = 120, 40

func TestMain(m *testing.M) {
	if version, err := exec.Command("tmux", "-V").Output(); err == nil && rig.Bin() != "" {
		fmt.Printf("peer: %s", version)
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

// until reads up to text, and returns how many bytes that took.
func (p *pane) until(text string) (read int) {
	p.b.Helper()
	rig.Must(p.b, p.Master.SetReadDeadline(time.Now().Add(2*time.Minute)))
	for kept := 0; ; {
		n, err := p.Master.Read(p.buf[kept:])
		rig.Must(p.b, err)
		if read += n; bytes.Contains(p.buf[:kept+n], []byte(text)) {
			return read
		}
		kept = copy(p.buf, p.buf[max(kept+n-len(text), 0):kept+n])
	}
}

// inBoth shows a script in a miao window and in a tmux client.
func inBoth(b *testing.B, l *rig.Laptop, script string) (miao, tmux *pane) {
	script = "echo READY; " + script
	miao = newPane(b, l.Command(l.Miao, "attach", l.Script("local", script)))
	tmux = newPane(b, l.Tmux(cols, rows, "sh", "-c", script).Command("attach"))
	miao.until("READY")
	tmux.until("READY")
	return miao, tmux
}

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
