// Package deploy starts miao-server on a host, uploading it first if the host
// lacks this build. One command does all of it, so it costs one login and works
// where sshd allows one session.
package deploy

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"miao/internal/plain"
	"miao/internal/wire"
)

// maxChatter is how much start-up files may print.
const maxChatter = 1 << 20

// Deployer installs the servers that it can find on this machine. The zero value is ready.
type Deployer struct{ builds builds }

// Command is what to run on the host before calling Start.
func (d *Deployer) Command(wire.HostSettings) string { return command(d.builds.known()) }

// Start talks to the running Command until it has become a link. It returns
// what to read the link's bytes from, and the fixed path of the host's server.
// If it fails, the caller must close the pipe.
func (d *Deployer) Start(pipe io.ReadWriter, _ wire.HostSettings, progress func(wire.Progress)) (io.Reader, string, error) {
	replies := bufio.NewReader(pipe)
	var chosen *build
	for {
		verb, rest, err := nextReply(replies)
		switch {
		case err != nil:
			return nil, "", err
		case verb == "link":
			return replies, plain.Line(rest) + "/" + serverName, nil
		case verb == "platform" && chosen == nil:
			if chosen, err = d.builds.find(rest); err != nil {
				return nil, "", err
			}
			if _, err = fmt.Fprintf(pipe, "%s %d\n", chosen.hash, chosen.size); err != nil {
				return nil, "", err
			}
		case verb == "send" && chosen != nil:
			// If the host stopped reading, its next reply says why.
			if err := chosen.upload(pipe, progress); err != nil && wire.CodeOf(err) != "" {
				return nil, "", err
			}
		default:
			return nil, "", explain(rest)
		}
	}
}

func nextReply(r *bufio.Reader) (verb, rest string, err error) {
	last := ""
	for read := 0; read < maxChatter; {
		line, err := r.ReadSlice('\n')
		read += len(line)
		text := strings.TrimSpace(string(line))
		if reply, ok := strings.CutPrefix(text, marker); ok && err == nil {
			verb, rest, _ = strings.Cut(reply, " ")
			return verb, rest, nil
		}
		if text != "" {
			last = fmt.Sprintf(" after printing %q", plain.Clip(text, 200))
		}
		if errors.Is(err, io.EOF) {
			return "", "", fmt.Errorf("start the server: the connection closed%s; check that `ssh HOST sh -c true` works", last)
		} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return "", "", err
		}
	}
	return "", "", wire.Errorf(wire.CodeFailed, "start the server: the login printed over %d MB; make its start-up files quiet when there is no terminal", maxChatter>>20)
}

// explain adds the fix to the script's report of a failed step.
func explain(report string) error {
	step, words, _ := strings.Cut(plain.Line(plain.Clip(report, 500)), " ")
	fix := "make ~/.cache/captain-miao writable there"
	switch lower := strings.ToLower(words); {
	case strings.Contains(lower, "no space") || strings.Contains(lower, "quota"):
		fix = "the disk is full, so free some space there and try again"
	case step == "receive" && words == "":
		words, fix = "the upload was cut short", "check that no start-up file there reads standard input, and try again"
	case step == "install":
		fix = "check that programs may run from ~/.cache there"
	}
	return wire.Errorf(wire.CodeFailed, "install the server: %s; %s", words, fix)
}
