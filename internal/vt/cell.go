package vt

// A cell is one column of one row, in 16 bytes that the collector need not
// scan. The zero cell is an erased one. A cell without content is a style.
type cell struct {
	glyph uint64 // content, underline colour and link
	paint uint64 // foreground, background and attributes
}

// The bits of cell.glyph.
const (
	runeMask    = 1<<21 - 1
	clusterFlag = 1 << 21 // the rune bits index Model.clusters
	wideFlag    = 1 << 22
	tailFlag    = 1 << 23 // the second column of a wide cell
	contentMask = 1<<24 - 1

	underColorShift = 24
	linkShift       = 50
	linkMask        = (1<<14 - 1) << linkShift
)

// The bits of cell.paint.
const (
	fgShift = 0
	bgShift = 26

	bold           = 1 << 52
	faint          = 1 << 53
	italic         = 1 << 54
	blink          = 1 << 55
	inverse        = 1 << 56
	hidden         = 1 << 57
	strike         = 1 << 58
	overline       = 1 << 59
	underlineShift = 60
	underlineMask  = 7 << underlineShift
	attributeMask  = (1<<11 - 1) << 52
)

// A color is a kind and a value. Zero is the terminal's default.
type color uint64

const (
	basicColor   color = 1 << 24 // kept apart from indexed: bold may brighten it
	indexedColor color = 2 << 24
	rgbColor     color = 3 << 24
	colorKind    color = 3 << 24
	colorMask          = 1<<26 - 1
)

func (c cell) content() uint64 { return c.glyph & contentMask }
func (c cell) isWide() bool    { return c.glyph&wideFlag != 0 }
func (c cell) isTail() bool    { return c.glyph&tailFlag != 0 }
func (c cell) isCluster() bool { return c.glyph&clusterFlag != 0 }

// isBlank reports whether c looks like the zero cell.
func (c cell) isBlank() bool { return c.paint == 0 && c.glyph&^' ' == 0 }

func (c cell) style() cell              { return cell{c.glyph &^ contentMask, c.paint} }
func (c cell) with(content uint64) cell { return cell{c.glyph&^contentMask | content, c.paint} }

// erased is what erasing with the style c leaves: its background alone.
func (c cell) erased() cell { return cell{paint: c.paint & (colorMask << bgShift)} }

func (c cell) fg() color         { return color(c.paint >> fgShift & colorMask) }
func (c cell) bg() color         { return color(c.paint >> bgShift & colorMask) }
func (c cell) underColor() color { return color(c.glyph >> underColorShift & colorMask) }
func (c cell) underline() int    { return int(c.paint & underlineMask >> underlineShift) }
func (c cell) link() int         { return int(c.glyph >> linkShift) }

func (c *cell) setFg(v color) { c.paint = c.paint&^(colorMask<<fgShift) | uint64(v)<<fgShift }
func (c *cell) setBg(v color) { c.paint = c.paint&^(colorMask<<bgShift) | uint64(v)<<bgShift }
func (c *cell) setLink(n int) { c.glyph = c.glyph&^linkMask | uint64(n)<<linkShift }

func (c *cell) setUnderColor(v color) {
	c.glyph = c.glyph&^(colorMask<<underColorShift) | uint64(v)<<underColorShift
}

func (c *cell) setUnderline(kind int) {
	c.paint = c.paint&^underlineMask | uint64(kind)<<underlineShift
}
