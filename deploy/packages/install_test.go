//go:build packages && linux

package packages

import (
	"debug/buildinfo"
	"debug/elf"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"miao/internal/rig"
	"miao/internal/wire"
)

// installedFiles are what a tarball holds, and `make install` writes.
const installedFiles = `bin/miao
share/bash-completion/completions/miao.bash
share/fish/vendor_completions.d/miao.fish
share/man/man1/miao.1
share/zsh/site-functions/_miao
`

// cloneVersion is below that of any package, so that each is an upgrade of the clone.
const cloneVersion = "0.0.1"

func unpack(l *rig.Laptop, tarball string) {
	l.Sh("mkdir -p ~/.local && tar -xzf '" + tarball + "' -C ~/.local")
}

func installTarball(_ *testing.T, l *rig.Laptop) { unpack(l, tarball(native)) }

var installers = map[string]func(*testing.T, *rig.Laptop){"tarball": installTarball, "npm": installNPM}

func TestTarballs(t *testing.T) {
	t.Parallel()
	l := emptyHome(t)
	equal(t, "good checksums", strings.Count(l.Sh("cd '"+inRepository("dist")+"'; sha256sum -c SHA256SUMS"), ": OK"), len(platforms))
	for _, platform := range platforms {
		info, err := os.Stat(tarball(platform))
		rig.Must(t, err)
		if info.Size() >= 40e6 {
			t.Errorf("the tarball for %s has %d bytes", platform, info.Size())
		}
		equal(t, "the files", l.Sh("tar -xvzf '"+tarball(platform)+"' | sort"), installedFiles)
		system, arch, _ := strings.Cut(platform, "-")
		build, err := buildinfo.ReadFile(l.Path("bin/miao"))
		rig.Must(t, err)
		contains(t, build.String(), "GOOS="+system, "GOARCH="+arch, "CGO_ENABLED=0", "-tags=servers")
		if system == "linux" {
			program, err := elf.NewFile(strings.NewReader(rig.ReadFile(l.Path("bin/miao"))))
			rig.Must(t, err)
			equal(t, "it needs a loader", slices.ContainsFunc(program.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }), false)
		}
	}
	installTarball(t, l)
	contains(t, l.Sh("man miao"), "one dashboard for every coding agent", "miao fleet launch", "--read-only")
	equal(t, "the completions", l.Sh(`cd .local/share
		miao completion bash | cmp - bash*/*/miao.bash; miao completion zsh | cmp - zsh/*/_miao; miao completion fish | cmp - fish/*/miao.fish`), "")
}

func TestFirstInstall(t *testing.T) {
	t.Parallel()
	for name, install := range installers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := emptyHome(t)
			install(t, l)
			useBareHost(t, l, rig.NewHost(t, "box"), *version)
		})
	}
}

// useBareHost adds a host, starts a session there and attaches to it.
func useBareHost(t *testing.T, l *rig.Laptop, host *rig.Host, version string) (id string, w *rig.Window) {
	t.Helper()
	equal(t, "the version", l.Do("--version"), "miao "+version+"\nservers: darwin/amd64, darwin/arm64, linux/amd64, linux/arm64")
	contains(t, l.Do(host.AddArgs()...), "connected, with miao-server "+version)
	id = l.Script(host.Name, "echo ready; exec cat")
	w = l.Open("attach", id)
	w.Await("ready")
	echo(w, "typed on "+host.Name)
	return id, w
}

func echo(w *rig.Window, line string) {
	w.Type(line + "\r")
	w.Await(line + "\n" + line)
}

// runMake runs in a clone, for a laptop, with this machine's Go and its caches.
func runMake(t *testing.T, clone string, l *rig.Laptop, args ...string) (warnings string) {
	t.Helper()
	goEnv, err := exec.Command("go", "env", "GOROOT", "GOCACHE", "GOMODCACHE").Output()
	rig.Must(t, err)
	folders := strings.Split(string(goEnv), "\n")
	cmd := exec.CommandContext(t.Context(), "make", append([]string{"-s", "VERSION=" + cloneVersion}, args...)...)
	cmd.Dir, cmd.Env = clone, append(l.Env.With("PATH", l.Env.Get("PATH")+":"+folders[0]+"/bin"), "GOCACHE="+folders[1], "GOMODCACHE="+folders[2], "GOPROXY=off")
	rig.WriteFile(t, l.Path(".config/go/telemetry/mode"), "off")
	outcome := rig.Run(t, cmd)
	if outcome.Code != 0 {
		t.Fatalf("make %q: %+v", args, outcome)
	}
	return outcome.Stderr
}

// The clone is of HEAD, so it lacks what is not committed.
func TestCloneAndUpgrades(t *testing.T) {
	t.Parallel()
	builder := emptyHome(t)
	builder.Sh("git -c safe.directory='*' clone -q 'file://" + inRepository("") + "' clone")
	clone := builder.Path("clone")

	equal(t, "the warnings", runMake(t, clone, builder, "install", "DESTDIR="+builder.Path("the stage"), "PREFIX=/usr"), "")
	equal(t, "what is staged", builder.Sh("cd 'the stage/usr'; find * -type f | sort"), installedFiles)
	builder.Install("miao", "echo another program")
	contains(t, runMake(t, clone, builder, "install", "PREFIX=~/opt"), "another miao, "+builder.Dir+"/bin/miao, comes first", builder.Path("opt/bin"))
	fromClone, fromTarball := emptyHome(t), emptyHome(t)
	equal(t, "the warnings", runMake(t, clone, fromClone, "install"), "")
	runMake(t, clone, builder, "dist", "PLATFORMS="+native)
	unpack(fromTarball, clone+"/dist/miao-"+cloneVersion+"-"+native+".tar.gz")
	rig.Must(t, os.RemoveAll(clone))

	t.Run("another processor", func(t *testing.T) {
		l, host := emptyHome(t), rig.NewHost(t, "other")
		l.Miao = builder.Path("opt/bin/miao")
		arch := host.Emulate()
		useBareHost(t, l, host, cloneVersion)
		contains(t, l.Try("doctor").Stdout, "for linux/"+arch)
	})
	for _, upgrade := range []struct {
		from, to string
		laptop   *rig.Laptop
	}{{"clone", "tarball", fromClone}, {"tarball", "npm", fromTarball}} {
		t.Run(upgrade.from+" to "+upgrade.to, func(t *testing.T) {
			l := upgrade.laptop
			id, before := useBareHost(t, l, rig.NewHost(t, "box"), cloneVersion)
			pid := l.Row(id).PID
			if upgrade.to == "npm" { // which replaces no file that is not its own
				rig.Must(t, os.Remove(l.Miao))
			}
			installers[upgrade.to](t, l)

			equal(t, "the server", l.AwaitHost("box", wire.HostConnected).ServerVersion, *version)
			contains(t, l.Do("hub", "status"), "version "+*version)
			after := l.Open("attach", id)
			row := l.AwaitRow(id, func(r wire.Row) bool { return r.Clients == 2 })
			equal(t, "the session", [2]any{row.PID, row.Holder.Version}, [2]any{pid, cloneVersion})
			after.Await("typed on box")
			echo(after, "upgraded")
			before.Await("upgraded")
			echo(before, "still here")
			equal(t, "a new session's build", l.Row(l.Script("box", "exec cat")).Holder.Version, *version)
		})
	}
}
