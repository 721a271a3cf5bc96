package sessions

import (
	"cmp"

	"miao/internal/prefs"
	"miao/internal/wire"
)

func (d Desk) prefs() prefs.Prefs {
	p, _ := prefs.Load(d.Client.Dirs()) // the dashboard reports a damaged file
	return p
}

// DefaultHost is the host of a command that names none.
func (d Desk) DefaultHost() string { return cmp.Or(d.prefs().DefaultHost, wire.LocalHost) }

// DefaultAgent is the agent of a command that names none.
func (d Desk) DefaultAgent() string { return cmp.Or(d.prefs().DefaultAgent, d.Config.DefaultAgent) }
