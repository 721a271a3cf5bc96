package hub

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"miao/internal/wire"
)

const maxHosts = 256

func (h *hub) allHosts() []*host {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.SortedFunc(maps.Values(h.hosts), func(a, b *host) int { return cmp.Compare(a.name, b.name) })
}

func (h *hub) findHost(name string) (*host, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if host := h.hosts[name]; host != nil {
		return host, nil
	}
	if h.damage != nil {
		return nil, wire.Errorf(wire.CodeNotFound, "%v", h.damage)
	}
	return nil, wire.Errorf(wire.CodeNotFound, "there is no such host; see `miao host ls`, or add it with `miao host add`")
}

func (h *hub) startHost(settings wire.HostSettings) *host {
	host := startHost(h.ctx, settings, h.shared)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.hosts[settings.Name] = host
	return host
}

// saveWith writes the hosts, with the named one replaced by settings, if any.
func (h *hub) saveWith(name string, settings ...wire.HostSettings) error {
	if h.damage != nil {
		return h.damage
	}
	for _, host := range h.allHosts() {
		if info, _ := host.current(); host.name != name && host.name != wire.LocalHost {
			settings = append(settings, info.HostSettings)
		}
	}
	if len(settings) > maxHosts {
		return wire.Errorf(wire.CodeTooLarge, "there may be at most %d hosts; remove one first", maxHosts)
	}
	slices.SortFunc(settings, func(a, b wire.HostSettings) int { return cmp.Compare(a.Name, b.Name) })
	return saveHosts(h.dirs.Hosts(), settings)
}

// addHost is also how a host that never connected is tried again, or corrected.
func (h *hub) addHost(conn *wire.Conn, _ wire.Open) error {
	return h.editHost(conn, func(existing *host, settings wire.HostSettings) error {
		if existing == nil {
			return nil
		}
		if info, _ := existing.current(); info.Target != settings.Target && info.ServerVersion != "" {
			return wire.Errorf(wire.CodeInvalid, "it already leads to %s; change it with `miao host set`, or choose another name", info.Target)
		}
		return nil
	})
}

func (h *hub) exists(_ *host, settings wire.HostSettings) error {
	_, err := h.findHost(settings.Name)
	return err
}

func (h *hub) setHost(conn *wire.Conn, _ wire.Open) error { return h.editHost(conn, h.exists) }

// saveHost is setHost for a change that does not need the host.
func (h *hub) saveHost(settings wire.HostSettings) (wire.None, error) {
	_, err := h.apply(settings, h.exists)
	return wire.None{}, err
}

// editHost saves the settings that conn sends, and reports on connecting with them.
func (h *hub) editHost(conn *wire.Conn, allow func(existing *host, settings wire.HostSettings) error) error {
	var settings wire.HostSettings
	if err := conn.ReadValue(&settings, wire.MaxParams, nil); err != nil {
		return err
	}
	host, err := h.apply(settings, allow)
	if err != nil {
		return err
	}
	return host.report(conn)
}

// redialHost replaces a host's link, and so its server if this machine has a newer one.
func (h *hub) redialHost(conn *wire.Conn, _ wire.Open) error {
	var request wire.HostName
	if err := conn.ReadValue(&request, wire.MaxParams, nil); err != nil {
		return err
	}
	host, err := h.findHost(request.Name)
	if err != nil {
		return err
	}
	host.update(host.restartLocked)
	return host.report(conn)
}

// report answers a request with the host, once it is connected and its forwards have been tried.
func (h *host) report(conn *wire.Conn) error {
	if info, _ := h.current(); !info.Suspended {
		on, err := h.awaitLink(conn, false)
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(on.ctx, linkPatience)
		defer cancel()
		on.awaitClaim(ctx)
		h.await(ctx, func() bool { return !slices.ContainsFunc(h.forwards, func(f *forwarding) bool { return !f.tried }) })
	}
	info, _ := h.current()
	return conn.WriteValue(info)
}

func (h *hub) apply(settings wire.HostSettings, allow func(*host, wire.HostSettings) error) (*host, error) {
	h.editing.Lock()
	defer h.editing.Unlock()
	existing, _ := h.findHost(settings.Name)
	if err := cmp.Or(settings.Check(), allow(existing, settings)); err != nil {
		return nil, err
	}
	if err := h.saveWith(settings.Name, settings); err != nil {
		return nil, err
	}
	if existing == nil {
		return h.startHost(settings), nil
	}
	existing.configure(settings)
	return existing, nil
}

func (h *hub) removeHost(request wire.HostName) (wire.None, error) {
	h.editing.Lock()
	defer h.editing.Unlock()
	if request.Name == wire.LocalHost {
		return wire.None{}, wire.Errorf(wire.CodeInvalid, "this machine cannot be removed")
	}
	host, err := h.findHost(request.Name)
	if err == nil {
		err = h.saveWith(request.Name)
	}
	if err != nil {
		return wire.None{}, err
	}
	h.mu.Lock()
	delete(h.hosts, request.Name)
	h.mu.Unlock()
	host.close()
	host.withdraw()
	return wire.None{}, nil
}
