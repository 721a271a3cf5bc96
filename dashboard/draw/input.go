package draw

import (
	"charm.land/bubbles/v2/textinput"
	"charm.land/lipgloss/v2"
)

// NewInput returns a line to type in, with the terminal's own colours and a cursor that needs no timer.
func NewInput(value string) textinput.Model {
	input := textinput.New()
	input.Prompt = ""
	input.SetStyles(textinput.Styles{Focused: textinput.StyleState{Placeholder: lipgloss.NewStyle().Faint(true)}})
	input.SetValue(value)
	return input
}
