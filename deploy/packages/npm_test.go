//go:build packages && linux

package packages

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"miao/internal/rig"
	"miao/internal/wire"
)

// newRegistry serves dist/npm on loopback, as a registry would once they were published.
func newRegistry(t *testing.T) *httptest.Server {
	mux := http.NewServeMux()
	registry := httptest.NewServer(mux)
	t.Cleanup(registry.Close)
	mux.Handle("/-/", http.StripPrefix("/-/", http.FileServer(http.Dir(inRepository("dist/npm")))))
	packed, _ := filepath.Glob(inRepository("dist/npm/*.tgz"))
	equal(t, "npm packages", len(packed), len(platforms)+1)
	for _, file := range packed {
		text, err := exec.Command("tar", "--occurrence", "-xzOf", file, "package/package.json").Output()
		rig.Must(t, err)
		var manifest map[string]any
		rig.Must(t, json.Unmarshal(text, &manifest))
		manifest["dist"] = map[string]string{"tarball": registry.URL + "/-/" + filepath.Base(file)}
		mux.HandleFunc(fmt.Sprint("/", manifest["name"]), func(w http.ResponseWriter, _ *http.Request) {
			_, _ = w.Write(wire.JSON(map[string]any{
				"name": manifest["name"], "dist-tags": map[string]string{"latest": *version}, "versions": map[string]any{*version: manifest},
			}))
		})
	}
	return registry
}

// npmInstall gives the laptop Node, and installs into ~/.local.
func npmInstall(t *testing.T, l *rig.Laptop, arguments string) {
	for _, tool := range []string{"node", "npm"} {
		path, err := exec.LookPath(tool)
		rig.Must(t, err)
		l.Install(tool, `exec '`+path+`' "$@"`)
	}
	l.Sh("npm install --global --prefix ~/.local --globalconfig /dev/null --no-audit --no-fund --no-update-notifier --ignore-scripts " + arguments)
}

func installNPM(t *testing.T, l *rig.Laptop) {
	registry := newRegistry(t)
	defer registry.Close() // so nothing can be fetched at run time
	npmInstall(t, l, "--registry "+registry.URL+" "+*npmName)
	equal(t, "the programs installed", l.Sh("find .local/lib -path '*/bin/miao' | wc -l"), "1\n")
}

func TestNPMLauncher(t *testing.T) {
	t.Parallel()
	l := emptyHome(t)
	packed := inRepository("dist/npm/" + strings.NewReplacer("@", "", "/", "-").Replace(*npmName))
	own := "-" + strings.Replace(native, "amd64", "x64", 1)
	npmInstall(t, l, fmt.Sprintf("--offline '%s-%s.tgz' '%[1]s%[3]s-%[2]s.tgz'", packed, *version, own))

	equal(t, "the exit code of misuse", l.Try("no-such-command").Code, 2)
	w := l.Open("run", "--attach", "--", "sh", "-c", `echo "$0"; read line; exit 7`, "a  'b' $c")
	w.Await("a  'b' $c")
	w.Type("\r")
	equal(t, "the program's exit code", w.Wait(), 7)

	id := l.Script("local", "echo ready; exec cat")
	for _, signal := range []syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM} {
		w := l.Open("attach", id)
		w.Await("ready")
		w.Signal(signal)
		w.Wait()
		contains(t, w.Screen(), "detached")
		l.AwaitRow(id, func(r wire.Row) bool { return r.Clients == 0 })
	}
	l.Do("kill", id)
	l.Do("hub", "stop")

	program := l.Path(".local/lib/node_modules/" + *npmName + own + "/bin/miao")
	rig.Must(t, os.Remove(program))
	l.Fails([]string{"ls"}, *npmName+own+" is missing")
	rig.WriteFile(t, program, "#!/bin/sh\nkill -TERM $$\n")
	killed := l.Command(l.Miao)
	equal(t, "the end of a miao that is killed", fmt.Sprint(killed.Run()), "signal: terminated")
}
