package clipshim

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // each of these teaches package image a format
	_ "image/jpeg"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"slices"

	_ "golang.org/x/image/bmp"
	_ "golang.org/x/image/tiff"
	_ "golang.org/x/image/webp"

	"miao/internal/wire"
)

// Limits on an image's dimensions, far above any screen's.
const (
	maxSide   = 32_768
	maxPixels = 128 << 20
)

const pngType = "image/png"

var (
	// passed are the types that go as they are, in order of preference. The converted become PNG.
	passed    = []string{pngType, "image/jpeg", "image/gif", "image/webp"}
	converted = []string{"image/tiff", "image/bmp", "image/x-bmp", "image/x-MS-bmp"}

	errTooLarge = fmt.Errorf("it is over the limit of %d MB", wire.MaxImage>>20)
)

// Image is an image that agents can take.
type Image struct {
	MIME string
	Data []byte
	// Name is that of the file that it came from, if any.
	Name string
}

// Check goes by the bytes, since a clipboard's owner may answer any type with what it holds.
func Check(data []byte) (Image, error) {
	size, format, err := image.DecodeConfig(bytes.NewReader(data))
	switch {
	case err != nil:
		return Image{}, errors.New("it is not a PNG, JPEG, GIF, WebP, TIFF or BMP that can be read")
	case min(size.Width, size.Height) < 1 || max(size.Width, size.Height) > maxSide || size.Width*size.Height > maxPixels:
		return Image{}, fmt.Errorf("it is %d by %d pixels; the limits are %d a side and %d megapixels", size.Width, size.Height, maxSide, maxPixels>>20)
	case format == "png" && bytes.LastIndex(data, []byte("IEND")) < 0:
		return Image{}, errors.New("the PNG is cut short")
	case slices.Contains(passed, "image/"+format):
		return Image{MIME: "image/" + format, Data: data}, nil
	}
	if data, err = asPNG(data); len(data) > wire.MaxImage {
		err = errTooLarge
	}
	return Image{MIME: pngType, Data: data}, err
}

func asPNG(data []byte) ([]byte, error) {
	picture, _, err := image.Decode(bytes.NewReader(data))
	var out bytes.Buffer
	if err == nil {
		err = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, picture)
	}
	if err != nil {
		return nil, fmt.Errorf("convert it to PNG: %w", err)
	}
	return out.Bytes(), nil
}

// ReadFile reads any file that is small enough to paste.
func ReadFile(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > wire.MaxImage {
		return nil, errTooLarge
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, wire.MaxImage+1))
	if len(data) > wire.MaxImage {
		return nil, errTooLarge
	}
	return data, err
}

// Open reads an image file.
func Open(path string) (Image, error) {
	data, err := ReadFile(path)
	var found Image
	if err == nil {
		found, err = Check(data)
	}
	if found.Name = filepath.Base(path); err != nil {
		return Image{}, fmt.Errorf("%s: %w", found.Name, err)
	}
	return found, nil
}
