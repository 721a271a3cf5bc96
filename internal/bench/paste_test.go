//go:build linux

package bench

import (
	"testing"

	"miao/internal/proc"
	"miao/internal/rig"
)

// BenchmarkPaste runs from Ctrl-V until the window shows the stored image's path. scp has its connection open already.
func BenchmarkPaste(b *testing.B) {
	for _, size := range []struct {
		name          string
		width, height int
	}{{"200KB", 300, 222}, {"5MB", 1500, 1111}} {
		b.Run(size.name, func(b *testing.B) {
			results, t := newTable(b, "scp"), newRemote(b, "miao")
			l, image := t.laptop, rig.Screenshot(b, size.width, size.height)
			l.StartDisplay()
			l.Copy("image/png", image)
			rig.WriteFile(b, l.Path("image"), string(image))
			p := t.show(echoing)
			holder := t.machine.Processes(proc.HolderRole(""))[0]
			results.add("miao", "holder MB before", megabytes(b, holder))

			t.host.ConfigureServer("Subsystem sftp internal-sftp")
			master := t.ssh("-M", "-S", l.Dir+"/master", "box", "echo READY; exec cat")
			newPane(b, l.Command(master[0], master[1:]...)).until("READY")
			for range 5 {
				results.add("miao", "ms", ms(timed(func() {
					p.Type("\x16")
					p.until(".png")
				})))
				results.add("miao", "holder MB after", megabytes(b, holder))
				results.add("scp", "ms", ms(timed(func() {
					l.Sh("scp -F " + t.host.SSHConfig + " -o ControlPath=" + l.Dir + "/master image box:" + t.machine.Path("image"))
				})))
			}
		})
	}
}
