package deploy

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"miao/internal/plain"
	"miao/internal/version"
	"miao/internal/wire"
)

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
