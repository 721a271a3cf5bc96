package tui

import (
	"image/color"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"miao/internal/config"
	"miao/internal/wire"
)

// theme uses the terminal's own palette, so it reads on light and dark alike.
type theme struct {
	plain, faint, bold, title, heading, attention, failure, good, busy, cursor lipgloss.Style

	highlight color.Color
	symbol    string
}

func newTheme(c config.Config) theme {
	paint := func(name config.Color) color.Color {
		code, _ := name.Code() // the config has checked it
		return lipgloss.Color(code)
	}
	plain := lipgloss.NewStyle()
	return theme{
		plain: plain, faint: plain.Faint(true), bold: plain.Bold(true),
		title:     plain.Foreground(paint(c.Colors.Title)).Bold(true),
		heading:   plain.Foreground(paint(c.Colors.Header)),
		attention: plain.Foreground(paint(c.Colors.Attention)).Bold(true),
		failure:   plain.Foreground(paint(c.Colors.Error)),
		cursor:    plain.Foreground(paint(c.Colors.Selection)).Bold(true),
		good:      plain.Foreground(lipgloss.Green), busy: plain.Foreground(lipgloss.Magenta),
		highlight: paint(c.Colors.Highlight), symbol: c.SelectionSymbol,
	}
}

// status returns a mark whose shape, like its colour, tells the statuses apart.
func (t theme) status(s wire.Status) (string, lipgloss.Style) {
	switch {
	case s == wire.StatusError || s == wire.StatusLost:
		return "✗", t.failure
	case s == wire.StatusDone:
		return "✓", t.good.Bold(true)
	case s.NeedsYou():
		return "◆", t.attention
	case s.Busy():
		return "●", t.busy
	case s == wire.StatusExited:
		return "■", t.faint
	}
	return "○", t.plain
}

func (t theme) hostState(s wire.HostState) (string, lipgloss.Style) {
	switch s {
	case wire.HostConnected:
		return "●", t.good
	case wire.HostConnecting:
		return "○", t.plain
	case wire.HostSuspended:
		return "■", t.faint
	case wire.HostOffline:
		return "○", t.attention
	}
	return "✗", t.failure
}

// fit cuts or pads text, which may be styled, to a width.
func fit(text string, width int) string {
	text = ansi.Truncate(text, max(width, 0), "…")
	return text + strings.Repeat(" ", max(width-ansi.StringWidth(text), 0))
}

// box draws lines in a titled frame of exactly this size.
func (t theme) box(title string, lines []string, width, height int) string {
	title = ansi.Truncate(" "+title+" ", width-4, "… ")
	out := []string{t.faint.Render("╭─") + title + t.faint.Render(strings.Repeat("─", width-3-ansi.StringWidth(title))+"╮")}
	side := t.faint.Render("│")
	for y := range height - 2 {
		line := ""
		if y < len(lines) {
			line = lines[y]
		}
		out = append(out, side+fit(line, width-2)+side)
	}
	return strings.Join(append(out, t.faint.Render("╰"+strings.Repeat("─", width-2)+"╯")), "\n")
}

// wrap breaks text into styled lines that start one column in.
func wrap(text string, style lipgloss.Style, width int) (lines []string) {
	for line := range strings.SplitSeq(ansi.Wrap(text, max(width-2, 1), ""), "\n") {
		lines = append(lines, " "+style.Render(line))
	}
	return lines
}
