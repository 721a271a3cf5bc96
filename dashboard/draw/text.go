package draw

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/clipperhouse/displaywidth"

	"miao/internal/lazy"
)

// measure agrees with ansi.StringWidth, but takes a run of ASCII in one step.
var measure = displaywidth.Options{ControlSequences: true}

// Width is the columns that text, which may be styled, takes.
func Width(text string) int { return measure.String(text) }

var emojiTrimming = lazy.Regexp(`\x{200d}\p{So}|\x{fe0f}|[\x{1f3fb}-\x{1f3ff}]`)

// steady cuts each emoji down to its first code point. Terminals disagree on the width of the rest, which would shift a line.
func steady(text string) string {
	if strings.Contains(text, "\u200d") || strings.Contains(text, "\ufe0f") || strings.Contains(text, "\U0001f3fb"[:3]) {
		return emojiTrimming().ReplaceAllString(text, "")
	}
	return text
}

// Cut ends text with mark if it is wider than width.
func Cut(text string, width int, mark string) string {
	if text = steady(text); Width(text) <= width {
		return text
	} else if Width(mark) > width {
		return ""
	}
	return measure.TruncateString(text, width, mark)
}

// Fit cuts or pads text to a width.
func Fit(text string, width int) string {
	text = steady(text)
	has := Width(text)
	if has > width {
		text = Cut(text, width, "…")
		has = Width(text)
	}
	return text + strings.Repeat(" ", max(width-has, 0))
}

// Tail cuts a path from the left, since its end tells most.
func Tail(text string, width int) string {
	for cut := Width(text) - width + 1; cut > 1 && width > 0; cut++ {
		if rest := ansi.TruncateLeft(text, cut, "…"); Width(rest) <= width {
			return rest
		}
	}
	return text
}

// Wrap breaks plain text into styled lines that start one column in. It breaks only at
// spaces and inside a word that is too long, where ansi.Wrap would split a command's --flag.
func Wrap(text string, style Style, width int) (lines []string) {
	width = max(width-2, 2)
	for paragraph := range strings.SplitSeq(strings.ReplaceAll(text, "\t", "  "), "\n") {
		line, used := "", 0
		flush := func() { lines, line, used = append(lines, " "+style.Paint(strings.TrimRight(line, " "))), "", 0 }
		for word := range strings.SplitAfterSeq(paragraph, " ") {
			if word = strings.TrimSuffix(word, " "); len(word) > width {
				word = ansi.Hardwrap(word, width, true)
			}
			for piece := range strings.SplitSeq(word, "\n") {
				size := Width(piece)
				if used > 0 && used+size > width {
					flush()
				}
				line, used = line+piece, used+size
			}
			line, used = line+" ", used+1
		}
		flush()
	}
	return lines
}

// Scroll returns the first of the rows to show, moving it only to keep the cursor in view.
func Scroll(first, cursor, count, shown int) int {
	return max(min(max(first, cursor-shown+1), cursor, count-shown), 0)
}
