//go:build linux

package e2e

import (
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"miao/internal/rig"
)

var pastedPath = regexp.MustCompile(`\x1b\[200~(/[^\x1b]+)\x1b\[201~`)

// pasteTarget opens a window on a remote program that records its input.
func pasteTarget(t *testing.T, flags ...string) (*rig.Laptop, *rig.Host, *rig.Window) {
	l := laptop(t)
	l.StartDisplay()
	box := l.AddHost("box", flags...)
	w := l.Open("attach", l.Script("box", script(`printf '\033[?2004h'`, recorder)))
	w.Await("recording")
	return l, box, w
}

// awaitPastes returns the input with each pasted path replaced by "@", and those paths.
func awaitPastes(t *testing.T, box *rig.Host, end string) (input string, paths []string) {
	t.Helper()
	rig.Await(t, func() bool { input = rig.ReadFile(box.Path("typed")); return strings.HasSuffix(input, end) }, func() string { return end + " after " + input })
	for _, match := range pastedPath.FindAllStringSubmatch(input, -1) {
		paths = append(paths, match[1])
	}
	return pastedPath.ReplaceAllString(input, "@"), paths
}

func TestPasteInEveryEncodingKeepsItsPlace(t *testing.T) {
	l, box, w := pasteTarget(t, "--clipboard", "on")
	image := rig.Screenshot(t, 800, 600)
	l.Copy("image/png", image)
	const release = "\x1b[118;5:3u"
	w.Type("a\x16b\x1b[118;5u" + release + "c\x1b[118;69ud\x1b[27;5;118~end")
	input, paths := awaitPastes(t, box, "end")
	equal(t, "the input", input, "a@b@"+release+"c@d@end")
	for _, path := range paths {
		equal(t, "the image is whole", rig.ReadFile(path) == string(image), true)
		info, err := os.Stat(path)
		rig.Must(t, err)
		equal(t, "its mode", info.Mode(), 0o600)
	}
	l.Do("kill", l.Rows()[0].ID)
	equal(t, "the image after the kill", rig.ReadFile(paths[0]), "")
}

func TestPasteIsOffUntilTurnedOn(t *testing.T) {
	l, box, w := pasteTarget(t)
	l.Copy("image/png", rig.Screenshot(t, 10, 10))
	w.Type("\x16off")
	awaitTyped(t, box.Machine, "\x16off")
	l.Do("host", "set", "box", "--clipboard", "on")
	w.Type("\x16on")
	input, _ := awaitPastes(t, box, "on")
	equal(t, "the input", input, "\x16off@on")
}

func TestPasteKeyIsOrdinaryWithoutAnImage(t *testing.T) {
	l, box, w := pasteTarget(t, "--clipboard", "on")
	w.Type("\x16empty")
	awaitTyped(t, box.Machine, "\x16empty")
	l.Copy("UTF8_STRING", []byte("a password"))
	w.Type("\x16text")
	awaitTyped(t, box.Machine, "\x16empty\x16text")

	l.Copy("image/png", []byte("a password"))
	w.Type("\x16")
	w.Await("no image was pasted", "not a PNG")
	owner := l.Copy("image/png", rig.Screenshot(t, 10, 10))
	rig.Must(t, syscall.Kill(owner, syscall.SIGSTOP))
	defer func() { _ = syscall.Kill(owner, syscall.SIGCONT) }()
	w.Type("\x16")
	w.Await("does not answer")
	awaitTyped(t, box.Machine, "\x16empty\x16text\x16\x16")
}

func TestEditorAndShellKeepThePasteKey(t *testing.T) {
	l := laptop(t)
	l.StartDisplay()
	box := l.AddHost("box", "--clipboard", "on")
	l.Copy("image/png", rig.Screenshot(t, 10, 10))

	vim := l.Open("run", "--host", "box", "--attach", "--", "vim", "-u", "NONE", "-n", "typed")
	vim.Await("[New")
	vim.Type("i\x16065\x1b:wq\r")
	equal(t, "vim's exit code", vim.Wait(), 0)
	equal(t, "the file", rig.ReadFile(box.Path("typed")), "A\n")

	shell := l.Open("new", "shell", "--host", "box", "--attach")
	shell.Await("prompt>")
	shell.Type("echo '\x16\x01' | od -An -c\r")
	shell.Await("001")
}
