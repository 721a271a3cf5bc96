package cli

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"miao/internal/golden"
)

// The man page is made of what follows the first heading of level two.
const referenceHead = "# Command reference\n\n" +
	"This page is made from the code, by `go test ./dashboard/cli -update`. It is also `man miao`.\n\n" +
	"## Usage\n\n" +
	"Results go to stdout, and progress and errors to stderr. The exit code is 0 for success, 1 for failure and 2 for misuse.\n" +
	"Every command takes `--help`, and each that prints a result takes `--json`.\n"

func TestReferenceIsCurrent(t *testing.T) {
	root := new(app).root()
	var page strings.Builder
	page.WriteString(referenceHead)
	describe(&page, root)
	golden.File(t, "../../docs/reference.md", page.String())
}

func describe(page *strings.Builder, cmd *cobra.Command) {
	if cmd.Hidden {
		return
	}
	cmd.DisableFlagsInUseLine = true
	use, text, children := cmd.UseLine(), cmp.Or(cmd.Long, cmd.Short+"."), cmd.Commands()
	if cmd.Name() == "completion" { // its subcommands are cobra's, and all say the same
		use, text, children = use+" bash|zsh|fish", cmd.Short+".", nil
	}
	fmt.Fprintf(page, "\n## %s\n\n```\n%s\n```\n\n%s\n", cmd.CommandPath(), use, text)
	gap := "\n"
	cmd.LocalNonPersistentFlags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			fmt.Fprint(page, gap, describeFlag(flag))
			gap = ""
		}
	})
	if cmd.Example != "" {
		fmt.Fprintf(page, "\nFor example:\n\n```sh%s\n```\n", strings.ReplaceAll("\n"+cmd.Example, "\n  ", "\n"))
	}
	for _, child := range children {
		describe(page, child)
	}
}

func describeFlag(flag *pflag.Flag) string {
	value, usage := pflag.UnquoteUsage(flag)
	switch flag.DefValue {
	case "", "0", "false", "[]":
	default:
		usage += " (default " + flag.DefValue + ")"
	}
	return fmt.Sprintf("- `%s`: %s\n", strings.TrimSpace("--"+flag.Name+" "+value), usage)
}
