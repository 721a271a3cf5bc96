package tui

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"miao/dashboard/draw"
)

// field is a line of text or, if it has choices, one of those.
type field struct {
	label, help string
	input       textinput.Model
	choices     []string
}

func inputLine(t theme, input *textinput.Model, width int) string {
	input.SetWidth(max(width-5, 1))
	return " " + t.choices.cursor.Paint("> ") + input.View()
}

func newField(label, value, help string, choices ...string) field {
	return field{label, help, draw.NewInput(value), choices}
}

// form asks for values. An error from submit keeps it open.
type form struct {
	title string
	opener
	fields  []field
	current int
	submit  func(m *model, values []string) (tea.Cmd, error)
}

func newForm(title string, back panel, fields []field, submit func(*model, []string) (tea.Cmd, error)) *form {
	f := &form{title: title, opener: opener{back}, fields: fields, submit: submit}
	f.move(0)
	return f
}

func (f *form) move(by int) {
	f.fields[f.current].input.Blur()
	f.current = (f.current + by + len(f.fields)) % len(f.fields)
	f.fields[f.current].input.Focus()
}

func (f *form) update(m *model, msg tea.Msg) tea.Cmd {
	field := &f.fields[f.current]
	switch key := keyOf(msg); {
	case key == "esc":
		m.panel = f.back
	case key == "tab" || key == "down":
		f.move(+1)
	case key == "shift+tab" || key == "up":
		f.move(-1)
	case key == "enter":
		var values []string
		for _, field := range f.fields {
			values = append(values, strings.TrimSpace(field.input.Value()))
		}
		cmd, err := f.submit(m, values)
		if err == nil {
			m.panel = f.back
			return cmd
		}
		m.footer.fail(err.Error())
	case field.choices == nil:
		field.input, _ = field.input.Update(msg)
	case key == "space" || key == "right":
		field.choose(+1)
	case key == "left":
		field.choose(-1)
	}
	return nil
}

func (f *field) choose(by int) {
	f.input.SetValue(f.choices[(slices.Index(f.choices, f.input.Value())+by+len(f.choices))%len(f.choices)])
}

func (f *form) height(width int) int {
	help := 0
	for _, field := range f.fields {
		help = max(help, len(draw.Wrap(field.help, draw.Faint, width-2)))
	}
	return len(f.fields) + help + 3
}

func (f *form) view(m *model, width, height int) string {
	const labelWidth = 12
	t, lines := m.theme, []string{}
	for i := range f.fields {
		field, label := &f.fields[i], draw.Plain
		if i == f.current {
			label = t.choices.cursor
		}
		field.input.SetWidth(max(width-labelWidth-5, 1))
		value := field.input.View()
		if field.choices != nil {
			value = "‹ " + field.input.Value() + " ›"
		}
		lines = append(lines, " "+label.Paint(draw.Fit(field.label, labelWidth))+value)
	}
	lines = append(append(lines, ""), draw.Wrap(f.fields[f.current].help, draw.Faint, width-2)...)
	return box(t.title.Paint(f.title), lines, width, height)
}

func (f *form) hints(*model) []hint {
	hints := []hint{{"enter", "save"}, {"esc", "cancel"}}
	if len(f.fields) > 1 {
		hints = append(hints, hint{"tab", "next field"})
	}
	if f.fields[f.current].choices != nil {
		hints = append(hints, hint{"space", "change"})
	}
	return hints
}
