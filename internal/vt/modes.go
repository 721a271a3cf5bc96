package vt

// modes has a bit for each mode that differs from its default.
type modes uint32

// In the order of modeTable.
const (
	insertMode modes = 1 << iota
	newlineMode
	cursorKeys
	reverseVideo
	noAutowrap
	blinkingCursor
	hiddenCursor
	keypad
	mouseX10
	mouseClicks
	mouseDrags
	mouseMotion
	mouseUTF8
	mouseURXVT
	mouseSGR
	mousePixels
	focusEvents
	alternateScroll
	bracketedPaste
	synchronized
	graphemeClusters
	themeReports

	mouseTracking = mouseX10 | mouseClicks | mouseDrags | mouseMotion

	// softResetModes are those that DECSTR returns to their defaults.
	softResetModes = insertMode | cursorKeys | noAutowrap | hiddenCursor | keypad
)

// Private modes that act on the cursor or the screens, and have no bit.
const (
	modeOrigin      = 6
	modeAlt         = 47
	modeAltClearing = 1047
	modeSaveCursor  = 1048
	modeAltSaving   = 1049
)

const (
	beginFrame = "\x1b[?2026h"
	endFrame   = "\x1b[?2026l"
)

// modeTable lists the mouse encodings from worst to best, because a terminal
// uses the last one that it knows.
var modeTable = [...]struct {
	prefix      string
	number      int
	onByDefault bool
}{
	{"", 4, false}, {"", 20, false},
	{"?", 1, false}, {"?", 5, false}, {"?", 7, true}, {"?", 12, false}, {"?", 25, true}, {"?", modeKeypad, false},
	{"?", 9, false}, {"?", 1000, false}, {"?", 1002, false}, {"?", 1003, false},
	{"?", 1005, false}, {"?", 1015, false}, {"?", 1006, false}, {"?", 1016, false},
	{"?", 1004, false}, {"?", 1007, false}, {"?", 2004, false},
	{"?", 2026, false}, {"?", 2027, false}, {"?", 2031, false},
}

// findMode returns a mode's bit, or 0 if it is unknown.
func findMode(private bool, number int) (bit modes, onByDefault bool) {
	for i := range modeTable {
		if e := &modeTable[i]; e.number == number && private == (e.prefix != "") {
			return 1 << i, e.onByDefault
		}
	}
	return 0, false
}

func (m modes) has(bit modes) bool { return m&bit != 0 }

// set turns a mode on or off, and reports whether it is known.
func (m *modes) set(private bool, number int, on bool) bool {
	bit, onByDefault := findMode(private, number)
	if mouseTracking.has(bit) {
		*m &^= mouseTracking // a terminal has one tracking mode, and any reset ends it
	}
	*m &^= bit
	if on != onByDefault {
		*m |= bit
	}
	return bit != 0
}

// appendModes takes a terminal from one set of modes to another. Modes return
// to their defaults first, or ending one tracking mode would end the next.
func appendModes(dst []byte, from, to modes) []byte {
	return appendModeBits(appendModeBits(dst, from&^to, false), to&^from, true)
}

func appendModeBits(dst []byte, bits modes, changed bool) []byte {
	for i, e := range &modeTable {
		on := changed != e.onByDefault
		switch bit := modes(1) << i; {
		case !bits.has(bit):
		case bit == keypad && on: // more terminals know this form than mode 66
			dst = append(dst, esc, '=')
		case bit == keypad:
			dst = append(dst, esc, '>')
		default:
			dst = appendMode(dst, e.prefix, e.number, on)
		}
	}
	return dst
}

func appendMode(dst []byte, prefix string, number int, on bool) []byte {
	if on {
		return appendCSI(dst, prefix, number, "h")
	}
	return appendCSI(dst, prefix, number, "l")
}

func isAltMode(number int) bool {
	return number == modeAlt || number == modeAltClearing || number == modeAltSaving
}

const (
	modeKeypad     = 66
	maxCursorShape = 6
)

func appendCursorShape(dst []byte, shape int) []byte {
	return appendCSI(dst, "", shape, " q")
}
