package sshdial

import (
	"net"
	"os"
	"slices"
	"strings"

	"miao/internal/wire"
)

// forwards lists what the config and options ask to have forwarded.
func (c config) forwards() (forwards []wire.Forward) {
	localHost := "localhost"
	if c.isOn("gatewayports") {
		localHost = ""
	}
	add := func(kind wire.ForwardKind, line, defaultHost string) {
		listen, target := splitForward(line)
		if target == "[socks]:0" {
			target = ""
		}
		f := wire.Forward{Kind: kind, Listen: endpoint(listen, defaultHost), Target: endpoint(target, "")}
		if permit := strings.Join(c["permitremoteopen"], " "); kind == wire.ForwardRemote && target == "" && permit != "any" {
			f.Permit = permit
		}
		// ssh also lists a local forward to a socket among the dynamic ones.
		if kind != wire.ForwardDynamic || !slices.ContainsFunc(forwards, func(other wire.Forward) bool { return other.Listen == f.Listen }) {
			forwards = append(forwards, f)
		}
	}
	for _, line := range c["localforward"] {
		add(wire.ForwardLocal, line, localHost)
	}
	for _, line := range c["dynamicforward"] {
		add(wire.ForwardDynamic, line+" [socks]:0", localHost)
	}
	for _, line := range c["remoteforward"] {
		add(wire.ForwardRemote, line, "localhost")
	}
	if c.isOn("forwardagent") {
		socket := c.get("forwardagent")
		if socket == "yes" {
			socket = strings.TrimPrefix(c.get("identityagent"), "SSH_AUTH_SOCK")
		}
		if socket == "$SSH_AUTH_SOCK" {
			socket = ""
		}
		forwards = append(forwards, wire.Forward{Kind: wire.ForwardAgent, Target: expand(os.ExpandEnv(socket))})
	}
	return forwards
}

// splitForward parts two addresses, either of which may be a path with spaces.
func splitForward(line string) (listen, target string) {
	i := max(strings.LastIndex(line, " ["), strings.LastIndex(line, " /"))
	if i < 0 {
		return line, ""
	}
	return line[:i], line[i+1:]
}

// endpoint reads PORT, [HOST]:PORT or a path.
func endpoint(address, defaultHost string) string {
	if address == "" || address[0] == '/' {
		return address
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host, port = defaultHost, address
	}
	return net.JoinHostPort(strings.TrimPrefix(host, "*"), port)
}
