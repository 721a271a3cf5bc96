// Package clipshim reads the image on the laptop's clipboard. It never reads text.
package clipshim

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"time"

	"miao/internal/wire"
)

// readPatience is for a clipboard whose owner is frozen.
const readPatience = 4 * time.Second

// ErrNoImage says that the clipboard is empty, or holds something else.
var ErrNoImage = errors.New("the clipboard holds no image")

// Image is an image as the clipboard had it.
type Image struct {
	MIME string
	Data []byte
}

// Tool names the program that reads the clipboard here, or says why none can.
func Tool() (string, error) {
	s := systemSource(runtime.GOOS, os.Getenv)
	return s.tool, s.check()
}

// Read returns the clipboard's image.
func Read(ctx context.Context) (Image, error) {
	ctx, cancel := context.WithTimeout(ctx, readPatience)
	defer cancel()
	data, err := systemSource(runtime.GOOS, os.Getenv).image(ctx)
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return Image{}, errors.New("the program that owns the clipboard does not answer; copy the image again")
	case err != nil:
		return Image{}, err
	}
	// The bytes decide: a clipboard's owner may answer any type with what it holds.
	if mime := sniff(data); mime != "" {
		return Image{mime, data}, nil
	}
	return Image{}, errors.New("what the clipboard calls an image is not a PNG, JPEG, GIF or WebP")
}

func sniff(data []byte) string {
	has := func(offset int, magic string) bool {
		return bytes.HasPrefix(data[min(offset, len(data)):], []byte(magic))
	}
	switch {
	case has(0, "\x89PNG\r\n\x1a\n"):
		return "image/png"
	case has(0, "\xff\xd8\xff"):
		return "image/jpeg"
	case has(0, "GIF87a"), has(0, "GIF89a"):
		return "image/gif"
	case has(0, "RIFF") && has(8, "WEBP"):
		return "image/webp"
	}
	return ""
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
		return nil, fmt.Errorf("the image is over the limit of %d MB", wire.MaxImage>>20)
	}
	if err = errors.Join(cmd.Wait(), err); err != nil {
		return nil, fmt.Errorf("%s: %w", argv[0], err)
	}
	return data, nil
}
