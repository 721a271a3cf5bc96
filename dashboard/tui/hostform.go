package tui

import (
	"cmp"
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"
	"github.com/kballard/go-shellquote"

	"miao/internal/wire"
	"miao/transport/sshdial"
)

type saveHost func(context.Context, wire.HostSettings, func(wire.Progress)) (wire.Host, error)

// connect saves a host. The panel shows how connecting goes.
func (m *model) connect(settings wire.HostSettings, save saveHost) tea.Cmd {
	return func() tea.Msg {
		host, err := save(m.ctx, settings, nil)
		return report(err, settings.Name+" is "+string(host.State))
	}
}

func (p *hostsPanel) settingsForm(title string, old wire.HostSettings, save saveHost) panel {
	fields := []field{
		newField("Target", old.Target, "Anything that ssh takes, such as me@example.com. Empty means the name."),
		newField("Options", shellquote.Join(old.Options...), "ssh's own arguments, such as -p 2222 -J jump -L 3000:localhost:3000."),
		newField("Clipboard", string(old.Clipboard), "Whether Ctrl-V sends the clipboard's image to this host.", "off", "on"),
		newField("Server dir", old.ServerDir, "Where to install the server on the host. Empty means ~/.cache/captain-miao."),
	}
	if old.Name == "" {
		fields = slices.Insert(fields, 0, newField("Name", "", "What miao calls the host. A Host from your ssh config is all that is needed."))
	}
	return newForm(title, p, fields, func(m *model, values []string) (cmd tea.Cmd, err error) {
		s := old
		if old.Name == "" {
			s.Name, values = values[0], values[1:]
		}
		s.Target, s.Clipboard, s.ServerDir = cmp.Or(values[0], s.Name), wire.Clipboard(values[2]), values[3]
		s.Options, err = sshdial.SplitOptions(values[1])
		if err = cmp.Or(err, s.Check()); err != nil {
			return nil, err
		}
		p.name = s.Name
		return m.connect(s, save), nil
	})
}
