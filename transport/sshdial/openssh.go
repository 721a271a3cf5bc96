package sshdial

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"time"

	"miao/internal/child"
)

const eagerTimeout = 2 * time.Second

// sshFailed is the exit code by which ssh tells its own failure from the command's.
const sshFailed = 255

func runOpenSSH(r Request, c config) (io.ReadWriteCloser, error) {
	timeout := c.connectTimeout()
	if r.Eager { // ssh cannot race connections, so it gives the first ones up early
		timeout = min(timeout, eagerTimeout<<min(r.Tries, 3))
	}
	// The first value of a setting wins, so these come before the user's.
	settings := []string{
		"ClearAllForwardings=yes", "ControlMaster=no", "ForwardAgent=no", "ForwardX11=no",
		"PermitLocalCommand=no", "LogLevel=INFO",
		"ServerAliveInterval=30", // so that ssh ends if the hub dies behind a dead network
	}
	// The timeout would include a jump host's own login, and the time that the user takes over its questions.
	if !c.isOn("proxyjump") && !c.isOn("proxycommand") {
		settings = append(settings, fmt.Sprintf("ConnectTimeout=%.0f", timeout.Seconds()))
	}
	if !c.isOn("stricthostkeychecking") {
		settings = append(settings, "StrictHostKeyChecking=accept-new") // "no" would go on past a changed key
	}
	if r.Redial {
		settings = append(settings, "ControlPath=none")
	}
	// An ssh too old to know these cannot have them set.
	for key, plain := range map[string]string{"sessiontype": "default", "stdinnull": "no", "forkafterauthentication": "no"} {
		if len(c[key]) > 0 {
			settings = append(settings, key+"="+plain)
		}
	}
	args := slices.Clone(forCommand)
	for _, setting := range settings {
		args = append(args, "-o", setting)
	}
	cmd := exec.Command("ssh", slices.Concat(args, r.Options, []string{"--", r.Target, r.Command})...)
	cmd.Env = slices.Concat(os.Environ(), r.AskEnv, []string{"SSH_AUTH_SOCK=" + r.Agent})
	return child.Start(cmd, r.Log, func(err error, words string) error {
		if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == sshFailed {
			return explainOpenSSH(words, c)
		}
		return io.EOF
	})
}
