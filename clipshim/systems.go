package clipshim

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"miao/internal/wire"
)

// reader returns the bytes of the clipboard's image, or ErrNoImage.
type reader func(context.Context) ([]byte, error)

// imageTypes are in order of preference.
var imageTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

// source is a tool that reads the clipboard, and the package that has it.
type source struct {
	tool, install string
	read          reader
}

// systemSource has no tool where there is no display.
func systemSource(system string, getenv func(string) string) source {
	switch {
	case system == "darwin":
		return source{"osascript", "macOS's osascript", readMac}
	case getenv("WAYLAND_DISPLAY") != "":
		return source{"wl-paste", "wl-clipboard", typed([]string{"wl-paste", "--list-types"}, []string{"wl-paste", "--no-newline", "--type"})}
	case getenv("DISPLAY") != "":
		xclip := []string{"xclip", "-selection", "clipboard", "-o", "-t"}
		return source{"xclip", "xclip", typed(append(slices.Clone(xclip), "TARGETS"), xclip)}
	}
	return source{}
}

func (s source) check() error {
	if s.tool == "" {
		return errors.New("there is no display, so no image can be pasted; run miao on your desktop")
	}
	if _, err := exec.LookPath(s.tool); err != nil {
		return fmt.Errorf("%s is needed to read the clipboard; install %s", s.tool, s.install)
	}
	return nil
}

func (s source) image(ctx context.Context) ([]byte, error) {
	if s.tool == "" {
		return nil, ErrNoImage
	} else if err := s.check(); err != nil {
		return nil, err
	}
	return s.read(ctx)
}

// typed lists the clipboard's types first, and reads only one that is an image.
func typed(list, read []string) reader {
	return func(ctx context.Context) ([]byte, error) {
		listed, err := output(ctx, wire.MaxImage, list...)
		if _, isEmpty := errors.AsType[*exec.ExitError](err); isEmpty {
			return nil, ErrNoImage
		} else if err != nil {
			return nil, err
		}
		for _, mime := range imageTypes {
			if slices.Contains(strings.Fields(string(listed)), mime) {
				return output(ctx, wire.MaxImage, append(slices.Clone(read), mime)...)
			}
		}
		return nil, ErrNoImage
	}
}

// macScript prints the image in base64, or nothing. A file copied in the Finder
// also offers its icon, which nobody means to paste.
const macScript = `
ObjC.import('AppKit');
function run() {
	const board = $.NSPasteboard.generalPasteboard;
	if (!board.dataForType('public.file-url').isNil()) return '';
	for (const type of ['public.png', 'public.jpeg', 'com.compuserve.gif']) {
		const data = board.dataForType(type);
		if (!data.isNil()) return data.base64EncodedStringWithOptions(0).js;
	}
	const tiff = board.dataForType('public.tiff');
	if (tiff.isNil()) return '';
	const png = $.NSBitmapImageRep.imageRepWithData(tiff).representationUsingTypeProperties($.NSBitmapImageFileTypePNG, $());
	return png.base64EncodedStringWithOptions(0).js;
}`

func readMac(ctx context.Context) ([]byte, error) {
	limit := int64(base64.StdEncoding.EncodedLen(wire.MaxImage) + 1)
	encoded, err := output(ctx, limit, "osascript", "-l", "JavaScript", "-e", macScript)
	if err != nil {
		return nil, err
	}
	if encoded = bytes.TrimSpace(encoded); len(encoded) == 0 {
		return nil, ErrNoImage
	}
	return base64.StdEncoding.AppendDecode(nil, encoded)
}
