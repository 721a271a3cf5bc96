// Package clipshim reads the image on the laptop's clipboard, and stands in for the
// clipboard tools on a host. It never reads text.
package clipshim

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"
)

// readPatience is for a clipboard whose owner is frozen.
const readPatience = 4 * time.Second

// ErrNoImage says that the clipboard is empty, or holds something else.
var ErrNoImage = errors.New("the clipboard holds no image")

// Tool names the program that reads the clipboard here, or says why none can.
func Tool() (string, error) {
	s := systemSource(runtime.GOOS, os.Getenv)
	return s.tool, s.check()
}

// Read returns the clipboard's image.
func Read(ctx context.Context) (Image, error) {
	ctx, cancel := context.WithTimeout(ctx, readPatience)
	defer cancel()
	found, err := systemSource(runtime.GOOS, os.Getenv).read(ctx)
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return Image{}, errors.New("the program that owns the clipboard does not answer; copy the image again")
	case err != nil:
		return Image{}, err
	case found.file != "" && !isImageFile(found.file):
		return Image{}, fmt.Errorf("%w, but the file %s; `miao paste` sends any file", ErrNoImage, filepath.Base(found.file))
	case found.file != "":
		return Open(found.file)
	}
	return Check(found.data)
}

// output runs a clipboard tool. If it fails, the error is an *exec.ExitError.
func output(ctx context.Context, limit int64, argv ...string) ([]byte, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { stdout.Close() })() // its own children may hold the pipe
	data, err := io.ReadAll(io.LimitReader(stdout, limit+1))
	if int64(len(data)) > limit {
		cancel()
		_ = cmd.Wait()
		return nil, errTooLarge
	}
	if err = errors.Join(cmd.Wait(), err); err != nil {
		return nil, fmt.Errorf("%s: %w", argv[0], err)
	}
	return data, nil
}
