package terminals

import (
	"testing"

	"miao/internal/golden"
)

func TestDocsHaveTheKittyScript(t *testing.T) {
	golden.Section(t, "../../docs/terminals.md", "kitty_auth.py", "```python\n"+KittyAuthScript+"```\n")
}
