package vt

const resetCharsets = "\x1b(B\x1b)B\x0f"

// A charset is the final byte that designates it, or 0 for ASCII.
type charset byte

const (
	lineDrawing charset = '0'
	british     charset = 'A'
)

// lineDrawingRunes replace the bytes from '_' to '~'.
var lineDrawingRunes = []rune(" ◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·")

// charsets are G0, G1 and the choice between them.
type charsets struct {
	g0, g1  charset
	shifted bool
}

// charsetFor takes any set that it does not know for ASCII.
func charsetFor(final byte) charset {
	if c := charset(final); c == lineDrawing || c == british {
		return c
	}
	return 0
}

func (c charset) final() byte {
	if c == 0 {
		return 'B'
	}
	return byte(c)
}

func (c charset) translate(b byte) rune {
	switch {
	case c == lineDrawing && b >= '_':
		return lineDrawingRunes[b-'_']
	case c == british && b == '#':
		return '£'
	}
	return rune(b)
}

func (c charsets) active() charset {
	if c.shifted {
		return c.g1
	}
	return c.g0
}

// appendTo gives these sets to a terminal that has the default ones.
func (c charsets) appendTo(dst []byte) []byte {
	if c.g0 != 0 {
		dst = append(dst, esc, '(', c.g0.final())
	}
	if c.g1 != 0 {
		dst = append(dst, esc, ')', c.g1.final())
	}
	if c.shifted {
		dst = append(dst, shiftOut)
	}
	return dst
}
