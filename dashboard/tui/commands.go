package tui

import (
	tea "charm.land/bubbletea/v2"

	"miao/internal/wire"
)

// command is something that a key does. Its id is its name in the config's [keybinds].
type command struct {
	id   string
	keys []string
	help string
	// hint names it in the footer, if it is to be there.
	hint    string
	applies func(*model) bool
	run     func(*model) tea.Cmd
}

func always(*model) bool { return true }

func onRow(test func(wire.Row) bool) func(*model) bool {
	return func(m *model) bool {
		row, ok := m.table.selected()
		return ok && test(row)
	}
}

func does(change func(*model)) func(*model) tea.Cmd {
	return func(m *model) tea.Cmd {
		change(m)
		return nil
	}
}

// commands is in the order of the footer and the help.
func commands() []command {
	anyRow := onRow(func(wire.Row) bool { return true })
	held := onRow(func(r wire.Row) bool { return r.Status != wire.StatusLost })
	return []command{
		{"focus", []string{"enter"}, "open the session here", "open", held, func(m *model) tea.Cmd { return m.openSelected(false) }},
		{"new_session", []string{"o"}, "start the default agent beside this row", "new", always, func(m *model) tea.Cmd {
			return m.startHere(m.desk.Config.DefaultAgent)
		}},
		{"help", []string{"?"}, "show these keys", "help", always, does(func(m *model) { m.panel = &helpPanel{} })},
		{"kill", []string{"x"}, "end the session", "kill", anyRow, (*model).killSelected},
		{"manage_hosts", []string{"space h"}, "manage hosts", "hosts", always, openHosts},
		{"quit", []string{"q"}, "quit; sessions run on", "quit", always, func(*model) tea.Cmd { return tea.Quit }},
		{"shell_tab", []string{"w"}, "start a shell beside this row", "shell", always, func(m *model) tea.Cmd { return m.startHere("shell") }},
		{"copy_id", []string{"y"}, "copy the conversation id, or else the session's", "copy id", anyRow, (*model).copyID},
		{"rename", []string{"e"}, "rename the session", "rename", held, (*model).renameSelected},
		{"steal_attach", []string{"space s"}, "open the session, and detach its other windows", "", held, func(m *model) tea.Cmd { return m.openSelected(true) }},
		{"toggle_preview", []string{"space v"}, "show or hide the preview", "", anyRow, does(func(m *model) { m.preview.hidden = !m.preview.hidden })},
		{"next", []string{"j", "down", "ctrl+n"}, "move down", "", anyRow, does(func(m *model) { m.table.moveTo(m.table.cursor + 1) })},
		{"prev", []string{"k", "up", "ctrl+p"}, "move up", "", anyRow, does(func(m *model) { m.table.moveTo(m.table.cursor - 1) })},
		{"top", []string{"g g"}, "go to the first row", "", anyRow, does(func(m *model) { m.table.moveTo(0) })},
		{"bottom", []string{"G"}, "go to the last row", "", anyRow, does(func(m *model) { m.table.moveTo(len(m.table.rows)) })},
		{"jump_attention", []string{"s"}, "go to the next row that needs you", "", anyRow, does(func(m *model) { m.table.nextNeedingYou() })},
	}
}
