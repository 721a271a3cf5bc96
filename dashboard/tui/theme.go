package tui

import (
	"image/color"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"miao/dashboard/review"
	"miao/internal/config"
	"miao/internal/wire"
)

// style is the escape sequences that turn it on, so styles add up with +. A
// frame has hundreds of cells, and lipgloss takes microseconds over each.
type style string

const (
	unstyled style = ""
	bold     style = "\x1b[1m"
	faint    style = "\x1b[2m"
)

func (s style) paint(text string) string {
	if s == unstyled || text == "" {
		return text
	}
	return string(s) + text + ansi.ResetStyle
}

func ink(c color.Color) style { return style(ansi.Style{}.ForegroundColor(c).String()) }

// theme uses the terminal's own palette, but for the default colours that would not read on its background.
type theme struct {
	title, heading, attention, failure, good, busy style
	sessions, choices                              selection
	review                                         review.Styles
	// background is nil if the terminal has not told.
	background color.Color
}

// selection is how a list marks the row under its cursor.
type selection struct {
	symbol      string
	cursor, bar style
	// isSubtle says that colours can be read on the bar.
	isSubtle bool
}

// onLight stands in for the palette's colours that are pale on a light background.
var onLight = map[config.Color]config.Color{"yellow": "#af5f00", "cyan": "#00768a", "green": "#007a1f"}

func isLight(background color.Color) bool {
	if background == nil {
		return false
	}
	return color.GrayModel.Convert(background).(color.Gray).Y > 127
}

func colorOn(background color.Color, name config.Color) color.Color {
	if darker, ok := onLight[name]; ok && isLight(background) {
		name = darker
	}
	code, _ := name.Code() // an empty code is no colour
	return lipgloss.Color(code)
}

// shade is a little off the background.
func shade(background color.Color) color.Color {
	if isLight(background) {
		return lipgloss.Darken(background, 0.12)
	}
	return lipgloss.Lighten(background, 0.16)
}

func newTheme(c config.Config, background color.Color) theme {
	pick := func(name config.Color) color.Color { return colorOn(background, name) }
	selecting := func(cursor, bar config.Color) (selection, color.Color) {
		fill, isSubtle := pick(bar), background != nil && bar == config.Default().Colors.Highlight
		if isSubtle {
			fill = shade(background)
		}
		return selection{c.SelectionSymbol, bold + ink(pick(cursor)), style(ansi.Style{}.BackgroundColor(fill).String()), isSubtle}, fill
	}
	sessions, fill := selecting(c.Colors.Selection, c.Colors.Highlight)
	choices, _ := selecting(c.Colors.Chevron, c.Colors.PickerHighlight)
	gloss := func(name config.Color) lipgloss.Style { return lipgloss.NewStyle().Foreground(pick(name)) }
	return theme{
		title: bold + ink(pick(c.Colors.Title)), heading: ink(pick(c.Colors.Header)),
		attention: ink(pick(c.Colors.Attention)), failure: ink(pick(c.Colors.Error)), good: ink(pick("green")), busy: ink(pick("magenta")),
		sessions: sessions, choices: choices, background: background,
		review: review.Styles{
			Title: gloss(c.Colors.Title).Bold(true), Heading: gloss(c.Colors.Header), Faint: lipgloss.NewStyle().Faint(true),
			Attention: gloss(c.Colors.Attention), Failure: gloss(c.Colors.Error), Added: gloss("green"), Removed: gloss("red"),
			Selected: lipgloss.NewStyle().Background(fill).Bold(true),
		},
	}
}

// status returns a mark whose shape, like its colour, tells the statuses apart.
func (t theme) status(row wire.Row) (string, style) {
	switch s := row.Status; {
	case s == wire.StatusError || s == wire.StatusLost:
		return "✗", t.failure
	case s == wire.StatusDone && !row.Marked:
		return "✓", bold + t.good
	case row.NeedsYou():
		return "◆", bold + t.attention
	case s.Busy():
		return "●", t.busy
	case s == wire.StatusExited:
		return "■", faint
	}
	return "○", unstyled
}

func (t theme) hostState(s wire.HostState) (string, style) {
	switch s {
	case wire.HostConnected:
		return "●", t.good
	case wire.HostConnecting:
		return "○", unstyled
	case wire.HostSuspended:
		return "■", faint
	case wire.HostOffline:
		return "○", bold + t.attention
	}
	return "✗", t.failure
}
