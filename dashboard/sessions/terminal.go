package sessions

import (
	"encoding/json"
	"maps"
	"os"
	"reflect"

	"github.com/google/renameio/v2"

	"miao/dashboard/attach"
	"miao/internal/wire"
)

// recallTerminal describes the caller's terminal without asking it, which a
// command in a script or a pipeline must not do. The file is only a cache.
func (d Desk) recallTerminal() wire.Terminal {
	caller := attach.Identity()
	var last wire.Terminal
	data, _ := os.ReadFile(d.Client.Dirs().Terminal())
	if json.Unmarshal(data, &last) != nil {
		return caller
	}
	if hasTerminal := caller.Env["TERM"] != "" && caller.Env["TERM"] != "dumb"; hasTerminal && !maps.Equal(caller.Env, last.Env) {
		return caller
	}
	return last
}

func (d Desk) rememberTerminal(terminal wire.Terminal) {
	if told := terminal.Name != "" || len(terminal.Colors) > 0; told && !reflect.DeepEqual(terminal, d.recallTerminal()) {
		dirs := d.Client.Dirs()
		_ = renameio.WriteFile(dirs.Terminal(), wire.JSON(terminal), 0o600, renameio.WithTempDir(dirs.State))
	}
}
