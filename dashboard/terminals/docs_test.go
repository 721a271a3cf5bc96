package terminals

import (
	_ "embed"
	"testing"

	"miao/internal/golden"
)

//go:embed testdata/kitty_auth.py
var kittyAuthScript string

func TestDocsHaveTheKittyScript(t *testing.T) {
	golden.Section(t, "../../docs/terminals.md", "kitty_auth.py", "```python\n"+kittyAuthScript+"```\n")
}
