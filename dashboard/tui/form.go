package tui

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
)

// field is a line of text or, if it has choices, one of those.
type field struct {
	label, help string
	input       textinput.Model
	choices     []string
}

func newField(label, value, help string, choices ...string) field {
	input := textinput.New()
	input.Prompt = ""
	input.SetStyles(textinput.Styles{}) // the terminal's own colours, and a cursor that needs no timer
	input.SetValue(value)
	return field{label, help, input, choices}
}

// form asks for values. An error from submit keeps it open.
type form struct {
	title   string
	back    panel
	fields  []field
	current int
	submit  func(m *model, values []string) (tea.Cmd, error)
}

func newForm(title string, back panel, fields []field, submit func(*model, []string) (tea.Cmd, error)) *form {
	f := &form{title: title, back: back, fields: fields, submit: submit}
	f.move(0)
	return f
}

func (f *form) move(by int) {
	f.fields[f.current].input.Blur()
	f.current = (f.current + by + len(f.fields)) % len(f.fields)
	f.fields[f.current].input.Focus()
}

func (f *form) update(m *model, msg tea.Msg) (panel, tea.Cmd) {
	field := &f.fields[f.current]
	switch key := keyOf(msg); {
	case key == "esc":
		return f.back, nil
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
			return f.back, cmd
		}
		m.footer.fail(err.Error())
	case field.choices == nil:
		field.input, _ = field.input.Update(msg)
	case key == "space" || key == "right":
		field.choose(+1)
	case key == "left":
		field.choose(-1)
	}
	return f, nil
}

func (f *field) choose(by int) {
	f.input.SetValue(f.choices[(slices.Index(f.choices, f.input.Value())+by+len(f.choices))%len(f.choices)])
}

func (f *form) view(m *model, width, height int) string {
	const labelWidth = 12
	t, lines := m.theme, []string{""}
	for i := range f.fields {
		field, label := &f.fields[i], t.plain
		if i == f.current {
			label = t.cursor
		}
		field.input.SetWidth(max(width-labelWidth-5, 1))
		value := field.input.View()
		if field.choices != nil {
			value = "‹ " + field.input.Value() + " ›"
		}
		lines = append(lines, " "+label.Render(fit(field.label, labelWidth))+value)
	}
	lines = append(append(lines, ""), wrap(f.fields[f.current].help, t.faint, width-2)...)
	return t.box(t.title.Render(f.title), lines, width, height)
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
