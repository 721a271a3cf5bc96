//go:build linux

package bench

import (
	"fmt"
	"testing"
	"time"

	"miao/internal/rig"
)

const roundTrip = 40 * time.Millisecond

// BenchmarkWake runs from the end of a sleep until every window shows a line
// that was printed during it. The peer is one `ssh HOST true`, the least that
// coming back by hand costs for each window.
func BenchmarkWake(b *testing.B) {
	for _, size := range [][2]int{{1, 5}} {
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
