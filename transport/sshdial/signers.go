package sshdial

import (
	"bytes"
	"cmp"
	"errors"
	"net"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

// agentPatience is for a forwarded agent whose connection is dead.
const agentPatience = 3 * time.Second

// findSigners lists the keys that need no passphrase. Those that the config
// names come first, since a server allows only a few tries.
func findSigners(c config, agentSocket string) (signers []ssh.Signer, closeAgent func()) {
	held, closeAgent := agentSigners(c, agentSocket)
	for _, file := range c["identityfile"] {
		private, public := readIdentity(expand(file))
		i := slices.IndexFunc(held, func(s ssh.Signer) bool {
			return public != nil && bytes.Equal(s.PublicKey().Marshal(), public.Marshal())
		})
		if private == nil && i >= 0 {
			private = held[i]
		}
		if i >= 0 {
			held = slices.Delete(held, i, i+1)
		}
		if private != nil {
			signers = append(signers, private)
		}
	}
	if !c.isOn("identitiesonly") {
		signers = append(signers, held...)
	}
	return signers, closeAgent
}

func agentSigners(c config, socket string) ([]ssh.Signer, func()) {
	if chosen := cmp.Or(c["identityagent"]...); chosen != "" && strings.TrimPrefix(chosen, "$") != "SSH_AUTH_SOCK" {
		socket = expand(os.ExpandEnv(chosen))
	}
	conn, err := net.Dial("unix", socket)
	if err != nil {
		return nil, func() {}
	}
	_ = conn.SetDeadline(time.Now().Add(agentPatience))
	signers, _ := agent.NewClient(conn).Signers()
	_ = conn.SetDeadline(time.Time{})
	return signers, func() { conn.Close() }
}

// readIdentity returns the halves of a key that can be had without a passphrase.
func readIdentity(file string) (ssh.Signer, ssh.PublicKey) {
	data, _ := os.ReadFile(file)
	signer, err := ssh.ParsePrivateKey(data)
	if err == nil {
		return signer, signer.PublicKey()
	}
	if locked, ok := errors.AsType[*ssh.PassphraseMissingError](err); ok && locked.PublicKey != nil {
		return nil, locked.PublicKey
	}
	if beside, err := os.ReadFile(file + ".pub"); err == nil {
		data = beside
	}
	public, _, _, _, _ := ssh.ParseAuthorizedKey(data)
	return nil, public
}
