package deploy

import (
	"context"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"miao/internal/plain"
	"miao/internal/version"
	"miao/internal/wire"
)

const serverName = "miao-server"

// platform is GOOS/GOARCH.
type platform string

const ownPlatform = platform(runtime.GOOS + "/" + runtime.GOARCH)

// platforms is keyed by what `uname -sm` prints.
var platforms = map[string]platform{
	"Linux x86_64": "linux/amd64", "Linux aarch64": "linux/arm64", "Linux arm64": "linux/arm64",
	"Darwin x86_64": "darwin/amd64", "Darwin arm64": "darwin/arm64",
}

func (p platform) serverName() string {
	return serverName + "-" + strings.ReplaceAll(string(p), "/", "-")
}

// embedded has a server for each platform in a build with the tag "servers", and is otherwise nil.
var embedded fs.FS

// file is a server on this machine, or in this executable.
type file struct {
	path       string
	isEmbedded bool
}

func (f file) open() (fs.File, error) {
	if f.isEmbedded {
		return embedded.Open(f.path)
	}
	return os.Open(f.path)
}

// IsServer reports whether an executable has the name of a server, or of one that is being installed.
func IsServer(path string) bool { return strings.HasPrefix(filepath.Base(path), serverName) }

// Platforms lists the kinds of host that this install has a server for, with no need to build one.
func Platforms() (names []string) {
	for _, p := range platforms {
		if len(ready(p)) > 0 && !slices.Contains(names, string(p)) {
			names = append(names, string(p))
		}
	}
	slices.Sort(names)
	return names
}

// ready lists the servers that there are for a platform, best first.
func ready(p platform) []file {
	var files []file
	if embedded != nil {
		files = append(files, file{"servers/" + p.serverName(), true})
	}
	if self, err := executable(); err == nil {
		files = append(files, file{path: filepath.Join(filepath.Dir(self), p.serverName())})
		if p == ownPlatform {
			files = append(files, file{path: filepath.Join(filepath.Dir(self), serverName)}, file{path: self})
		}
	}
	return slices.DeleteFunc(files, func(f file) bool {
		opened, err := f.open()
		return err != nil || opened.Close() != nil
	})
}

func executable() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(self)
}

// candidates yields the servers to try on a host, in order. It builds one only when the rest have failed.
func (d *Deployer) candidates(ctx context.Context, host wire.HostSettings, uname string, progress func(wire.Progress)) iter.Seq2[file, error] {
	return func(yield func(file, error) bool) {
		p, known := platforms[uname]
		if host.ServerBinary != "" {
			yield(file{path: host.ServerBinary}, nil)
			return
		} else if !known {
			yield(file{}, wire.Errorf(wire.CodeUnsupported, "install the server: the host is %s, and miao runs on Linux and macOS, on amd64 and arm64; use a host of those kinds",
				plain.Line(plain.Clip(uname, 100))))
			return
		}
		for _, f := range ready(p) {
			if !yield(f, nil) {
				return
			}
		}
		yield(d.compile(ctx, p, progress))
	}
}

// compile builds a server from the source that this executable lies in, once for each build of it.
func (d *Deployer) compile(ctx context.Context, p platform, progress func(wire.Progress)) (file, error) {
	missing := func(why string) error {
		return wire.Errorf(wire.CodeUnsupported, "install the server: the host is %s, and this miao has no server for it (%s); put one beside miao as %s, or name one with --server-binary",
			p, why, p.serverName())
	}
	self, err := executable()
	if err != nil {
		return file{}, missing(err.Error())
	}
	own, err := d.builds.of(file{path: self})
	if err != nil {
		return file{}, err
	}
	source := filepath.Dir(filepath.Dir(self))
	if module, _ := os.ReadFile(filepath.Join(source, "go.mod")); !strings.HasPrefix(string(module), "module miao\n") {
		return file{}, missing("and no source to build one from")
	}
	output := filepath.Join(filepath.Dir(self), "built", own.hash, p.serverName())
	if _, err := os.Stat(output); err == nil {
		return file{path: output}, nil
	}
	others, _ := filepath.Glob(filepath.Join(filepath.Dir(self), "built", "*", p.serverName()))
	for _, stale := range others {
		_, _ = os.Remove(stale), os.Remove(filepath.Dir(stale))
	}
	system, arch, _ := strings.Cut(string(p), "/")
	cmd := exec.CommandContext(ctx, "go", "build", "-trimpath", "-ldflags", "-s -w -X miao/internal/version.Current="+version.Current, "-o", output, "./cmd/miao-server")
	cmd.Dir, cmd.Env = source, append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch)
	if words, err := runReporting(cmd, fmt.Sprintf("building a server for %s", p), progress); err != nil {
		return file{}, missing(plain.Line(plain.Clip(fmt.Sprintf("building one failed: %v %s", err, words), 300)))
	}
	return file{path: output}, nil
}

// runReporting keeps reporting, so that a long build is not taken for a stall.
func runReporting(cmd *exec.Cmd, step string, progress func(wire.Progress)) (words []byte, err error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		words, err = cmd.CombinedOutput()
	}()
	for seconds := int64(0); ; seconds++ {
		progress(wire.Progress{Step: step, Done: seconds})
		select {
		case <-done:
			return words, err
		case <-time.After(time.Second):
		}
	}
}
