//go:build linux

package bench

import (
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"miao/internal/rig"
)

const (
	roundTrip = 40 * time.Millisecond
	bandwidth = 10e6
)

// BenchmarkWake runs from the end of a sleep until every window shows a line
// that was printed during it. The peer is one `ssh HOST true`, the least that
// coming back by hand costs for each window.
func BenchmarkWake(b *testing.B) {
	for _, size := range [][2]int{{1, 5}, {4, 5}} {
		b.Run(fmt.Sprintf("%d-windows-on-%d", size[0]*size[1], size[0]), func(b *testing.B) {
			l := rig.NewLaptop(b)
			var hosts []*rig.Host
			var windows []*rig.Window
			for n := range size[0] {
				host := l.AddHost(fmt.Sprint("box", n))
				host.Network.Shape(roundTrip, 0)
				hosts = append(hosts, host)
				rig.WriteFile(b, host.Path("news"), "READY\n")
				for range size[1] {
					windows = append(windows, l.Open("attach", l.Script(host.Name, "exec tail -f news")))
					windows[len(windows)-1].Await("READY")
				}
			}
			var ours, theirs []time.Duration
			for round := range 5 {
				news := fmt.Sprint("round ", round)
				l.Sleep(hosts, windows, func() {
					for _, host := range hosts {
						rig.Run(b, host.Command("sh", "-c", "echo "+news+" >>news"))
					}
				})
				ours = append(ours, timed(func() {
					for _, w := range windows {
						w.Await(news)
					}
				}))
				theirs = append(theirs, sshTrue(b, l, hosts[0]))
			}
			compare(b, ours, "ssh", theirs)
		})
	}
}

func sshTrue(b *testing.B, l *rig.Laptop, host *rig.Host) time.Duration {
	return timed(func() {
		if outcome := rig.Run(b, l.Command("ssh", "-F", host.SSHConfig, host.Name, "true")); outcome.Code != 0 {
			b.Fatal(outcome.Stderr)
		}
	})
}

// BenchmarkConnect runs from a hub that is not connected to a deployed host, to its rows.
func BenchmarkConnect(b *testing.B) {
	l := rig.NewLaptop(b)
	box := l.AddHost("box")
	id := l.Script("box", "exec cat")
	box.Network.Shape(roundTrip, 0)
	var ours, theirs []time.Duration
	for range 7 {
		l.Do("hub", "stop")
		ours = append(ours, timed(func() {
			if !strings.Contains(l.Do("ls"), id) {
				b.Fatal("the row is missing")
			}
		}))
		theirs = append(theirs, sshTrue(b, l, box))
	}
	compare(b, ours, "ssh", theirs)
}

// BenchmarkDeploy has as its peer the same file, piped through ssh.
func BenchmarkDeploy(b *testing.B) {
	l, box := rig.NewLaptop(b), rig.NewHost(b, "box")
	box.Network.Shape(roundTrip, bandwidth)
	ours := timed(func() { l.Do(box.AddArgs()...) })
	theirs := timed(func() { l.Sh("ssh -F " + box.SSHConfig + " box 'cat >/dev/null' <" + rig.Bin() + "/miao-server") })
	compare(b, []time.Duration{ours}, "ssh", []time.Duration{theirs})
}

// echoes types for a while, and returns the echoes and the share of the link that was used meanwhile.
func echoes(p *pane, network *rig.Network) (samples []time.Duration, percentFull float64) {
	const warmUp, length = 2 * time.Second, 12 * time.Second
	rig.Pause(warmUp)
	upBefore, downBefore := network.Delivered()
	began := time.Now()
	for n := 0; time.Since(began) < length; n++ {
		samples = append(samples, echo(p, n))
	}
	up, down := network.Delivered()
	return samples, 100 * 8 * float64(max(up-upBefore, down-downBefore)) / time.Since(began).Seconds() / bandwidth
}

func (p *pane) discard() {
	var reading sync.WaitGroup
	reading.Go(func() { _, _ = io.Copy(io.Discard, p.Master) })
	p.b.Cleanup(func() {
		p.Master.Close()
		reading.Wait()
	})
}

// BenchmarkEchoBeside types in one window while the link is busy. The peer is
// ssh doing the same over one connection, through its ControlMaster.
func BenchmarkEchoBeside(b *testing.B) {
	const flood = "while cat $HOME/log; do :; done"
	for _, load := range []string{"flood", "four-floods", "upload"} {
		b.Run(load, func(b *testing.B) {
			l := rig.NewLaptop(b)
			l.StartDisplay()
			box := l.AddHost("box", "--clipboard", "on")
			rig.WriteFile(b, box.Path("log"), logLines(1e6))
			box.Network.Shape(roundTrip, bandwidth)
			typing := newPane(b, l.Command(l.Miao, "attach", l.Script("box", "echo READY; "+echoing)))
			typing.until("READY")
			floods := map[string]int{"flood": 1, "four-floods": 4}[load]
			for range floods {
				newPane(b, l.Command(l.Miao, "attach", l.Script("box", flood))).discard()
			}
			if floods == 0 {
				l.Copy("image/png", rig.Screenshot(b, 3000, 2400))
				pasting := newPane(b, l.Command(l.Miao, "attach", l.Script("box", "echo READY; "+echoing)))
				pasting.until("READY")
				pasting.Type("\x16")
			}
			ours, full := echoes(typing, box.Network)

			peer := rig.NewHost(b, "peer")
			rig.WriteFile(b, peer.Path("log"), logLines(1e6))
			l.Do("host", "suspend", "box")
			peer.Network.Shape(roundTrip, bandwidth)
			ssh := func(args ...string) *exec.Cmd {
				return l.Command("ssh", append([]string{"-F", peer.SSHConfig, "-S", l.Dir + "/master"}, args...)...)
			}
			// A pty is not asked for, since an sshd that is not root may have none to give.
			typing = newPane(b, l.Command("sh", append([]string{"-c", `stty raw -echo; exec "$@"`, "sh"}, ssh("-M", "peer", "echo READY; exec cat").Args...)...))
			typing.until("READY")
			for range floods {
				newPane(b, ssh("peer", flood)).discard()
			}
			if floods == 0 {
				newPane(b, l.Command("sh", append([]string{"-c", `exec "$@" </dev/zero`, "sh"}, ssh("peer", "cat >/dev/null").Args...)...))
			}
			theirs, _ := echoes(typing, peer.Network)
			compare(b, ours, "ssh", theirs)
			b.ReportMetric(ms(percentile(ours, 99)), "miao-p99-ms")
			b.ReportMetric(full, "%-of-link")
		})
	}
}

// BenchmarkIdleLink counts both directions of the SSH stream, with a dashboard and a window open.
func BenchmarkIdleLink(b *testing.B) {
	const watch = 30 * time.Second
	l := rig.NewLaptop(b)
	box := l.AddHost("box")
	box.Network.Shape(roundTrip, 0)
	id := l.Script("box", "echo hello there; exec cat")
	l.Open("attach", id).Await("hello there")
	l.Open().Await("○ idle")
	rig.Pause(5 * time.Second)
	upBefore, downBefore := box.Network.Delivered()
	rig.Pause(watch)
	up, down := box.Network.Delivered()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(up-upBefore+down-downBefore)/watch.Seconds(), "bytes/s")
}
