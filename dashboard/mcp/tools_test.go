package mcp

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"miao/dashboard/sessions"
	"miao/internal/golden"
	"miao/internal/wire"
)

// Agents are set up against these tools: add lines to the golden file, and change none.
func TestToolsStay(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	config := filepath.Join(t.TempDir(), "captain-miao")
	t.Setenv("XDG_CONFIG_HOME", filepath.Dir(config))
	must(os.Mkdir(config, 0o700))
	must(os.WriteFile(config+"/config.toml", []byte("[mcp]\nallow_approve = true\nallow_rollback = true"), 0o600))
	near, far := sdk.NewInMemoryTransports()
	served, err := newServer(t.Context(), sessions.Desk{}).Connect(t.Context(), far, nil)
	must(err)
	defer served.Close()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), near, nil)
	must(err)
	defer session.Close()

	var out strings.Builder
	for tool, err := range session.Tools(t.Context(), nil) {
		must(err)
		var input, output schema
		must(json.Unmarshal(wire.JSON(tool.InputSchema), &input))
		must(json.Unmarshal(wire.JSON(tool.OutputSchema), &output))
		fmt.Fprintf(&out, "%s %s\n", tool.Name, wire.JSON(tool.Annotations))
		input.list(&out, "  in")
		output.list(&out, "  out")
	}
	golden.File(t, "testdata/tools.golden", out.String())
}

type schema struct {
	Type       any
	Items      *schema
	Properties map[string]schema
	Required   []string
}

// list writes a line for each field, with a ? after those that may be left out.
func (s schema) list(out *strings.Builder, path string) {
	if s.Items != nil {
		s.Items.list(out, path+"[]")
	} else if s.Type != "object" && s.Properties == nil {
		fmt.Fprintln(out, path, s.Type)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		field := path + "." + name
		if !slices.Contains(s.Required, name) {
			field += "?"
		}
		s.Properties[name].list(out, field)
	}
}
