package tui

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"miao/dashboard/draw"
	"miao/internal/wire"
)

// pickerRows is how many choices a picker shows at once.
const pickerRows = 10

type choice struct {
	value string
	// label and note are what a search looks at.
	icon, label, note string
	style             draw.Style
}

// picker is a list with a fuzzy search.
type picker struct {
	title string
	opener
	choose func(m *model, value string) tea.Cmd
	// typed, if set, may make the first choice of the query itself.
	typed func(query string) (choice, bool)
	// above is a line over the query, and empty what shows in place of no choices.
	above, empty string
	// fillsIn keeps the whole height, so that the picker does not jump when its choices come.
	fillsIn bool

	input         textinput.Model
	all, matches  []choice
	cursor, first int
}

func newPicker(title string, back panel, choose func(*model, string) tea.Cmd) *picker {
	p := &picker{title: title, opener: opener{back}, choose: choose, input: draw.NewInput(""), empty: "Nothing matches."}
	p.input.Focus()
	return p
}

func (p *picker) query() string { return strings.TrimSpace(p.input.Value()) }

func (p *picker) selected() (choice, bool) {
	if p.cursor >= len(p.matches) {
		return choice{}, false
	}
	return p.matches[p.cursor], true
}

// fill sets the choices, and puts the cursor on the one with that value, or else the first.
func (p *picker) fill(all []choice, value string) {
	p.all, p.matches = all, fuzzy(all, p.query())
	if p.typed != nil && p.query() != "" {
		if own, ok := p.typed(p.query()); ok {
			p.matches = slices.Insert(slices.DeleteFunc(p.matches, func(c choice) bool { return c.value == own.value }), 0, own)
		}
	}
	p.cursor = max(slices.IndexFunc(p.matches, func(c choice) bool { return c.value == value }), 0)
}

// refilter is for a new query, whose best match comes first.
func (p *picker) refilter() {
	p.fill(p.all, "")
	p.cursor = 0
}

// fuzzy keeps the choices that have the letters of each word in order, those with them closest together first.
func fuzzy(all []choice, query string) (matches []choice) {
	costs := map[choice]int{}
next:
	for _, c := range all {
		text := strings.ToLower(c.label + " " + c.note)
		for word := range strings.FieldsSeq(strings.ToLower(query)) {
			cost, found := scatter(text, word)
			if !found {
				continue next
			}
			costs[c] += cost
		}
		matches = append(matches, c)
	}
	slices.SortStableFunc(matches, func(a, b choice) int { return cmp.Compare(costs[a], costs[b]) })
	return matches
}

// scatter is 0 for a whole word of the text, 1 for a part of one, and more for each byte between its letters.
func scatter(text, word string) (cost int, found bool) {
	if slices.Contains(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || r == '/' }), word) {
		return 0, true
	} else if strings.Contains(text, word) {
		return 1, true
	}
	for n, letter := range word {
		i := strings.IndexRune(text, letter)
		if i < 0 {
			return 0, false
		} else if n > 0 {
			cost += i
		}
		text = text[i+utf8.RuneLen(letter):]
	}
	return cost + 1, true
}

func (p *picker) update(m *model, msg tea.Msg) tea.Cmd {
	step := map[string]int{"down": 1, "ctrl+n": 1, "tab": 1, "up": -1, "ctrl+p": -1, "shift+tab": -1, "pgdown": pickerRows, "pgup": -pickerRows}
	switch key, before := keyOf(msg), p.query(); {
	case key == "esc":
		m.panel = p.back
	case key == "enter":
		if c, ok := p.selected(); ok {
			m.panel = p.back
			return p.choose(m, c.value)
		}
	case step[key] != 0:
		p.cursor = max(min(p.cursor+step[key], len(p.matches)-1), 0)
	default:
		if p.input, _ = p.input.Update(msg); p.query() != before {
			p.refilter()
		}
	}
	return nil
}

// chrome is the lines over the choices, counting the border.
func (p *picker) chrome() int { return 2 + min(len(p.above), 1) }

func (p *picker) selectLine(_ *model, y int) bool {
	i := p.first + y - p.chrome()
	if y < p.chrome() || i >= len(p.matches) {
		return false
	}
	p.cursor = i
	return true
}

func (p *picker) height(int) int {
	if p.fillsIn {
		return p.chrome() + pickerRows + 1
	}
	return p.chrome() + min(len(p.all), pickerRows) + 1
}

func (p *picker) view(m *model, width, height int) string {
	t, shown := m.theme, max(height-p.chrome()-1, 0)
	var lines []string
	if p.above != "" {
		lines = append(lines, " "+p.above)
	}
	lines = append(lines, inputLine(t, &p.input, width-2))
	p.first = draw.Scroll(p.first, p.cursor, len(p.matches), shown)
	var rows [][]cell
	for _, c := range p.matches[p.first:min(p.first+shown, len(p.matches))] {
		label := cell{text: c.label, style: c.style}
		if isPath(c.label) {
			label = cell{path: c.label, style: c.style}
		}
		rows = append(rows, []cell{{text: c.icon}, label, {text: c.note, style: draw.Faint}})
	}
	columns := []column{{"", 2, 2, 0, true}, {"", min(24, width/2), wire.MaxDimension, 1, false}, {"", 8, wire.MaxDimension, 2, false}}
	if lines = append(lines, t.grid(t.choices, columns, rows, p.cursor-p.first, width-2)[1:]...); len(rows) == 0 {
		lines = append(lines, draw.Wrap(p.empty, draw.Faint, width-2)...)
	}
	return box(t.title.Paint(p.title), lines, width, height)
}

func (*picker) hints(*model) []hint {
	return []hint{{"enter", "choose"}, {"esc", "cancel"}, {"↑ ↓", "move"}}
}

// after is the item that follows current, going around.
func after(items []string, current string) string {
	if len(items) == 0 {
		return current
	}
	return items[(slices.Index(items, current)+1)%len(items)]
}

func (m *model) hostAfter(current string) string {
	var names []string
	for _, host := range m.state.Hosts {
		if !host.Suspended {
			names = append(names, host.Name)
		}
	}
	return after(names, current)
}
