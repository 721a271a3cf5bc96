package wire

import "slices"

// LocalHost is the name of the machine that the hub runs on.
const LocalHost = "local"

// HostState is how the hub stands with a host.
type HostState string

// The states of a host. An offline host is redialled; a failed one waits for the user.
const (
	HostConnecting HostState = "connecting"
	HostConnected  HostState = "connected"
	HostOffline    HostState = "offline"
	HostFailed     HostState = "failed"
)

// Clipboard is what a host may have of the laptop's clipboard.
type Clipboard string

// The clipboard settings.
const (
	ClipboardOff    Clipboard = "off"
	ClipboardOn     Clipboard = "on"
	ClipboardAlways Clipboard = "always"
)

// Ability is something that a host can do because of how it is reached.
type Ability string

// The abilities of a host that is the caller's own machine.
const (
	SharesEnvironment Ability = "environment"
	SharesFiles       Ability = "files"
	SharesClipboard   Ability = "clipboard"
)

// HostSettings is what the user chose for a host.
type HostSettings struct {
	Name      string    `json:"name"`
	Target    string    `json:"target"`
	Options   []string  `json:"options,omitempty"`
	Clipboard Clipboard `json:"clipboard"`
}

// Host is a host and the state of its link.
type Host struct {
	HostSettings
	State         HostState `json:"state"`
	Error         string    `json:"error,omitempty"`
	LatencyMS     float64   `json:"latency_ms,omitempty"`
	Sessions      int       `json:"sessions"`
	ServerVersion string    `json:"server_version,omitempty"`
	Features      []string  `json:"features,omitempty"`
	Shares        []Ability `json:"shares,omitempty"`
}

// Can reports whether the host has the ability.
func (h Host) Can(a Ability) bool { return slices.Contains(h.Shares, a) }

// HostName is the parameter of KindHostRemove and the payload of TypeHostGone.
type HostName struct {
	Name string `json:"name"`
}

// Hub is the result of KindHubStatus.
type Hub struct {
	PID      int      `json:"pid"`
	Version  string   `json:"version"`
	Features []string `json:"features"`
	Hosts    int      `json:"hosts"`
	Sessions int      `json:"sessions"`
}

// Beat is the payload of a ping, and of the pong that answers it.
type Beat struct {
	// Sent is the hub's own clock, which the link returns unchanged.
	Sent int64 `json:"sent"`
	// Clock is the link's clock in milliseconds. It is never zero in a pong.
	Clock uint64 `json:"clock,omitempty"`
}
