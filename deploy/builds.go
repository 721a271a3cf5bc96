package deploy

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"miao/internal/plain"
	"miao/internal/wire"
)

const (
	serverName = "miao-server"
	// uploadChunk is how often progress is reported.
	uploadChunk = 128 << 10
)

// platform is GOOS/GOARCH.
type platform string

const ownPlatform = platform(runtime.GOOS + "/" + runtime.GOARCH)

// platforms is keyed by what `uname -sm` prints.
var platforms = map[string]platform{
	"Linux x86_64": "linux/amd64", "Linux aarch64": "linux/arm64", "Linux arm64": "linux/arm64",
	"Darwin x86_64": "darwin/amd64", "Darwin arm64": "darwin/arm64",
}

// Platforms lists the kinds of host that this build has a server for.
func Platforms() []string { return []string{string(ownPlatform)} }

// IsServer reports whether an executable has the name of a server, or of one that is being installed.
func IsServer(path string) bool { return strings.HasPrefix(filepath.Base(path), serverName) }

// build is a server on this machine. Its hash names it on hosts.
type build struct {
	path     string
	hash     string
	size     int64
	modified time.Time
}

// builds remembers hashes, so that a reconnect reads no file.
type builds struct {
	mu     sync.Mutex
	byPath map[string]*build
}

// known returns the hash of the server for each platform that has one.
func (b *builds) known() map[platform]string {
	own, err := b.own()
	if err != nil {
		return nil
	}
	return map[platform]string{ownPlatform: own.hash}
}

// find returns the server for a host whose `uname -sm` printed uname.
func (b *builds) find(uname string) (*build, error) {
	if platforms[uname] != ownPlatform {
		return nil, wire.Errorf(wire.CodeUnsupported, "install the server: the host is %s, and this miao has a server for %s only; use a host of that kind",
			plain.Line(plain.Clip(uname, 100)), ownPlatform)
	}
	return b.own()
}

// own prefers the miao-server beside this executable, which is smaller.
func (b *builds) own() (*build, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if sibling, err := b.at(filepath.Join(filepath.Dir(self), serverName)); err == nil {
		return sibling, nil
	}
	return b.at(self)
}

func (b *builds) at(path string) (*build, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	info, err := os.Stat(path)
	if err != nil {
		return nil, unreadable(err)
	}
	if seen := b.byPath[path]; seen != nil && seen.size == info.Size() && seen.modified.Equal(info.ModTime()) {
		return seen, nil
	}
	hash, err := hashFile(path)
	if err != nil {
		return nil, unreadable(err)
	}
	if b.byPath == nil {
		b.byPath = map[string]*build{}
	}
	b.byPath[path] = &build{path, hash, info.Size(), info.ModTime()}
	return b.byPath[path], nil
}

func unreadable(err error) error {
	return wire.Errorf(wire.CodeFailed, "read the server to upload: %v; reinstall miao, then run `miao hub stop`", err)
}

func hashFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return hex.EncodeToString(sum.Sum(nil)[:16]), err
}

func (b *build) upload(pipe io.Writer, progress func(wire.Progress)) error {
	file, err := os.Open(b.path)
	if err != nil {
		return unreadable(err)
	}
	defer file.Close()
	chunk := make([]byte, uploadChunk)
	for sent := int64(0); sent < b.size; {
		n, err := io.ReadFull(file, chunk[:min(uploadChunk, b.size-sent)])
		if err != nil {
			return unreadable(err)
		}
		if _, err := pipe.Write(chunk[:n]); err != nil {
			return err
		}
		sent += int64(n)
		progress(wire.Progress{Step: "uploading the server", Done: sent, Total: b.size})
	}
	return nil
}
